// A warp's view of a tile of consecutive items, for the agents of scans and selections.
#pragma once

#include <myscan/detail/device/io/items.hpp>
#include <myscan/detail/device/tile/parking.hpp>
#include <myscan/detail/device/tile/shape.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether tiles can take a type. A large one with a copy constructor of its own is left to objects/, which calls that.
template <class T>
inline constexpr bool fits_tiles =
    moves_as_bits<T> &&
    sizeof(T) <= (cstd::is_trivially_copy_constructible_v<T> ? order::largest_tiled_type : order::largest_medium_type);

/// A `tile_shape` as constants. `Spec` has the type of an `item` in shared memory, its `register_bytes`, the `shape()`,
/// and whether that may be `shortened`.
template <class Spec>
struct tile_layout {
  using item = typename Spec::item;

  MYSCAN_HOST_DEVICE static constexpr tile_shape shape() {
    return Spec::shortened ? device::shortened(Spec::shape()) : Spec::shape();
  }
  static constexpr int vector_items = shape().vector_items;
  static constexpr int thread_vectors = shape().thread_vectors;
  static constexpr int thread_items = shape().thread_items();
  static constexpr int warp_tile_items = shape().warp_tile_items();
  static constexpr int rounds = shape().rounds;
  static constexpr int part_items = rounds * warp_tile_items;
  static constexpr int parts = shape().warps;
  static constexpr int warp_tiles = shape().warp_tiles();
  static constexpr int items = shape().items();

  static constexpr int padding = device::padding_for(Spec::register_bytes);
  static constexpr int warp_tile_bytes = warp_tile_items * (sizeof(item) + padding);
  static constexpr int part_bytes = rounds * warp_tile_bytes;
  static constexpr bool large = Spec::register_bytes > order::largest_medium_type;
  static constexpr bool parks = Spec::register_bytes <= schedule::largest_parked_type && items == Spec::shape().items();
};

/// One lane's view of a warp tile, or with a larger `Capacity` of a whole part.
template <class Layout, class Storage, int Capacity = Layout::warp_tile_items>
struct warp_tile_view {
  using layout = Layout;
  static constexpr int capacity = Capacity;

  const tile_place& place;
  int number;  // within the tile
  int count;
  int lane;
  char* bytes;
  Storage& storage;  // what it has in shared memory besides its items

  MYSCAN_DEVICE index_t first() const { return place.first + static_cast<index_t>(number * Layout::warp_tile_items); }
  MYSCAN_DEVICE bool is_full() const { return count == Capacity; }
  MYSCAN_DEVICE bool is_last() const { return first() + count == place.end; }

  /// The lane's first item, counted within the warp tile, and how many there are from it on.
  MYSCAN_DEVICE int thread_first() const { return lane * Layout::thread_items; }
  MYSCAN_DEVICE int thread_rest() const { return count - thread_first(); }

  template <class T = typename Layout::item>
  MYSCAN_DEVICE shared_items<T, Layout::padding> items() const {
    return {bytes};
  }
};

/// One lane's view of its warp's part of a tile. Each warp tile has a `Storage`.
template <class Layout, class Storage>
class tile_part {
  static constexpr int storage_bytes = cstd::is_empty_v<Storage> ? 0 : Layout::rounds * sizeof(Storage);
  using unit = cstd::conditional_t<Layout::part_bytes % (warp_lanes * max_vector_bytes) == 0, uint4, unsigned>;

 public:
  using warp_tile = warp_tile_view<Layout, Storage>;
  using storage = Storage[Layout::rounds];

  /// The lane's share of a parked part.
  struct parked {
    parked_bytes<Layout::parks ? Layout::part_bytes : 0, unit> items;
    parked_bytes<Layout::parks ? storage_bytes : 0> others;
  };

  tile_place place;
  int tile_count;  // of items
  int number;
  int lane;

  MYSCAN_DEVICE tile_part(char* bytes, storage& own, const tile_place& where, int part)
      : place(where),
        tile_count(detail::items_within(where.end, where.first, Layout::items)),
        number(part),
        lane(device::fresh_lane_index()),
        bytes_(bytes),
        storage_(own) {}

  MYSCAN_DEVICE int count_warp_tiles() const { return detail::ceil_div<int>(tile_count, Layout::warp_tile_items); }

  /// Its count is not positive if the tile ends before the part.
  MYSCAN_DEVICE warp_tile_view<Layout, Storage, Layout::part_items> whole() const {
    const int count = detail::smaller<int>(tile_count - number * Layout::part_items, Layout::part_items);
    return {place, number * Layout::rounds, count, lane, bytes_, storage_[0]};
  }

  /// Calls `f(warp_tile)` for those that have items.
  template <class F>
  MYSCAN_DEVICE void for_each_warp_tile(F f) const {
#pragma unroll 1
    for (int round = 0; round < Layout::rounds; ++round) {
      const int own = number * Layout::rounds + round;
      const int count = detail::smaller<int>(tile_count - own * Layout::warp_tile_items, Layout::warp_tile_items);
      if (count > 0) f(warp_tile{place, own, count, lane, bytes_ + round * Layout::warp_tile_bytes, storage_[round]});
    }
  }

  /// Starts to load the part from an input of `Value`s, whose first item is at `origin`.
  template <class Value, class In>
  MYSCAN_DEVICE void load(In& in, index_t origin = 0) const {
    const auto all = whole();
    if (all.count <= 0) return;
    device::load_items<Layout::part_items, Value>(all.items(), in + (origin + all.first()), item_range{all.count},
                                                  lane);
  }

  MYSCAN_DEVICE void park(parked& kept) const {
    kept.items.take(bytes_, lane);
    kept.others.take(storage_, lane);
  }

  MYSCAN_DEVICE void unpark(parked& kept) const {
    kept.items.put(bytes_, lane);
    kept.others.put(storage_, lane);
  }

 private:
  char* bytes_;
  storage& storage_;
};

/// What a layout settles of the members that kernel.hpp asks of an agent.
template <class Layout>
struct tile_agent {
  static constexpr int parts = Layout::parts;
  static constexpr int tile_items = Layout::items;
  static constexpr bool parks = Layout::parks;

  MYSCAN_HOST_DEVICE static constexpr int sm_warps(int shared_bytes) {
    return schedule::tile_warps_per_sm(parts, shared_bytes);
  }

  /// Prefetches a tile of an input whose first item is at `origin`.
  template <class In>
  MYSCAN_DEVICE static void prefetch_tile(const In& in, index_t origin, const tile_place& place) {
    device::prefetch(in, origin + place.first, detail::items_within(place.end, place.first, tile_items),
                     device::fresh_lane_index(), sizeof(typename Layout::item));
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
