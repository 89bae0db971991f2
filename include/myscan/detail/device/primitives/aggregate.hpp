// The reduction of a range of items, and how the reductions of adjacent ranges combine.
#pragma once

#include <myscan/detail/device/primitives/segment_flags.hpp>
#include <myscan/detail/device/primitives/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Describes a range that is not empty. `value` reduces the items of its last segment, without the init.
template <class Held, bool Segmented>
struct summary {
  using value_type = Held;
  static constexpr bool segmented = true;
  Held value;
  unsigned flags;

  MYSCAN_DEVICE static summary of(const Held& value, unsigned flags) { return {value, flags}; }
  MYSCAN_DEVICE static summary unfilled() { return {device::placeholder<Held>(), 0}; }
};

template <class Held>
struct summary<Held, false> {
  using value_type = Held;
  static constexpr bool segmented = false;
  Held value;
  static constexpr unsigned flags = 0;

  MYSCAN_DEVICE static summary of(const Held& value, unsigned /*flags*/) { return {value}; }
  MYSCAN_DEVICE static summary unfilled() { return {device::placeholder<Held>()}; }
};

/// `right` if the two are not to be combined. As with `join_if`, only user code needs a branch for that.
template <class Summary, class Op>
MYSCAN_DEVICE Summary combine_if(bool combines, Op& op, const Summary& left, const Summary& right) {
  return Summary::of(
      device::join_if(combines && device::values_join(left.flags, right.flags), op, left.value, right.value),
      combines ? device::combine_flags(left.flags, right.flags) : right.flags);
}

template <class Summary, class Op>
MYSCAN_DEVICE Summary combine(Op& op, const Summary& left, const Summary& right) {
  return device::combine_if(true, op, left, right);
}

/// Gathers adjacent summaries from left to right. It may be empty, since no identity is known.
template <class Summary>
struct summary_chain {
  Summary sum = Summary::unfilled();
  bool filled = false;

  template <class Op>
  MYSCAN_DEVICE void append_if(bool appends, Op& op, const Summary& next) {
    const Summary joined = device::combine_if(appends && filled, op, sum, next);
    *this = {appends ? joined : sum, appends || filled};
  }

  template <class Op>
  MYSCAN_DEVICE void append(Op& op, const Summary& next) {
    append_if(true, op, next);
  }

  /// Whether the next item continues the segment that `sum.value` reduces.
  MYSCAN_DEVICE bool open() const { return filled && (sum.flags & summary_flag::closed) == 0; }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
