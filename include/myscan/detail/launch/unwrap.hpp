// Turns the user's iterators into what kernels take: raw pointers where possible, and always in the scan's direction.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/version.h>
#if THRUST_VERSION >= 300000
#  include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <myscan/detail/model/iterators.hpp>

#if CCCL_VERSION >= 3001000
#  include <cuda/iterator>
#endif
#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/device/warp/views.hpp>
#endif

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class It>
inline constexpr bool is_reverse_iterator =
    is_instance_of<std::reverse_iterator, It> || is_instance_of<cstd::reverse_iterator, It> ||
    is_instance_of<thrust::reverse_iterator, It>;

/// Thrust's constant iterator goes by its form, because its name is deprecated.
template <class It>
using thrust_constant_t = cstd::enable_if_t<is_instance_of<thrust::counting_iterator, base_t<It>>,
                                            decltype(cstd::declval<const It&>().value())>;

template <class It>
inline constexpr bool is_constant_iterator = is_valid<thrust_constant_t, It>;
#if CCCL_VERSION >= 3001000
template <class T, class Index>
inline constexpr bool is_constant_iterator<::cuda::constant_iterator<T, Index>> = true;
#endif

#if MYSCAN_HAS_KERNELS

template <class It, bool = is_reverse_iterator<It>>
inline constexpr bool reverses_contiguous = false;
template <class It>
inline constexpr bool reverses_contiguous<It, true> = thrust::is_contiguous_iterator_v<base_t<It>>;

/// A raw pointer for a contiguous iterator, which opens the fast ways to move data and shares one kernel among them.
template <class It>
auto unwrap(It it) {
  if constexpr (!is_given<It> || cstd::is_pointer_v<It>) {
    return it;
  } else if constexpr (reverses_contiguous<It>) {
    auto last = thrust::try_unwrap_contiguous_iterator(it.base()) - 1;
    return device::reversed_view<decltype(last)>{last};
  } else {
    return thrust::try_unwrap_contiguous_iterator(it);
  }
}

/// The same for an input, where one kernel serves both kinds of pointer.
template <class It>
auto for_reading(It it) {
  if constexpr (cstd::is_pointer_v<decltype(launch::unwrap(it))>) {
    return static_cast<const cstd::remove_pointer_t<decltype(launch::unwrap(it))>*>(launch::unwrap(it));
  } else {
    return it;
  }
}

/// The `size` items from `it` on, in the order in which the scan visits them.
template <bool Reverse, class It>
auto in_scan_order(It it, [[maybe_unused]] index_t size) {
  if constexpr (is_instance_of<paired_iterator, It>) {
    auto a = launch::in_scan_order<Reverse>(launch::for_reading(it.a), size);
    auto b = launch::in_scan_order<Reverse>(launch::for_reading(it.b), size);
    return device::paired_view<value_t<It>, decltype(a), decltype(b)>{a, b};
  } else if constexpr (is_instance_of<strided_iterator, It>) {
    // From its last item backwards, a tensor has the same gaps.
    auto origin = launch::in_scan_order<Reverse>(it.origin, size > 0 ? it.map(size - 1) + 1 : 0);
    return device::strided_view<decltype(origin), decltype(it.map)>{origin, it.map};
  } else if constexpr (Reverse && is_given<It>) {
    auto last = launch::unwrap(it + detail::larger<index_t>(size - 1, 0));
    return device::reversed_view<decltype(last)>{last};
  } else {
    return launch::unwrap(it);
  }
}

#endif

MYSCAN_END_HOST_LAYER
