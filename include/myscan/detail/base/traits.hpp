// General questions about types.
#pragma once

#include <cuda/std/type_traits>
#include <cuda/std/utility>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct type_is {
  using type = T;
};

/// Stands for a member or an argument that was not given.
struct none {};

template <class T>
inline constexpr bool is_given = !cstd::is_same_v<T, none>;

template <class T, class... Choices>
inline constexpr bool is_one_of = (cstd::is_same_v<T, Choices> || ...);

/// Fails a `static_assert` only where its branch is instantiated.
template <class...>
inline constexpr bool refused = false;

template <template <class...> class Template, class T>
inline constexpr bool is_instance_of = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance_of<Template, Template<Args...>> = true;

template <class Void, template <class...> class Expression, class... Args>
inline constexpr bool is_valid_impl = false;
template <template <class...> class Expression, class... Args>
inline constexpr bool is_valid_impl<cstd::void_t<Expression<Args...>>, Expression, Args...> = true;

/// Whether the alias `Expression<Args...>` is well formed.
template <template <class...> class Expression, class... Args>
inline constexpr bool is_valid = is_valid_impl<void, Expression, Args...>;

template <class F, class... Args>
using call_t = decltype(cstd::declval<F&>()(cstd::declval<Args>()...));

}  // namespace detail
MYSCAN_END_NAMESPACE
