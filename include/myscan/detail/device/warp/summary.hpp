// The reduction of a range of items, and how the reductions of adjacent ranges combine.
#pragma once

#include <myscan/detail/device/warp/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

namespace summary_flag {
inline constexpr unsigned restarts = 1;  // the value begins at the start of a segment
inline constexpr unsigned closed = 2;    // the range's last item ends a segment
inline constexpr int bits = 2;
inline constexpr unsigned mask = restarts | closed;
}  // namespace summary_flag

/// Describes a range that is not empty. `value` reduces the items of its last segment, without the init.
template <class Held, bool Segmented>
struct summary {
  using value_type = Held;
  Held value;
  unsigned flags;

  MYSCAN_DEVICE static summary of(const Held& value, unsigned flags) { return {value, flags}; }
  MYSCAN_DEVICE static summary unfilled() { return {device::placeholder<Held>(), 0}; }
};

template <class Held>
struct summary<Held, false> {
  using value_type = Held;
  Held value;
  static constexpr unsigned flags = 0;

  MYSCAN_DEVICE static summary of(const Held& value, unsigned /*flags*/) { return {value}; }
  MYSCAN_DEVICE static summary unfilled() { return {device::placeholder<Held>()}; }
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
  return Summary::of(
      device::values_join(left.flags, right.flags) ? device::join(op, left.value, right.value) : right.value,
      device::combine_flags(left.flags, right.flags));
}

/// Gathers adjacent summaries from left to right. It may be empty, since no identity is known.
template <class Summary>
struct summary_chain {
  Summary sum = Summary::unfilled();
  bool filled = false;

  template <class Op>
  MYSCAN_DEVICE void append(Op& op, const Summary& next) {
    sum = filled ? device::combine(op, sum, next) : next;
    filled = true;
  }

  /// Whether the next item continues the segment that `sum.value` reduces.
  MYSCAN_DEVICE bool open() const { return filled && (sum.flags & summary_flag::closed) == 0; }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
