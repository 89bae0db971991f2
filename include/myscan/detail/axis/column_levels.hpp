// The levels of a scan of columns: groups, block tiles, warp tiles and thread tiles, each reduced from left
// to right.
#pragma once

#include <myscan/detail/axis/column_look_back.hpp>
#include <myscan/detail/axis/staging.hpp>
#include <myscan/detail/device/primitives/nesting.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

template <class Acc>
inline constexpr bool fits_columns = sizeof(Acc) <= order::largest_column_type && moves_as_bits<Acc>;

/// Replaces `count` aggregates that lie `pitch` apart with their prefixes, from left to right, and returns the last.
template <class Held, class Op>
MYSCAN_DEVICE Held scan_serially(Op& op, words<Held>* sums, int pitch, int count) {
  Held sum = sums->get();
#pragma unroll 1
  for (int i = 1; i < count; ++i) {
    sum = device::combine(op, sum, sums[i * pitch].get());
    sums[i * pitch] = words<Held>::of(sum);
  }
  return sum;
}

/// A warp calls `scan_thread_tiles` once it has made their aggregates, `publish` after a barrier, and `prefix_of` after
/// another.
template <class Job>
struct column_levels {
  using aggregate_type = typename Job::aggregate_type;
  using sum = words<typename aggregate_type::value_type>;

  static constexpr int warps = order::axis_warps;
  MYSCAN_HOST_DEVICE static constexpr tile_limits limits() {
    return tile_limits::of(sizeof(typename Job::value_type), sizeof(typename Job::accumulator),
                           is_instance_of<coefficients, typename Job::value_type> ? 2 : 1);
  }
  static constexpr int most_thread_tiles = limits().thread_tiles;
  static constexpr int widest = limits().width;

  struct storage {
    // The prefix of each thread tile within its warp tile. A column's last one is then replaced by the prefix of the
    // warp tile within its block tile.
    sum threads[warps][most_thread_tiles];
    sum block_tiles[widest];  // the earlier ones of the group
    sum groups[widest];
  };

  using tile_state = strip_tile_state<aggregate_type>;

  typename Job::op_type& op;
  const tile_state& state;
  storage& shared;
  const warp_tile* warp_tiles;
  int lane;

  MYSCAN_DEVICE void scan_thread_tiles(int part, const warp_tile& own, int followed) const {
    const tiling& where = state.where;
    for (int i = lane; followed > 1 && i < own.slices * where.width; i += warp_lanes) {
      const int slice = where.by_width.into(i);
      const int column = i - slice * where.width;
      if (column >= own.width) continue;
      axis::scan_serially(op, &shared.threads[part][slice * where.column_threads * where.width + column], where.width,
                          followed);
    }
  }

  MYSCAN_DEVICE void publish(int warp) const {
    if (state.where.tile_warps == 1) return;
    if (warp == 0) scan_warp_tiles();
    if (warp == 1) looking_back().reduce_block_tiles(op, shared.block_tiles);
    if (warp == 2) looking_back().reduce_groups(op, shared.groups);
  }

  MYSCAN_DEVICE prefix_t<Job> prefix_of(int part, const warp_tile& own, const thread_tile& s) const {
    prefix_t<Job> before;
    const auto append = [&](const sum& level) { before.append(op, aggregate_type{level.get()}); };
    if (own.block_tile >= order::group_block_tiles) append(shared.groups[s.column]);
    if (own.block_tile % order::group_block_tiles > 0) append(shared.block_tiles[s.column]);
    if (own.place > 0) append(sum_of_warp_tile(part - 1, s.column));
    if (s.place > 0) append(shared.threads[part][s.number - state.where.width]);
    return before;
  }

 private:
  MYSCAN_DEVICE column_look_back<tile_state> looking_back() const { return {state, warp_tiles[0], lane}; }

  MYSCAN_DEVICE sum& sum_of_warp_tile(int part, int column) const {
    return shared.threads[part][(state.where.column_threads - 1) * state.where.width + column];
  }

  /// Scans the aggregates of the warp tiles that others follow. Publishes that of the block tile, unless it is the
  /// last.
  MYSCAN_DEVICE void scan_warp_tiles() const {
#pragma unroll 1
    for (int part = 0; part + state.where.tile_warps <= warps; part += state.where.tile_warps) {
      const warp_tile own = warp_tiles[part];
      const int followed = (own.rows_on - 1) / state.where.warp_rows();
      if (own.slices == 0 || followed == 0) continue;
      for (int column = lane; column < own.width; column += warp_lanes) {
        const auto total = axis::scan_serially(op, &sum_of_warp_tile(part, column), most_thread_tiles, followed);
        if (followed == warps) looking_back().publish_block_tile(column, total);
      }
    }
  }
};

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
