// What an iterator's type shows of the memory that it reads, and what the cache and the compiler can make of
// that. The accesses themselves stay the iterator's, so user code sees the true elements.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/warp/views.hpp>
#include <myscan/detail/model/functions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// launch/footprints.hpp adds Thrust's adaptors.
template <class It, class = void>
struct footprint {
  static constexpr bool gathers = true;  // whether it may read memory out of order
  static constexpr bool calls = true;    // whether it may call a function of the user's

  /// Calls `f(lowest, item_bytes)` for each array that the iterator goes through in order, with the lowest address of
  /// `count` items from `first` on.
  template <class F>
  MYSCAN_DEVICE static void visit(const It& /*it*/, index_t /*first*/, int /*count*/, F /*f*/) {}
};

template <class It, class F>
MYSCAN_DEVICE void for_each_array(const It& it, index_t first, int count, F f) {
  footprint<It>::visit(it, first, count, f);
}

template <class T>
struct footprint<T*> {
  static constexpr bool gathers = false;
  static constexpr bool calls = false;

  template <class F>
  MYSCAN_DEVICE static void visit(T* it, index_t first, int /*count*/, F f) {
    f(const_cast<cstd::remove_cv_t<T>*>(it + first), sizeof(T));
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
  template <class F>
  MYSCAN_DEVICE static void visit(const transformed_view<Item, Result, It, Transform>& it, index_t first, int count,
                                  F f) {
    device::for_each_array(it.base, first, count, f);
  }
};

template <class It>
struct footprint<reversed_view<It>> : adapted_footprint<It> {
  template <class F>
  MYSCAN_DEVICE static void visit(const reversed_view<It>& it, index_t first, int count, F f) {
    device::for_each_array(it.origin, 1 - first - count, count, f);
  }
};

/// Asks the L2 cache for `count` items from `first` on. Called by so many `Lanes`.
template <int Lanes = warp_lanes, class It>
MYSCAN_DEVICE void prefetch(const It& it, index_t first, int count, int lane) {
  device::for_each_array(it, first, count, [&](const void* lowest, int item_bytes) {
    constexpr int line = 128;
    const auto start = reinterpret_cast<cstd::uintptr_t>(lowest);
    // An adaptor may want one field of a large struct, and should not be sent the rest.
    const int bytes = item_bytes <= schedule::largest_prefetched_type ? count * item_bytes : 0;
#pragma unroll 1
    for (int at = lane * line; at < bytes; at += line * Lanes) asm volatile("prefetch.L2 [%0];" ::"l"(start + at));
  });
}

/// A *quad* is four consecutive items. Those of up to 4 bytes can be one load.
inline constexpr int quad_items = 4;

/// Whether the iterator goes through arrays, and its quads are aligned vectors in each.
template <class It>
MYSCAN_DEVICE bool has_aligned_quads(const It& it) {
  bool found = false;
  bool aligned = true;
  device::for_each_array(it, 0, quad_items, [&](const void* lowest, int item_bytes) {
    const int bytes = quad_items * item_bytes;
    found = true;
    aligned &= 16 % bytes == 0 && reinterpret_cast<cstd::uintptr_t>(lowest) % bytes == 0;
  });
  return found && aligned;
}

struct assume_aligned_quad {
  template <class T>
  MYSCAN_DEVICE void operator()([[maybe_unused]] T* lowest, int /*item_bytes*/) const {
    constexpr int bytes = quad_items * sizeof(T);
    if constexpr (16 % bytes == 0) static_cast<void>(__builtin_assume_aligned(lowest, bytes));
  }
};

/// Calls `f(at, j)` for each item `at[j]` of such a quad. The compiler is told of the alignment, so that it can merge
/// the loads.
template <class It, class F>
MYSCAN_DEVICE void for_each_in_quad(It& it, int quad, F f) {
  auto at = it + index_t{quad * quad_items};
  device::for_each_array(at, 0, quad_items, assume_aligned_quad{});
  // The compiler would forget the alignment before it unrolled a loop.
  f(at, 0);
  f(at, 1);
  f(at, 2);
  f(at, 3);
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
