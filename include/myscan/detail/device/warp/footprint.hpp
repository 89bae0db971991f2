// What an iterator's type shows of the memory that it reads, and how to ask the L2 cache for that ahead of time.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/warp/views.hpp>
#include <myscan/detail/model/functions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// `prefetch` asks for the arrays that the iterator goes through in order. launch/footprints.hpp adds Thrust's
/// adaptors.
template <class It, class = void>
struct footprint {
  static constexpr bool gathers = true;  // whether it may read memory out of order
  static constexpr bool calls = true;    // whether it may call a function of the user's

  /// Called by a whole warp, for `count` items from `first` on.
  MYSCAN_DEVICE static void prefetch(const It& /*it*/, index_t /*first*/, int /*count*/, int /*lane*/) {}
};

template <class It>
MYSCAN_DEVICE void prefetch(const It& it, index_t first, int count, int lane) {
  footprint<It>::prefetch(it, first, count, lane);
}

template <class T>
struct footprint<T*> {
  static constexpr bool gathers = false;
  static constexpr bool calls = false;

  MYSCAN_DEVICE static void prefetch(T* it, index_t first, int count, int lane) {
    constexpr int line = 128;
    const auto start = reinterpret_cast<cstd::uintptr_t>(it + first);
    // An adaptor may want one field of a large struct, and should not be sent the rest.
    const int bytes = sizeof(T) <= schedule::largest_prefetched_type ? count * static_cast<int>(sizeof(T)) : 0;
#pragma unroll 1
    for (int at = lane * line; at < bytes; at += line * warp_lanes) asm volatile("prefetch.L2 [%0];" ::"l"(start + at));
  }
};

/// A function that has no room for a pointer is taken to read no memory of its own.
template <class Base, class Function = none>
struct adapted_footprint {
  static constexpr bool gathers = footprint<Base>::gathers || sizeof(Function) >= sizeof(void*);
  static constexpr bool calls = footprint<Base>::calls || !is_standard_function<Function>;
};

template <class Item, class Result, class It, class Transform>
struct footprint<transformed_view<Item, Result, It, Transform>> : adapted_footprint<It, Transform> {
  MYSCAN_DEVICE static void prefetch(const transformed_view<Item, Result, It, Transform>& it, index_t first, int count,
                                     int lane) {
    device::prefetch(it.base, first, count, lane);
  }
};

template <class It>
struct footprint<reversed_view<It>> : adapted_footprint<It> {
  MYSCAN_DEVICE static void prefetch(const reversed_view<It>& it, index_t first, int count, int lane) {
    device::prefetch(it.origin, 1 - first - count, count, lane);
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
