// Segments that lie anywhere, in any order. Earlier kernels list those that have items end to end, and the scan goes
// through that sequence, so its work is split by items. See list_kernels.hpp.
#pragma once

#include <myscan/detail/scan/segments.hpp>
#include <myscan/detail/segments/ends.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

enum list_side { input_side, output_side };

/// A *shift* is where an item lies in memory, less its number in the sequence.
struct list_header {
  index_t size;       // of the sequence
  index_t count;      // of its segments
  index_t shifts[2];  // for the input and the output, of all items if they are `packed`
  int hint_shift;     // hint i is the segment in which warp tile `i << hint_shift` starts
  bool packed;        // whether the segments lie end to end in memory too
};

struct segment_list {
  list_header* header;
  index_t* offsets;    // segment s ends before item `offsets[s + 1]` of the sequence
  index_t* shifts[2];  // for the input and the output, of each segment unless they are packed
  index_t* hints;
};

/// Which segments the items of a warp tile belong to. In shared memory.
struct warp_tile_map {
  struct alignas(8) row {
    unsigned tails;    // of 32 items
    unsigned earlier;  // the number of tails in the rows before
  };
  row rows[warp_lanes];
  index_t first_segment;

  /// How many segments end before the warp tile's item `i`.
  MYSCAN_DEVICE unsigned rank(unsigned i) const {
    const row own = rows[i / warp_lanes];
    return own.earlier + __popc(own.tails & ((1U << i % warp_lanes) - 1));
  }
};

/// Where each item of a warp tile lies. Those past its end repeat the last: a branch would keep lookups from
/// overlapping.
struct item_positions {
  const warp_tile_map& map;
  const index_t* shifts;  // from the warp tile's first segment on
  index_t first;
  int count;

  MYSCAN_DEVICE index_t operator()(int i) const {
    const auto item = static_cast<unsigned>(detail::smaller(i, count - 1));
    return first + item + shifts[map.rank(item)];
  }
};

struct by_list : flagged_segments {
  static constexpr bool sized_on_device = true;
  static constexpr bool scattered = true;
  static constexpr bool fixed_tiles = true;
  template <class Aggregate>
  using tile_state = ring_tile_state<Aggregate>;

  struct storage {
    warp_tile_map map;
  };

  segment_list list;
  list_header header{};

  MYSCAN_DEVICE index_t settle() {
    header = *list.header;
    return header.size;
  }

  MYSCAN_DEVICE bool is_packed() const { return header.packed; }
  MYSCAN_DEVICE index_t origin() const { return header.shifts[input_side]; }

  template <class Tile>
  MYSCAN_DEVICE static index_t first_segment_of(const Tile& tile) {
    return tile.storage.map.first_segment;
  }

  /// Scattered items can be found only with the map. Packed ones start to load first.
  template <class Job, class Part>
  MYSCAN_DEVICE static void load(Job& job, const Part& part) {
    part.for_each_warp_tile([&](const typename Part::warp_tile& tile) {
      if (!job.segments.is_packed()) job.segments.make_map(tile);
      job.segments.template gather<typename Job::value_type>(job.in, tile);
    });
  }

  template <class Job, class Part>
  MYSCAN_DEVICE static void find_tails(Job& job, const Part& part) {
    if (!job.segments.is_packed()) return;
    part.for_each_warp_tile([&](const typename Part::warp_tile& tile) { job.segments.make_map(tile); });
  }

  template <class Tile>
  MYSCAN_DEVICE static unsigned tails_of(const Tile& tile) {
    const warp_tile_map::row* const rows = tile.storage.map.rows + tile.thread_first() / warp_lanes;
    return __funnelshift_r(rows[0].tails, rows[1].tails, tile.thread_first()) &
           ((1U << Tile::layout::thread_items) - 1);
  }

  template <class Job, class Tile, class Results>
  MYSCAN_DEVICE static void store(Job& job, const Tile& tile, Results results) {
    job.segments.scatter(job.out, tile, results);
  }

