// What an iterator's type shows of the memory that it reads, and what the cache and the compiler can make of
// that. The accesses themselves stay the iterator's, so user code sees the true elements.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/iterators/views.hpp>
#include <myscan/detail/model/functions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// launch/footprints.hpp adds Thrust's adaptors.
template <class It, class = void>
struct iterator_access {
  static constexpr bool calls = true;  // whether it may call a function of the user's

  /// Calls `f(lowest, item_bytes)` for each array that the iterator goes through in order, with the lowest address of
  /// `count` items from `first` on.
  template <class F>
  MYSCAN_DEVICE static void visit(const It& /*it*/, index_t /*first*/, int /*count*/, F /*f*/) {}
};

template <class It, class F>
MYSCAN_DEVICE void for_each_array(const It& it, index_t first, int count, F f) {
  iterator_access<It>::visit(it, first, count, f);
}

template <class T>
struct iterator_access<T*> {
  static constexpr bool calls = false;

  template <class F>
  MYSCAN_DEVICE static void visit(T* it, index_t first, int /*count*/, F f) {
    f(const_cast<cstd::remove_cv_t<T>*>(it + first), sizeof(T));
  }
};

template <class Base, class Function = none>
struct adapted_access {
  static constexpr bool calls = iterator_access<Base>::calls || !is_standard_function<Function>;
};

template <class Item, class Result, class It, class Transform>
struct iterator_access<transformed_view<Item, Result, It, Transform>> : adapted_access<It, Transform> {
  template <class F>
  MYSCAN_DEVICE static void visit(const transformed_view<Item, Result, It, Transform>& it, index_t first, int count,
                                  F f) {
    device::for_each_array(it.base, first, count, f);
  }
};

template <class It>
struct iterator_access<reversed_view<It>> : adapted_access<It> {
  template <class F>
  MYSCAN_DEVICE static void visit(const reversed_view<It>& it, index_t first, int count, F f) {
    device::for_each_array(it.origin, 1 - first - count, count, f);
  }
};

template <class Item, class A, class B>
struct iterator_access<paired_view<Item, A, B>> {
  static constexpr bool calls = iterator_access<A>::calls || iterator_access<B>::calls;

  template <class F>
  MYSCAN_DEVICE static void visit(const paired_view<Item, A, B>& it, index_t first, int count, F f) {
    device::for_each_array(it.a, first, count, f);
    device::for_each_array(it.b, first, count, f);
  }
};

struct no_access {
  static constexpr bool calls = false;

  template <class It, class F>
  MYSCAN_DEVICE static void visit(const It& /*it*/, index_t /*first*/, int /*count*/, F /*f*/) {}
};

template <>
struct iterator_access<none> : no_access {};

template <class A, class B>
struct iterator_access<split_view<A, B>> : iterator_access<paired_view<void, A, B>> {};

/// Its lines move through their own pointers wherever they can.
template <class It, class Map>
struct iterator_access<strided_view<It, Map>> : no_access {};

/// Asks the L2 cache for `count` items from `first` on. Called by so many `Lanes`.
template <int Lanes = warp_lanes, class It>
MYSCAN_DEVICE void prefetch(const It& it, index_t first, int count, int lane,
                            int widest_item = schedule::largest_prefetched_type) {
  device::for_each_array(it, first, count, [&](const void* lowest, int item_bytes) {
    constexpr int line = 128;
    const auto start = reinterpret_cast<cstd::uintptr_t>(lowest);
    // An adaptor may want one field of a large struct, and should not be sent the rest.
    const int bytes = item_bytes <= widest_item ? count * item_bytes : 0;
#pragma unroll 1
    for (int at = lane * line; at < bytes; at += line * Lanes) asm volatile("prefetch.L2 [%0];" ::"l"(start + at));
  });
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
