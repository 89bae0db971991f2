// The levels of a scan along a strided axis: groups, block tiles, warp tiles and thread tiles, each reduced from left
// to right. See agent.hpp.
#pragma once

#include <myscan/detail/axis/agent.hpp>
#include <myscan/detail/axis/column_look_back.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

template <class Acc>
inline constexpr bool fits_columns = sizeof(Acc) <= order::largest_column_type && moves_as_bits<Acc>;

template <class Job>
struct column_levels {
  using aggregate_type = typename Job::aggregate_type;
  using sum = words<typename aggregate_type::value_type>;
  using items = column_items<Job>;
  using vectors = none;

  static constexpr int warps = order::axis_warps;
  MYSCAN_HOST_DEVICE static constexpr tile_limits limits() {
    return tile_limits::of(sizeof(typename Job::value_type), sizeof(typename Job::accumulator),
                           is_instance_of<coefficients, typename Job::value_type> ? 2 : 1);
  }
  MYSCAN_HOST_DEVICE static constexpr full_shape full_shape_of(column_segments shape) {
    return full_shape::of(shape.stride, limits());
  }
  static constexpr int most_thread_tiles = limits().thread_tiles;
  static constexpr int widest = limits().width;

  struct storage {
    // The prefix of each thread tile within its warp tile. A column's last one is then replaced by the prefix of the
    // warp tile within its block tile.
    sum sums[warps][most_thread_tiles];
    sum block_tiles[widest];  // the earlier ones of the group
    sum groups[widest];
  };

  using tile_state = strip_tile_state<aggregate_type, limits().width>;
  tile_view<Job, tile_state, storage> tile;

  MYSCAN_DEVICE void scan_thread_tiles(int part, const warp_tile& own, int followed) const {
    const tiling& where = tile.state.where;
    for (int i = tile.lane; followed > 1 && i < own.slices * where.width; i += warp_lanes) {
      const int slice = where.by_width.into(i);
      const int column = i - slice * where.width;
      if (column >= own.width) continue;
      axis::scan_serially(tile.op, &tile.shared.sums[part][slice * where.column_threads * where.width + column],
                          where.width, followed);
    }
  }

  MYSCAN_DEVICE void publish(int warp) const {
    if (tile.state.where.tile_warps == 1) return;
    if (warp == 0) scan_warp_tiles();
    if (warp == 1) looking_back().reduce_block_tiles(tile.op, tile.shared.block_tiles);
    if (warp == 2) looking_back().reduce_groups(tile.op, tile.shared.groups);
  }

  MYSCAN_DEVICE prefix_t<Job> prefix_of(int part, const warp_tile& own, const thread_tile& s) const {
    prefix_t<Job> before;
    const auto append = [&](const sum& level) { before.append(tile.op, aggregate_type{level.get()}); };
    if (own.block_tile >= order::group_block_tiles) append(tile.shared.groups[s.column]);
    if (own.block_tile % order::group_block_tiles > 0) append(tile.shared.block_tiles[s.column]);
    if (own.place > 0) append(sum_of_warp_tile(part - 1, s.column));
    if (s.place > 0) append(tile.shared.sums[part][s.number - tile.state.where.width]);
    return before;
  }

 private:
  MYSCAN_DEVICE column_look_back<tile_state> looking_back() const {
    return {tile.state, tile.warp_tiles[0], tile.lane};
  }

  MYSCAN_DEVICE sum& sum_of_warp_tile(int part, int column) const {
    return tile.shared.sums[part][(tile.state.where.column_threads - 1) * tile.state.where.width + column];
  }

  /// Scans the aggregates of the warp tiles that others follow. Publishes that of the block tile, unless it is the
  /// last.
  MYSCAN_DEVICE void scan_warp_tiles() const {
#pragma unroll 1
    for (int part = 0; part + tile.state.where.tile_warps <= warps; part += tile.state.where.tile_warps) {
      const warp_tile own = tile.warp_tiles[part];
      const int followed = (own.rows_on - 1) / tile.state.where.warp_rows();
      if (own.slices == 0 || followed == 0) continue;
      for (int column = tile.lane; column < own.width; column += warp_lanes) {
        const auto total = axis::scan_serially(tile.op, &sum_of_warp_tile(part, column), most_thread_tiles, followed);
        if (followed == warps) looking_back().publish_block_tile(column, total);
      }
    }
  }
};

template <class Job, tuned_for /*Goal*/>
using column_agent = agent<Job, column_levels<Job>>;

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
