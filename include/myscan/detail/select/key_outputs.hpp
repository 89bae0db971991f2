// Where the keys of a reduction wait until their tile knows its place in the output. They find no room in shared memory
// beside the values. `no_key_output` shows the members of a policy.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/segments/keys.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct no_key_output {
  using key = none;

  /// What a thread holds for a part.
  template <class Layout>
  using registers = none;

  /// The shared memory that it needs of a warp, which may be more than the values take.
  template <class Layout>
  static constexpr int warp_bytes = 0;

  /// Called by a whole warp while the values load, in place of the step of the job's segments.
  template <class Job, class Part>
  MYSCAN_DEVICE static void find_tails(Job& job, const Part& part, none /*held*/) {
    Job::segments_type::find_tails(job, part);
  }

  /// The key of a full warp tile's last item, which ends its segment of this `rank`. Called by the last lane.
  template <class Tile>
  MYSCAN_DEVICE static words<key> last_of(const Tile& /*tile*/, none /*held*/, int /*rank*/) {
    return {};
  }

  /// Called by a whole warp once its totals have left. Writes the keys of the first `count` tails from `earlier` on.
  template <class Tile, class Tails>
  MYSCAN_DEVICE static void store(const Tile& /*tile*/, none /*held*/, const Tails& /*tails*/, index_t /*earlier*/,
                                  int /*count*/) {}

  /// Called by a whole warp when it is done with its part of one of so many `tiles`.
  template <class Part>
  MYSCAN_DEVICE static void release(const Part& /*part*/, unsigned /*tiles*/) {}
};

/// Whether a thread has the registers for the keys of its part.
template <class Key, class Layout>
inline constexpr bool can_hold_keys = is_narrow_key<Key> && Layout::rounds * words<Key>::count <= 2;

/// Such keys stay in the registers in which they were compared.
template <class Key, class Out>
struct held_keys : no_key_output {
  using key = Key;

  template <class Layout>
  struct registers {
    words<Key> visited[Layout::rounds][Layout::thread_items];

    /// A loop cannot index registers.
    MYSCAN_DEVICE words<Key> at(int warp_tile, int i) const {
      return warp_tile % Layout::rounds == 0 ? visited[0][i] : visited[Layout::rounds - 1][i];
    }
  };

  template <class Layout>
  static constexpr int warp_bytes =
      detail::clamped<int>(Layout::warp_tile_items * sizeof(Key), Layout::warp_tile_bytes,
                           detail::larger(Layout::warp_tile_bytes, order::tile_bytes / order::tile_warps));

  Out out;

  template <class Job, class Part, class Held>
  MYSCAN_DEVICE static void find_tails(Job& job, const Part& part, Held& held) {
    using tile_type = typename Part::warp_tile;
    constexpr int rounds = tile_type::layout::rounds;
    part.for_each_warp_tile([&](const tile_type& tile) {
      tile.storage.tails[tile.lane] = job.segments.template tail_flags<tile_type::layout::thread_items>(
          tile.first(), job.size, tile.lane, held.visited[rounds - 1]);
      if (rounds > 1 && tile.number % rounds == 0) {
#pragma unroll
        for (int i = 0; i < tile_type::layout::thread_items; ++i) held.visited[0][i] = held.visited[rounds - 1][i];
      }
    });
  }

  template <class Tile, class Held>
  MYSCAN_DEVICE static words<Key> last_of(const Tile& /*tile*/, const Held& held, int /*rank*/) {
    return held.visited[Tile::layout::rounds - 1][Tile::layout::thread_items - 1];
  }

  /// They are packed in the place of the totals, from as many rows at a time as fit there.
  template <class Tile, class Held, class Tails>
  MYSCAN_DEVICE void store(const Tile& tile, const Held& held, const Tails& tails, index_t earlier, int count) {
    using layout = typename Tile::layout;
    using striping = stripes<layout::thread_items, sizeof(Key)>;
    constexpr int row_keys = warp_lanes * striping::width;
    constexpr int rows = schedule::largest_divisor(
        striping::rows, (layout::rounds > 1 ? layout::warp_tile_bytes : warp_bytes<layout>) / (row_keys * sizeof(Key)));
    const shared_items<Key, 0> packed{tile.bytes};
    int done = 0;
#pragma unroll
    for (int first = 0; first < striping::rows; first += rows) {
      __syncwarp();
#pragma unroll
      for (int row = first; row < first + rows; ++row) {
        const auto found = tails.from(striping::place(row, 0, tile.lane));
        auto next = packed.from(found.rank - done);
#pragma unroll
        for (int i = 0; i < striping::width; ++i) {
          if ((found.flags >> i & 1) != 0)
            next.push(device::extract<byte_vector<sizeof(Key)>>(held.at(tile.number, row * striping::width + i)));
        }
      }
      __syncwarp();
      const int end = first + rows < striping::rows ? tails.from((first + rows) * row_keys).rank : count;
      device::store_packed<rows * row_keys>(out + (earlier + done), packed, 0, end - done, tile.lane);
      done = end;
    }
    __syncwarp();
  }
};