 private:
  /// Fills in the map of a warp tile.
  template <class Tile>
  MYSCAN_DEVICE void make_map(const Tile& tile) const {
    warp_tile_map& map = tile.storage.map;
    set_tails<Tile::capacity>(map, tile.first(), tile.count, tile.lane);
    if (!header.packed) {
      const int tails = __popc(map.rows[tile.lane].tails);
      map.rows[tile.lane].earlier = device::sum_up_to(tails, tile.lane) - tails;
    }
    __syncwarp();
  }

  /// Goes through the ends of the segments from the nearest hint on, and sets the flags of those in the warp tile.
  template <int Capacity>
  MYSCAN_DEVICE void set_tails(warp_tile_map& map, index_t first, int count, int lane) const {
    const index_t hint = first / Capacity >> header.hint_shift;
    index_t low = list.hints[hint];
    const index_t high = list.hints[hint + 1];
    if (header.hint_shift > 0) low = device::narrow_down(list.offsets, low, high, first, lane);
    const auto last = static_cast<int>(detail::smaller<index_t>(high - low, Capacity + warp_lanes));
    const int passed = device::flag_ends(list.offsets, low, last, first, count, lane,
                                         [&](int row) -> unsigned& { return map.rows[row].tails; });
    if (lane == 0) map.first_segment = low + passed;
  }

  template <class Value, class In, class Tile>
  MYSCAN_DEVICE void gather(In& in, const Tile& tile) const {
    using item = typename Tile::layout::item;
    const auto staged = tile.items();
    if (is_contiguous(tile)) {
      return device::load_items<Tile::capacity, Value>(staged, in + first_position(tile, input_side),
                                                       item_range{tile.count}, tile.lane);
    }
    constexpr int rows = Tile::capacity / warp_lanes;
    constexpr int bytes = sizeof(item);
    const item_positions position = positions(tile, input_side);
    if constexpr (has_async_copies && points_to<In, item> && alignof(item) == bytes && bytes >= 4 &&
                  bytes <= max_vector_bytes) {
      device::move_rows<rows, schedule::batch_size(rows, schedule::listed_place_bytes), true>(
          Tile::capacity, tile.lane, position,
          [&](int i, index_t at) { device::copy_async<bytes>(&staged.template vector<1>(i), in + at); });
    } else {
      device::move_rows<rows, schedule::batch_size(rows, detail::larger<int>(sizeof(Value), bytes) + sizeof(index_t)),
                        true>(
          Tile::capacity, tile.lane,
          [&](int i) { return words<item>::of(device::read_as<item, Value>(in, position(i))); },
          [&](int i, const words<item>& loaded) { staged.set(i, loaded); });
    }
  }

  template <class Out, class Tile, class Results>
  MYSCAN_DEVICE void scatter(Out& out, const Tile& tile, Results results) const {
    if (is_contiguous(tile)) {
      return device::store_items<Tile::capacity>(out + first_position(tile, output_side), results,
                                                 item_range{tile.count}, tile.lane);
    }
    constexpr int rows = Tile::capacity / warp_lanes;
    device::move_rows<rows, schedule::batch_size(rows, schedule::listed_place_bytes), true>(
        Tile::capacity, tile.lane, positions(tile, output_side), [&](int i, index_t at) {
          if (i < tile.count) device::write_at(out, at, results.get(i));
        });
  }

  template <class Tile>
  MYSCAN_DEVICE bool is_contiguous(const Tile& tile) const {
    return header.packed || tile.storage.map.rank(tile.count - 1) == 0;
  }

  template <class Tile>
  MYSCAN_DEVICE index_t first_position(const Tile& tile, list_side side) const {
    return tile.first() + (header.packed ? header.shifts[side] : list.shifts[side][tile.storage.map.first_segment]);
  }

  template <class Tile>
  MYSCAN_DEVICE item_positions positions(const Tile& tile, list_side side) const {
    return {tile.storage.map, list.shifts[side] + tile.storage.map.first_segment, tile.first(), tile.count};
  }
};

template <>
inline constexpr bool is_built_in<by_list> = true;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
