// How a tile learns the summary of all tiles before it.
//
// The order of operations is fixed by position: a left fold within each *bundle* of consecutive tiles, a scan over the
// four bundles of a *group*, and a left fold over the groups. Every block does the last fold itself, and resumes it
// from tile to tile, so no block waits for another's prefix.
#pragma once

#include <myscan/detail/gpu/tile_state.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

/// What the blocks of one scan share in global memory. A scan of one tile needs none of it.
template <class Summary>
struct tile_grid {
  static constexpr int bundle_tiles = tuning::bundle_tiles(sizeof(typename Summary::value_type));

  unsigned tiles = 1;
  ticket_counter tickets{};
  summary_board<Summary> board;

  tile_grid(queue& q, index_t count) : tiles(static_cast<unsigned>(count)) {
    q.require_countable(count);
    if (count == 1) return;
    tickets = ticket_counter::take(q);
    board = summary_board<Summary>(q, round_up<index_t>(count, index_t{warp_lanes} * bundle_tiles));
  }

  /// Interleaves 32 bundles, so that reads coalesce when each lane takes one.
  MYSCAN_HOST_DEVICE static constexpr unsigned slot_of(unsigned bundle, unsigned place) {
    return (bundle / warp_lanes * bundle_tiles + place) * warp_lanes + bundle % warp_lanes;
  }

  MYSCAN_DEVICE void publish(unsigned tile, const Summary& s) const {
    board.publish(slot_of(tile / bundle_tiles, tile % bundle_tiles), s);
  }
};

/// One warp's progress through the published summaries.
template <class Summary>
class look_back {
  using grid_type = tile_grid<Summary>;
  using board_type = summary_board<Summary>;
  static constexpr int bundle_tiles = grid_type::bundle_tiles;
  static constexpr int group_bundles = 4;
  static constexpr int group_tiles = group_bundles * bundle_tiles;

 public:
  /// `tile` is positive and grows from call to call.
  template <class Op>
  MYSCAN_DEVICE Summary prefix_of(unsigned tile, const grid_type& grid, Op& op, int lane) {
    for (;;) {
      const Summary scanned = scan_groups(tile, grid, op, lane);
#pragma unroll 1
      for (int first_lane = 0; first_lane < warp_lanes; first_lane += group_bundles) {
        const int remaining = static_cast<int>(tile - folded_);
        const int last_lane = first_lane + (smaller<int>(remaining, group_tiles) - 1) / bundle_tiles;
        summary_chain<Summary> prefix = groups_;
        prefix.append(op, summary_in_lane(scanned, last_lane));
        if (remaining >= group_tiles) {
          groups_ = prefix;
          folded_ += group_tiles;
        }
        if (remaining <= group_tiles) return prefix.sum;
      }
    }
  }

 private:
  /// Each lane waits for one of the next 32 bundles, as far as they lie before `tile`, and gets its prefix in its group.
  template <class Op>
  MYSCAN_DEVICE Summary scan_groups(unsigned tile, const grid_type& grid, Op& op, int lane) const {
    const unsigned bundle = folded_ / bundle_tiles + lane;
    const int count = static_cast<int>(tile - bundle * bundle_tiles);
    typename board_type::snapshot seen[bundle_tiles] = {};
    if (count > 0) grid.board.await(seen, count, grid_type::slot_of(bundle, 0), warp_lanes);
    __syncwarp();

    Summary sum = board_type::fold(op, seen, count);
#pragma unroll
    for (int distance = 1; distance < group_bundles; distance *= 2) {
      const Summary left = summary_in_lane(sum, lane - distance);
      if (count > 0 && lane % group_bundles >= distance) sum = combine(op, left, sum);
    }
    return sum;
  }

  summary_chain<Summary> groups_;
  unsigned folded_ = 0;  // the tiles in groups_
};

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