/// Other keys are read again, and wait in global memory. That has room for so many `tiles`, and later ones take it over
/// in turn. A warp waits only for the same warp of an earlier tile, so this is as safe as the look-back.
template <class Key, class Keys, class Out>
struct stored_keys : no_key_output {
  using key = Key;
  using release_note = aggregate<unsigned, false>;

  Keys keys;
  Out out;
  char* bytes;
  unsigned tiles;
  descriptor_array<release_note> released;  // for each warp's room, the last tile that is done with it

  template <class Job, class Part>
  MYSCAN_DEVICE void find_tails(Job& job, const Part& part, none held) {
    no_key_output::find_tails(job, part, held);
    if (part.place.tile >= tiles) {
      while (__any_sync(all_lanes, room_of(part).await().value != part.place.tile - tiles)) {
      }
      __syncwarp();
    }
    part.for_each_warp_tile([&](const typename Part::warp_tile& tile) { save(tile); });
  }

  template <class Tile>
  MYSCAN_DEVICE words<Key> last_of(const Tile& tile, none /*held*/, int rank) const {
    words<Key> last{};
    device::insert(last, keys_of(tile).template vector<1>(rank));
    return last;
  }

  template <class Tile, class Tails>
  MYSCAN_DEVICE void store(const Tile& tile, none /*held*/, const Tails& /*tails*/, index_t earlier, int count) {
    device::store_packed<Tile::capacity>(out + earlier, keys_of(tile), 0, count, tile.lane);
  }

  template <class Part>
  MYSCAN_DEVICE void release(const Part& part, unsigned all_tiles) const {
    if (part.place.tile + tiles >= all_tiles) return;
    __syncwarp();
    if (part.lane != 0) return;
    __threadfence();
    room_of(part).publish({part.place.tile});
  }

 private:
  template <class Part>
  MYSCAN_DEVICE descriptor<release_note> room_of(const Part& part) const {
    return released(part.place.tile % tiles * Part::warp_tile::layout::parts + part.number);
  }

  template <class Tile>
  MYSCAN_DEVICE shared_items<Key, 0> keys_of(const Tile& tile) const {
    const index_t first = (index_t{tile.place.tile % tiles} * Tile::layout::warp_tiles + tile.number) * Tile::capacity;
    return {bytes + first * sizeof(Key)};
  }

  /// Neighbouring lanes take the keys of neighbouring segments.
  template <class Tile>
  MYSCAN_DEVICE void save(const Tile& tile) {
    constexpr int batch = schedule::saved_key_batch(sizeof(Key));
    const ranked_flags<Tile::layout::thread_items> tails(flagged_segments::tails_of(tile), tile.lane);
    const auto saved = keys_of(tile);
    auto own = keys + tile.first();
#pragma unroll 1
    for (int row = 0; row < tails.count; row += batch * warp_lanes) {
      words<Key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (row + i * warp_lanes >= tails.count) break;
        const int rank = row + i * warp_lanes + tile.lane;
        const int item = tails.item_of(rank);
        if (rank < tails.count) loaded[i] = words<Key>::of(device::read_as<Key, Key>(own, item));
      }
      __syncwarp();  // see `move_rows`
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int rank = row + i * warp_lanes + tile.lane;
        if (rank < tails.count) saved.set(rank, loaded[i]);
      }
    }
  }
};

template <>
inline constexpr bool is_built_in<no_key_output> = true;
template <class Key, class Out>
inline constexpr bool is_built_in<held_keys<Key, Out>> = is_built_in<Out>;
template <class Key, class Keys, class Out>
inline constexpr bool is_built_in<stored_keys<Key, Keys, Out>> = is_built_in<Keys> && is_built_in<Out>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
