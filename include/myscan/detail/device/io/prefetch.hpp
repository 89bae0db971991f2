// Brings the arrays behind an iterator into the L2 cache.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/iterators/description.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A whole warp prefetches `count` items from `first` on. Arrays of items above `widest_item` bytes are left out, since
/// an adaptor may read just one field of each.
template <class It>
MYSCAN_DEVICE void prefetch(const It& it, index_t first, int count, int lane,
                            int widest_item = schedule::largest_prefetched_type) {
  detail::for_each_array(it, first, count, [&](const void* lowest, int item_bytes) {
    const auto start = reinterpret_cast<cstd::uintptr_t>(lowest);
    const int bytes = item_bytes <= widest_item ? count * item_bytes : 0;
#pragma unroll 1
    for (int at = lane * cache_line_bytes; at < bytes; at += cache_line_bytes * warp_lanes) {
      asm volatile("prefetch.L2 [%0];" ::"l"(start + at));
    }
  });
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
