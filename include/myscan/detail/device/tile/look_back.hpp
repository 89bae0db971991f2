// How a tile learns what all tiles before it reduce to.
//
// The order of operations is fixed by position: a warp scan within each group of 32 tiles, or in the nested order a
// left fold, then a left fold over the groups. Every block does this itself, and resumes it from tile to tile, so no
// block waits for another's prefix.
#pragma once

#include <myscan/detail/device/job/board.hpp>
#include <myscan/detail/device/warp/lane_row.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's progress through the published summaries.
template <class Summary, class Prefix, bool Nested>
class look_back {
  using board_type = summary_board<Summary>;
  using value_type = typename Summary::value_type;
  static constexpr int window = schedule::look_back_groups(sizeof(value_type));
  using snapshots = typename board_type::snapshot[window];

  /// What the earlier tiles in each group of the window reduce to.
  struct group_totals {
    words<value_type> values[window];
    unsigned flags[window];

    MYSCAN_DEVICE void set(int group, const Summary& total) {
      values[group] = words<value_type>::of(total.value);
      flags[group] = total.flags;
    }
    MYSCAN_DEVICE Summary at(int group) const { return Summary::of(values[group].get(), flags[group]); }
  };

 public:
  /// The warp's shared memory.
  using rows = cstd::conditional_t<Nested, lane_row<Summary>, none>[window];

  /// `tile` is positive and grows from call to call. If `patient`, the warp pauses between polls.
  template <class Op>
  MYSCAN_DEVICE Prefix prefix_of(unsigned tile, const board_type& board, rows& shared, Op& op, int lane, bool patient) {
    for (;;) {
      const int remaining = static_cast<int>(tile - folded_);
      const int own_groups = (remaining - lane + warp_lanes - 1) / warp_lanes;
      snapshots seen = {};
      // All lanes leave together: a warp that has split here runs every shuffle below several times more slowly.
      while (!__all_sync(all_lanes, board.try_read(seen, own_groups, folded_ + lane, warp_lanes))) {
        if (patient) __nanosleep(schedule::poll_pause_ns);
      }

      const group_totals totals = reduce_groups(seen, remaining, shared, op, lane);
#pragma unroll
      for (int group = 0; group < window; ++group) {
        const int count = remaining - group * warp_lanes;
        if (Nested && count < warp_lanes) return with_own_group(op, totals.at(group));
        summary_chain<Summary> all = groups_;
        all.append(op, totals.at(group));
        if (count >= warp_lanes) {
          groups_ = all;
          folded_ += warp_lanes;
        }
        if (count <= warp_lanes) return only(op, all.sum);
      }
    }
  }

 private:
  /// The groups are independent, so their steps overlap.
  template <class Op>
  MYSCAN_DEVICE static group_totals reduce_groups(const snapshots& seen, int remaining, [[maybe_unused]] rows& shared,
                                                  Op& op, int lane) {
    const auto last_in = [&](int group) {
      return detail::smaller<int>(remaining - group * warp_lanes, warp_lanes) - 1;
    };
    group_totals totals;
    if constexpr (Nested) {
#pragma unroll
      for (int group = 0; group < window; ++group) {
        shared[group].fill(board_type::decode(seen[group]), lane, lane <= last_in(group));
      }
      __syncwarp();
      Summary total = Summary::unfilled();
      if (lane < window && last_in(lane) >= 0) {
        shared[lane].scan(op);
        total = shared[lane].at(last_in(lane));
      }
      __syncwarp();
#pragma unroll
      for (int group = 0; group < window; ++group) totals.set(group, device::summary_in_lane(total, group));
    } else {
#pragma unroll
      for (int group = 0; group < window; ++group) {
        const Summary inclusive = device::scan_lanes(op, board_type::decode(seen[group]), lane, lane <= last_in(group));
        totals.set(group, device::summary_in_lane(inclusive, last_in(group)));
      }
    }
    return totals;
  }

  template <class Op>
  MYSCAN_DEVICE static Prefix only(Op& op, const Summary& all) {
    Prefix prefix;
    prefix.append(op, all);
    return prefix;
  }

  /// The earlier groups, and the earlier `tiles` of the group that is not complete.
  template <class Op>
  MYSCAN_DEVICE Prefix with_own_group(Op& op, const Summary& tiles) const {
    Prefix prefix = groups_.filled ? only(op, groups_.sum) : Prefix{};
    prefix.append(op, tiles);
    return prefix;
  }

  summary_chain<Summary> groups_;
  unsigned folded_ = 0;  // the tiles in groups_
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
