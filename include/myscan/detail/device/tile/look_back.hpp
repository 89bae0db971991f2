// How a tile learns the summary of all tiles before it.
//
// The order of operations is fixed by position: a warp scan within each group of 32 tiles, then a left fold over the
// groups. Every block does this itself, and resumes it from tile to tile, so no block waits for another's prefix.
#pragma once

#include <myscan/detail/device/job/board.hpp>
#include <myscan/detail/device/warp/group_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's progress through the published summaries.
template <class Summary>
class look_back {
  using board_type = summary_board<Summary>;
  using value_type = typename Summary::value_type;
  static constexpr int window = schedule::look_back_groups(sizeof(value_type));

 public:
  /// `tile` is positive and grows from call to call. If `patient`, the warp pauses between polls.
  template <class Op>
  MYSCAN_DEVICE Summary prefix_of(unsigned tile, const board_type& board, Op& op, int lane, bool patient) {
    for (;;) {
      const int remaining = static_cast<int>(tile - folded_);
      const int own_groups = (remaining - lane + warp_lanes - 1) / warp_lanes;
      typename board_type::snapshot seen[window] = {};
      // All lanes leave together: a warp that has split here runs every shuffle below several times more slowly.
      while (!__all_sync(all_lanes, board.try_read(seen, own_groups, folded_ + lane, warp_lanes))) {
        if (patient) __nanosleep(schedule::poll_pause_ns);
      }

      // The groups' scans are independent, so they overlap; only the fold is serial.
      words<value_type> values[window];
      unsigned flags[window];
#pragma unroll
      for (int group = 0; group < window; ++group) {
        const int count = remaining - group * warp_lanes;
        const Summary inclusive = device::scan_lanes(op, board_type::decode(seen[group]), lane, lane < count);
        const Summary total = device::summary_in_lane(inclusive, detail::smaller<int>(count, warp_lanes) - 1);
        values[group] = words<value_type>::of(total.value);
        flags[group] = total.flags;
      }
#pragma unroll
      for (int group = 0; group < window; ++group) {
        const int count = remaining - group * warp_lanes;
        summary_chain<Summary> prefix = groups_;
        prefix.append(op, Summary::of(values[group].get(), flags[group]));
        if (count >= warp_lanes) {
          groups_ = prefix;
          folded_ += warp_lanes;
        }
        if (count <= warp_lanes) return prefix.sum;
      }
    }
  }

 private:
  summary_chain<Summary> groups_;
  unsigned folded_ = 0;  // the tiles in groups_
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
