// Turns the user's iterators and functions into what kernels take: raw pointers where possible, and always in the
// scan's direction.
#pragma once

#include <myscan/detail/device/primitives/user_code.hpp>
#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/iterators/views.hpp>
#include <myscan/detail/launch/equivalents.hpp>
#include <myscan/detail/model/iterators.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class It, bool = is_reverse_iterator<It>>
inline constexpr bool reverses_contiguous = false;
template <class It>
inline constexpr bool reverses_contiguous<It, true> = is_contiguous<base_t<It>>;

/// A raw pointer for a contiguous iterator, which opens the fast ways to move data and shares one kernel among them.
template <class It>
auto unwrap(It it) {
  if constexpr (!is_given<It> || cstd::is_pointer_v<It>) {
    return it;
  } else if constexpr (is_contiguous<It>) {
    return thrust::try_unwrap_contiguous_iterator(it);
  } else if constexpr (reverses_contiguous<It>) {
    auto last = thrust::try_unwrap_contiguous_iterator(it.base()) - 1;
    return device::reversed_view<decltype(last)>{last};
  } else if constexpr (is_valid<subscript_t, It>) {
    return it;
  } else {
    return device::subscripted_view<It>{it};
  }
}

/// Makes the pointer of an input constant, so that one kernel serves both kinds.
template <class It>
auto for_reading(It it) {
  if constexpr (cstd::is_pointer_v<decltype(launch::unwrap(it))>) {
    return static_cast<const cstd::remove_pointer_t<decltype(launch::unwrap(it))>*>(launch::unwrap(it));
  } else {
    return it;
  }
}

template <class It>
auto lower_source(It it) {
  return launch::unwrap(launch::for_reading(it));
}

template <class T, class It>
auto lower_source(converted_input<T, It> it) {
  auto origin = launch::lower_source(it.origin);
  return device::transformed_view<value_t<It>, T, decltype(origin), cstd::identity>{origin, {}};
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
    const index_t start = Reverse && size > 0 ? it.map(size - 1) : 0;
    auto origin = launch::in_scan_order<Reverse>(detail::advanced(it.origin, start), 1);
    return device::strided_view<decltype(origin), decltype(it.map)>{origin, it.map};
  } else if constexpr (Reverse && is_given<It>) {
    auto last = launch::unwrap(it + detail::larger<index_t>(size - 1, 0));
    return device::reversed_view<decltype(last)>{last};
  } else {
    return launch::unwrap(it);
  }
}

template <class Mode, class In, class Transform = none>
auto lower_input(In first, index_t size, [[maybe_unused]] const Transform& transform = {}) {
  if constexpr (is_given<Transform>) {
    auto in = launch::in_scan_order<Mode::reverse>(first, size);
    auto f = launch::device_callable(transform);
    return device::transformed_view<value_t<In>, typename Mode::value_type, decltype(in), decltype(f)>{in, f};
  } else {
    return launch::in_scan_order<Mode::reverse>(launch::for_reading(first), size);
  }
}

template <class Mode, class F>
auto lower_function(const F& f) {
  if constexpr (Mode::reverse) {
    return device::flipped<decltype(launch::device_callable(f))>{launch::device_callable(f)};
  } else {
    return launch::device_callable(f);
  }
}

MYSCAN_END_HOST_LAYER
