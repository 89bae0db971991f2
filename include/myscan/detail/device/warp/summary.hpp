// The reduction of a range of items, and the warp scan over such reductions that every kernel is built on.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/warp/bits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

/// Takes its operands by value because some operators want mutable references.
template <class T, class Op>
MYSCAN_DEVICE T join(Op& op, T left, T right) {
  return static_cast<T>(op(left, right));
}

namespace summary_flag {
inline constexpr unsigned restarts = 1;  // the value begins at the start of a segment
inline constexpr unsigned closed = 2;    // the range's last item ends a segment
inline constexpr int bits = 2;
inline constexpr unsigned mask = restarts | closed;
}  // namespace summary_flag

/// Describes a range that is not empty. `value` reduces the items of its last segment, without the init.
template <class T, bool Segmented>
struct summary {
  using value_type = T;
  T value;
  unsigned flags;

  MYSCAN_DEVICE static summary of(const T& value, unsigned flags) { return {value, flags}; }
};

template <class T>
struct summary<T, false> {
  using value_type = T;
  T value;
  static constexpr unsigned flags = 0;

  MYSCAN_DEVICE static summary of(const T& value, unsigned /*flags*/) { return {value}; }
};

/// The flags of two adjacent ranges taken together.
MYSCAN_HOST_DEVICE constexpr unsigned combine_flags(unsigned left, unsigned right) {
  return right | (left != 0 ? summary_flag::restarts : 0);
}

/// Whether the values of two adjacent ranges belong to one segment.
MYSCAN_HOST_DEVICE constexpr bool values_join(unsigned left, unsigned right) {
  return (left & summary_flag::closed) == 0 && (right & summary_flag::restarts) == 0;
}

/// The flags of a run of `count` items, where bit i of `tails` says that item i ends a segment.
MYSCAN_HOST_DEVICE constexpr unsigned flags_of_run(unsigned tails, int count) {
  const unsigned last = 1U << (count - 1);
  return ((tails & (last - 1)) != 0 ? summary_flag::restarts : 0) | ((tails & last) != 0 ? summary_flag::closed : 0);
}

template <class Summary, class Op>
MYSCAN_DEVICE Summary combine(Op& op, const Summary& left, const Summary& right) {
  return Summary::of(values_join(left.flags, right.flags) ? join(op, left.value, right.value) : right.value,
                     combine_flags(left.flags, right.flags));
}

/// Gathers adjacent summaries from left to right. It may be empty, since no identity is known.
template <class Summary>
struct summary_chain {
  Summary sum = Summary::of(placeholder<typename Summary::value_type>(), 0);
  bool filled = false;

  template <class Op>
  MYSCAN_DEVICE void append(Op& op, const Summary& next) {
    sum = filled ? combine(op, sum, next) : next;
    filled = true;
  }

  /// Whether the next item continues the segment that `sum.value` reduces.
  MYSCAN_DEVICE bool open() const { return filled && (sum.flags & summary_flag::closed) == 0; }
};

template <class T, bool Segmented>
MYSCAN_DEVICE summary<T, Segmented> summary_in_lane(const summary<T, Segmented>& own, int lane,
                                                    unsigned members = all_lanes) {
  return own.of(shuffle(own.value, lane, members), Segmented ? __shfl_sync(members, own.flags, lane) : 0);
}

/// Inclusive scan over the lanes in `members`. Lanes that are not `valid` come last and never call the operator.
/// A lane's order of operations does not depend on the lanes after it.
template <class T, bool Segmented, class Op>
MYSCAN_DEVICE summary<T, Segmented> scan_lanes(Op& op, const summary<T, Segmented>& own, int lane, bool valid,
                                               unsigned members = all_lanes) {
  int reach = lane;  // how many lanes back the segment goes
  unsigned flags = 0;
  if constexpr (Segmented) {
    const unsigned restarts = __ballot_sync(members, (own.flags & summary_flag::restarts) != 0);
    const unsigned closed = __ballot_sync(members, (own.flags & summary_flag::closed) != 0);
    const unsigned heads = (restarts | closed << 1) << (warp_lanes - 1 - lane);
    if (heads != 0) reach = __clz(static_cast<int>(heads));
    flags = combine_flags(heads, own.flags);
  }
  if (!valid) reach = 0;

  T value = own.value;
#pragma unroll
  for (int distance = 1; distance < warp_lanes; distance *= 2) {
    const T left = shuffle_up(value, distance, members);
    if (distance <= reach) value = join(op, left, value);
  }
  return own.of(value, flags);
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
