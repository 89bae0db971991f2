// Scans of summaries across a warp and across a block. Every kernel but the three-pass engine's is built on these, and
// so are the public warp and block scans.
#pragma once

#include <myscan/detail/device/warp/summary.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Inclusive scan over threads that are `spacing` apart, in a group of `Threads`. `value_before(value, distance)`,
/// which all of them call, is the value of the thread that far back. A thread joins the values within its `reach`, in
/// an order that does not depend on the threads after it.
template <int Threads, class Held, class Op, class ValueBefore>
MYSCAN_DEVICE Held scan_by_doubling(Op& op, Held value, int spacing, int reach, ValueBefore value_before) {
#pragma unroll
  for (int distance = 1; distance < Threads; distance *= 2) {
    if (distance < spacing) continue;
    const Held left = value_before(value, distance);
    if (distance <= reach) value = device::join(op, left, value);
  }
  return value;
}

template <class Held, bool Segmented>
MYSCAN_DEVICE summary<Held, Segmented> summary_in_lane(const summary<Held, Segmented>& own, int lane,
                                                       unsigned members = all_lanes) {
  return own.of(device::shuffle(own.value, lane, members), Segmented ? __shfl_sync(members, own.flags, lane) : 0);
}

template <class Summary>
MYSCAN_DEVICE lane_flags gather_flags(const Summary& own, unsigned members = all_lanes) {
  const auto lanes_with = [&](unsigned flag) {
    return Summary::segmented ? __ballot_sync(members, (own.flags & flag) != 0) : 0;
  };
  return {lanes_with(summary_flag::restarts), lanes_with(summary_flag::closed)};
}

/// Inclusive scan over the lanes in `members`. Lanes that are not `valid` come last and never call the operator.
template <class Held, bool Segmented, class Op>
MYSCAN_DEVICE summary<Held, Segmented> scan_lanes(Op& op, const summary<Held, Segmented>& own, int lane, bool valid,
                                                  unsigned members = all_lanes) {
  int reach = lane;  // how many lanes back the segment goes
  unsigned flags = 0;
  if constexpr (Segmented) {
    const unsigned heads = device::gather_flags(own, members).heads_to(lane);
    if (heads != 0) reach = __clz(static_cast<int>(heads));
    flags = device::combine_flags(heads, own.flags);
  }
  const auto value_before = [&](const Held& value, int distance) {
    return device::shuffle_up(value, distance, members);
  };
  return own.of(device::scan_by_doubling<warp_lanes>(op, own.value, 1, valid ? reach : 0, value_before), flags);
}

/// The block-level scan, in shared memory. Warps scan *chunks* of 32 summaries, and the chunks' totals meet here.
/// After a barrier they are joined in one of two orders, which differ in rounding.
template <class Stored, int Chunks>
class block_scan {
 public:
  /// Returns the lane's inclusive prefix within its chunk. `last_lane` leaves the chunk's total.
  template <class Op, class Summary>
  MYSCAN_DEVICE Summary scan_chunk(Op& op, int chunk, const Summary& own, int lane, bool valid, int last_lane,
                                   unsigned members = all_lanes) {
    const Summary prefix = device::scan_lanes(op, own, lane, valid, members);
    if (lane == last_lane) set(chunk, prefix);
    return prefix;
  }

  /// One warp replaces the first `count` totals with their inclusive prefixes. Lane i gets that of chunk i.
  template <class Op>
  MYSCAN_DEVICE Stored scan_totals(Op& op, int count, int lane) {
    const Stored own = lane < count ? at(lane) : Stored::unfilled();
    const Stored prefix = device::scan_lanes(op, own, lane, lane < count);
    if (lane < count) set(lane, prefix);
    return prefix;
  }

  /// Each thread folds the first `count` totals itself, which needs no full warp and no second barrier. Returns the
  /// result, and sets `before` to that of the totals before `chunk`.
  template <class Op, class Summary>
  MYSCAN_DEVICE summary_chain<Summary> fold_totals(Op& op, int count, int chunk, summary_chain<Summary>& before) const {
    summary_chain<Summary> all;
    for (int i = 0; i < count; ++i) {
      if (i == chunk) before = all;
      all.append(op, at<Summary>(i));
    }
    return all;
  }

  template <class Summary = Stored>
  MYSCAN_DEVICE Summary at(int chunk) const {
    const Stored total = totals_[chunk].get();
    return Summary::of(total.value, total.flags);
  }

 private:
  template <class Summary>
  MYSCAN_DEVICE void set(int chunk, const Summary& total) {
    totals_[chunk] = words<Stored>::of(Stored::of(total.value, total.flags));
  }

  words<Stored> totals_[Chunks];  // as bits, so that it can be declared `__shared__`
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
