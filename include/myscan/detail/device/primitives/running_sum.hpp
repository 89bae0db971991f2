// The running value of a thread that scans consecutive items.
#pragma once

#include <myscan/detail/device/primitives/aggregate.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Held, bool Exclusive, bool HasInit>
struct running_sum {
  Held value;
  bool filled;

  /// Starts after the items that `before` describes.
  template <class Op, class Aggregate>
  MYSCAN_DEVICE static running_sum after(const flat_prefix<Aggregate>& before, [[maybe_unused]] Op& op,
                                         [[maybe_unused]] const Held& init) {
    if constexpr (HasInit) {
      return {before.open() ? device::combine(op, init, before.sum.value) : init, true};
    } else {
      return {before.sum.value, before.open()};
    }
  }

  /// Takes in the thread's item `i`, and returns the scan's result for it.
  template <class Op>
  MYSCAN_DEVICE Held add(Op& op, int i, const Held& item) {
    const Held previous = value;
    value = HasInit || filled ? device::combine(op, value, item) : item;
    device::cut_chain<Op>(i, value);
    filled = true;
    return Exclusive ? previous : value;
  }

  MYSCAN_DEVICE void restart([[maybe_unused]] const Held& init) {
    if constexpr (HasInit) value = init;
    filled = HasInit;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
