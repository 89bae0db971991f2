// An *aggregate* is the reduction of a range of items. This says how those of adjacent ranges combine.
#pragma once

#include <myscan/detail/device/primitives/segment_flags.hpp>
#include <myscan/detail/device/primitives/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Describes a range that is not empty. `value` reduces the items of its last segment, without the init.
template <class Held, bool Segmented>
struct aggregate {
  using value_type = Held;
  static constexpr bool segmented = true;
  Held value;
  unsigned flags;

  MYSCAN_DEVICE static aggregate of(const Held& value, unsigned flags) { return {value, flags}; }
  MYSCAN_DEVICE static aggregate unfilled() { return {device::placeholder<Held>(), 0}; }
};

template <class Held>
struct aggregate<Held, false> {
  using value_type = Held;
  static constexpr bool segmented = false;
  Held value;
  static constexpr unsigned flags = 0;

  MYSCAN_DEVICE static aggregate of(const Held& value, unsigned /*flags*/) { return {value}; }
  MYSCAN_DEVICE static aggregate unfilled() { return {device::placeholder<Held>()}; }
};

/// `right` if the two are not to be combined.
template <class Held, bool Segmented, class Op>
MYSCAN_DEVICE aggregate<Held, Segmented> combine_if(bool combines, Op& op, const aggregate<Held, Segmented>& left,
                                                    const aggregate<Held, Segmented>& right) {
  return right.of(
      device::combine_if(combines && device::values_combine(left.flags, right.flags), op, left.value, right.value),
      combines ? device::combine_flags(left.flags, right.flags) : right.flags);
}

template <class Held, bool Segmented, class Op>
MYSCAN_DEVICE aggregate<Held, Segmented> combine(Op& op, const aggregate<Held, Segmented>& left,
                                                 const aggregate<Held, Segmented>& right) {
  return device::combine_if(true, op, left, right);
}

/// A prefix that is built from adjacent aggregates, from left to right. It may be empty, since no identity is known.
template <class Aggregate>
struct flat_prefix {
  Aggregate sum = Aggregate::unfilled();
  bool filled = false;

  template <class Op>
  MYSCAN_DEVICE void append_if(bool appends, Op& op, const Aggregate& next) {
    const Aggregate combined = device::combine_if(appends && filled, op, sum, next);
    *this = {appends ? combined : sum, appends || filled};
  }

  template <class Op>
  MYSCAN_DEVICE void append(Op& op, const Aggregate& next) {
    append_if(true, op, next);
  }

  /// Whether the next item continues the segment that `sum.value` reduces.
  MYSCAN_DEVICE bool open() const { return filled && (sum.flags & segment_flag::closed) == 0; }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
