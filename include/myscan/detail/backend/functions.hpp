// What the host may ask about the user's functions. It sees a `__device__` lambda as a stand-in that takes anything,
// and a `__device__` function with a deduced result as returning void.
#pragma once

#include <string_view>

#include <myscan/detail/launch/equivalents.hpp>

MYSCAN_BEGIN_HOST_LAYER(backend)

template <class F>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(F);
#else
    false;
#endif

/// Whether `T` is a `__device__` lambda, or has one among its template arguments at any depth.
template <class T>
inline constexpr bool has_device_lambda = is_device_lambda<T>;
template <template <class...> class Template, class... Args>
inline constexpr bool has_device_lambda<Template<Args...>> =
    is_device_lambda<Template<Args...>> || (has_device_lambda<Args> || ...);

/// Whether `T` is a lambda with no annotation, which nvcc keeps out of kernels. Only its name tells a lambda from a
/// class, and nvcc, GCC and Clang each spell that their own way.
template <class T>
constexpr bool is_plain_lambda() {
#ifdef __NVCC__
  if (__nv_is_extended_device_lambda_closure_type(T) || __nv_is_extended_host_device_lambda_closure_type(T))
    return false;
  constexpr std::string_view name = __PRETTY_FUNCTION__;
  constexpr auto npos = std::string_view::npos;
  return name.find("= lambda [") != npos || name.find("= (lambda at") != npos ||
         (name.find("<lambda(") != npos && name.rfind(")>]") != npos);
#else
  return false;
#endif
}

template <class T>
inline constexpr bool has_plain_lambda = cstd::is_class_v<T> && backend::is_plain_lambda<T>();
template <template <class...> class Template, class... Args>
inline constexpr bool has_plain_lambda<Template<Args...>> = (has_plain_lambda<Args> || ...);

/// Whether the host can find out which arguments `F` takes. A template is not asked unless it is a standard function,
/// since that could compile its body for the host.
template <class F>
inline constexpr bool can_ask =
    is_given<F> && !has_device_lambda<F> &&
    (launch::is_host_device<F> || !cstd::is_class_v<F> || is_valid<launch::call_operator_t, F>);

/// Whether `F` is sure not to take these arguments.
template <class F, class... Args>
constexpr bool rejects() {
  if constexpr (can_ask<F>) {
    return !is_valid<call_t, F, Args...>;
  } else {
    return false;
  }
}

/// The decayed result of a call, or else `Fallback`, so that a later check can name the mistake. Not available for a
/// `__device__` lambda that does not state its return type.
template <class Fallback, class F, class... Args>
using result_or_t = cstd::decay_t<typename cstd::conditional_t<backend::rejects<F, Args...>(), type_is<Fallback>,
                                                               cstd::invoke_result<F&, Args...>>::type>;

template <class Op, class Left, class Right>
using op_result_t = result_or_t<Left, Op, Left&, Right&>;

template <class F, class Item>
using transform_result_t =
    result_or_t<Item, F, cstd::conditional_t<backend::rejects<F, const Item&>(), Item&, const Item&>>;

MYSCAN_END_HOST_LAYER
