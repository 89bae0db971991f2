// Stepping that works for every kind of iterator.
#pragma once

#include <myscan/detail/iterators/description.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

// Judged by syntax: upstream ignores category tags on the GPU, so working iterators state all sorts.
template <class It>
struct cannot_jump : cstd::bool_constant<is_valid<category_t, It> && !is_valid<jump_t, It>> {};

template <class It>
inline constexpr bool is_random_access = !holds_within<cannot_jump, It>::value;

template <class It>
using jump_in_kind_t = cstd::enable_if_t<cstd::is_convertible_v<jump_t<It>, It>>;

/// `it + count`; steps where the iterator cannot jump, and then `count` must not be negative.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE It advanced(It it, index_t count) {
  if constexpr (!is_random_access<It>) {
    for (; count > 0; --count) ++it;
    return it;
  } else if constexpr (is_valid<jump_in_kind_t, It>) {
    return it + count;
  } else {
    it += count;  // the `+` that a class inherits from another iterator returns that one
    return it;
  }
}

MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE index_t length_of(It first, It last) {
  if constexpr (is_random_access<It>) {
    return detail::larger<index_t>(0, static_cast<index_t>(last - first));
  } else {
    index_t length = 0;
    for (; first != last; ++first) ++length;
    return length;
  }
}

/// Reads nothing, so it suits an input that can be passed only once.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE bool is_empty_range(const It& first, const It& last) {
  if constexpr (is_random_access<It>) {
    return detail::length_of(first, last) == 0;
  } else {
    return first == last;
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
