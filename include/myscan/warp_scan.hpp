// Scans across the threads of a warp, for use in your own kernels.
//
// Every thread of the warp must call; a block's last warp may be short. `items` is one value or an array, and is
// replaced by the results; lane 0's items come first. The operator must be associative, and sees only valid items.
// Each thread gets the total back: that of the last segment, with the init. With no valid item it is the init, or
// unspecified if there is none.
#pragma once

#include <myscan/options.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/device/primitives/cooperative.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Only the first `count` items of the warp or block take part, and the rest stay as they are. The same in all threads.
MYSCAN_DEVICE detail::option<detail::role::valid_items, int> valid_items(int count) { return {count}; }

/// Bit i says that the calling thread's item i starts a segment.
MYSCAN_DEVICE detail::option<detail::role::head_flags, unsigned> head_flags(unsigned bits) { return {bits}; }

/// The options are `valid_items`, `head_flags` and `init`.
template <class Items, class Op, class... Options>
MYSCAN_DEVICE auto warp_inclusive_scan(Items& items, Op op, Options... options) {
  return detail::device::cooperative_scan<detail::scan_kind::inclusive>(detail::device::warp_group{}, items, op,
                                                                        options...);
}

/// The options are `valid_items` and `head_flags`.
template <class Items, class Op, class... Options>
MYSCAN_DEVICE auto warp_exclusive_scan(Items& items, detail::device::item_t<Items> start, Op op, Options... options) {
  return detail::device::cooperative_scan<detail::scan_kind::exclusive>(detail::device::warp_group{}, items, op,
                                                                        myscan::init(start), options...);
}

MYSCAN_END_NAMESPACE
#endif
