// What an iterator's type says about it, and stepping that works for every kind.
#pragma once

#include <thrust/iterator/iterator_traits.h>
#include <cuda/std/iterator>

#include <iterator>
#include <type_traits>
#include <utility>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <template <class...> class Template, class T>
inline constexpr bool is_instance_of = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance_of<Template, Template<Args...>> = true;

template <class Void, template <class...> class Expression, class... Args>
inline constexpr bool is_valid_impl = false;
template <template <class...> class Expression, class... Args>
inline constexpr bool is_valid_impl<std::void_t<Expression<Args...>>, Expression, Args...> = true;

/// Whether the alias `Expression<Args...>` is well formed.
template <template <class...> class Expression, class... Args>
inline constexpr bool is_valid = is_valid_impl<void, Expression, Args...>;

template <class T>
struct type_is {
  using type = T;
};

template <class It>
using standard_value_t = typename std::iterator_traits<It>::value_type;
template <class It>
using cuda_value_t = typename ::cuda::std::iterator_traits<It>::value_type;

template <class It>
MYSCAN_HOST_DEVICE constexpr auto value_type_of() {
  if constexpr (is_valid<standard_value_t, It>) {
    return type_is<std::remove_cv_t<standard_value_t<It>>>{};
  } else if constexpr (is_valid<cuda_value_t, It>) {
    return type_is<std::remove_cv_t<cuda_value_t<It>>>{};
  } else {
    return type_is<void>{};
  }
}

/// The value type, or void for an output iterator that states none.
template <class It>
using value_t = typename decltype(value_type_of<It>())::type;

template <class It>
using category_t = typename It::iterator_category;
template <class It>
using jump_t = decltype(std::declval<It&>() + 1);

/// Whether `Test` holds for `T` or, at any depth, for one of its type arguments. This sees through adaptors.
template <template <class> class Test, class T>
inline constexpr bool holds_within = Test<T>::value;
template <template <class> class Test, template <class...> class Template, class... Args>
inline constexpr bool holds_within<Test, Template<Args...>> =
    Test<Template<Args...>>::value || (holds_within<Test, Args> || ...);

// Judged by syntax: upstream ignores category tags on the GPU, so working iterators state all sorts.
template <class It>
struct cannot_jump : std::bool_constant<is_valid<category_t, It> && !is_valid<jump_t, It>> {};

template <class It>
inline constexpr bool is_random_access = !holds_within<cannot_jump, It>;

/// `it + count`; steps where the iterator cannot jump, and then `count` must not be negative.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE It advanced(It it, index_t count) {
  if constexpr (is_random_access<It>) {
    return it + count;
  } else {
    for (; count > 0; --count) ++it;
    return it;
  }
}

MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE index_t length_of(It first, It last) {
  if constexpr (is_random_access<It>) {
    return larger<index_t>(0, static_cast<index_t>(last - first));
  } else {
    index_t length = 0;
    for (; first != last; ++first) ++length;
    return length;
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
