// The levels of short rows. A row is a column with a stride of 1, whose thread tiles are the items that threads take in
// a plain scan. Each *set* of 32 is combined as tile_scan.hpp combines a warp tile, and then the sets are, so a row
// gets the bits that it would get alone. See agent.hpp.
#pragma once

#include <myscan/detail/axis/agent.hpp>
#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/scan/layout.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

template <class Job>
struct row_levels {
  using layout = scan_layout<Job, tuned_for::throughput>;
  using aggregate_type = typename Job::aggregate_type;
  using held_acc = typename aggregate_type::value_type;
  using sum = words<held_acc>;
  using items = whole_items<Job>;
  using vectors = cstd::conditional_t<(layout::vector_items > 1), layout, none>;

  static constexpr int warps = detail::smaller(int{layout::warp_tiles}, int{order::axis_warps});
  static constexpr int rounds = layout::warp_tiles / warps;
  static constexpr int item_bytes = sizeof(typename items::staged);
  static constexpr int round_items = rounds * layout::warp_tile_items;

  /// Where memory allows, a warp tile has room for more items, and for the thread tiles that short rows leave unfilled.
  static constexpr bool roomy =
      sizeof(held_acc) <= schedule::largest_roomy_type && round_items * item_bytes <= schedule::row_tile_bytes;
  static constexpr int most_thread_tiles = rounds * warp_lanes * (roomy ? 2 : 1);

  MYSCAN_HOST_DEVICE static constexpr tile_limits limits() {
    return {item_bytes, roomy ? schedule::row_tile_bytes / item_bytes / warp_lanes * warp_lanes : round_items,
            most_thread_tiles, 1};
  }

  /// A row that does not fit a warp tile is cut between sets. Integers are exact in any order, and take longer thread
  /// tiles.
  MYSCAN_HOST_DEVICE static constexpr full_shape full_shape_of(column_segments shape) {
    if constexpr (cstd::is_integral_v<typename Job::accumulator>) {
      const auto length = static_cast<int>(shape.length);
      const full_shape once = full_shape::of_one_round(length, limits(), layout::vector_items);
      const bool fits = detail::smaller(length, once.thread_tiles * once.thread_rows) <= limits().items;
      if (fits && once.thread_rows > layout::thread_items) return once;
    }
    const bool fits = shape.length <= detail::smaller(limits().items, most_thread_tiles * layout::thread_items);
    return {1, fits ? most_thread_tiles : rounds * warp_lanes, layout::thread_items};
  }

  struct storage {
    sum sums[warps][most_thread_tiles];  // the prefix of each thread tile within its set
    // The prefix of each set within its row. A row of several warp tiles goes on into the entries of the next.
    sum sets[warps * most_thread_tiles / warp_lanes];
  };

  using tile_state = strip_tile_state<aggregate_type, limits().width>;
  tile_view<Job, tile_state, storage> tile;

  MYSCAN_DEVICE void scan_thread_tiles(int part, const warp_tile& own, int followed) const {
    const int threads = tile.state.where.column_threads;
    scan_by_32(tile.shared.sums[part], own.slices, threads, followed);
    const int full = followed / warp_lanes;
    if (tile.lane < own.slices * full) {
      const int row = tile.lane / full;
      const int set = tile.lane - row * full;
      sets_of(part, own, row)[first_set(own) + set] =
          tile.shared.sums[part][row * threads + set * warp_lanes + warp_lanes - 1];
    }
  }

  MYSCAN_DEVICE void publish(int warp) const {
    const warp_tile own = tile.warp_tiles[warp];
    if (own.slices == 0 || own.place > 0 || followed_sets() <= 1) return;
    scan_by_32(sets_of(warp, own, 0), own.slices, followed_sets(), followed_sets());
  }

  MYSCAN_DEVICE prefix_t<Job, 2> prefix_of(int part, const warp_tile& own, const thread_tile& s) const {
    prefix_t<Job, 2> before;
    const int set = first_set(own) + s.place / warp_lanes;
    if (set > 0) before.append(tile.op, aggregate_type{sets_of(part, own, s.slice)[set - 1].get()});
    if (s.place % warp_lanes > 0) before.append(tile.op, aggregate_type{tile.shared.sums[part][s.number - 1].get()});
    return before;
  }

 private:
  MYSCAN_DEVICE int followed_sets() const {
    return tile.state.where.by_thread_rows.into(static_cast<int>(tile.state.where.shape.length - 1)) / warp_lanes;
  }

  MYSCAN_DEVICE int first_set(const warp_tile& own) const {
    return own.place * tile.state.where.column_threads / warp_lanes;
  }

  MYSCAN_DEVICE sum* sets_of(int part, const warp_tile& own, int row) const {
    return tile.shared.sets + (part - own.place) * (most_thread_tiles / warp_lanes) + row * followed_sets();
  }

  /// Scans the first `count` aggregates of each of some rows, which start `pitch` apart, 32 at a time.
  MYSCAN_DEVICE void scan_by_32(sum* sums, int rows, int pitch, int count) const {
    if constexpr (Job::nested) {
      const int scans = detail::ceil_div(count, int{warp_lanes});
      for (int i = tile.lane; count > 1 && i < rows * scans; i += warp_lanes) {
        const int row = i / scans;
        const int first = (i - row * scans) * warp_lanes;
        axis::scan_serially(tile.op, sums + row * pitch + first, 1, detail::smaller(count - first, int{warp_lanes}));
      }
    } else {
#pragma unroll 1
      for (int first = 0; first + 1 < count; first += warp_lanes) {
        // Short rows share a warp scan.
        const int width = detail::smaller(count - first, int{warp_lanes});
        const int together = warp_lanes / width;
        const int own = tile.lane / width;
        const int place = tile.lane - own * width;
#pragma unroll 1
        for (int row = own; row - own < rows; row += together) {
          const bool valid = own < together && row < rows;
          sum& slot = sums[valid ? row * pitch + first + place : 0];
          const held_acc prefix = device::scan_lanes<warp_lanes, tuned_for::throughput>(
                                      tile.op, aggregate_type{(valid ? slot : sum{}).get()}, place, valid)
                                      .value;
          if (valid) slot = sum::of(prefix);
        }
      }
    }
    __syncwarp();
  }
};

template <class Job, tuned_for /*Goal*/>
using row_agent = agent<Job, row_levels<Job>>;

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
