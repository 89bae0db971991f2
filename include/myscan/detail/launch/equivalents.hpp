// The function objects of `std` and of Thrust that have an equivalent which kernels can call.
#pragma once

#include <thrust/functional.h>

#include <functional>

#include <myscan/detail/base/functions.hpp>
#include <myscan/detail/model/selection.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// `type` does what `F` does, on the host and on the device. It is absent for the user's own functions, and so for a
/// program's specialisations of the standard ones.
template <class F>
struct equivalent : cstd::enable_if<is_standard_function<F> || is_instance_of<thrust::square, F>, F> {};

template <class F>
using call_operator_t = decltype(&F::operator());

// C++ does not say whether a class comes from its primary template. Those of `std` have a base that C++17 no longer
// offers to programs, and a call operator of one form, which applies an operator that `T` must have.

_CCCL_SUPPRESS_DEPRECATED_PUSH
template <class Generic, class F, class Result, class T, class = typename F::binary_function>
call_t<Generic, const T&, const T&> call_like_std(Result (F::*)(const T&, const T&) const);
template <class Generic, class F, class Result, class T, class = typename F::unary_function>
call_t<Generic, const T&> call_like_std(Result (F::*)(const T&) const);
_CCCL_SUPPRESS_DEPRECATED_POP

template <class F, class Twin, class Generic>
using std_primary_t = decltype(launch::call_like_std<Generic, F>(call_operator_t<F>{}));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates
#define MYSCAN_EQUIVALENT(from, to, primary_t) \
  template <class T>                           \
  struct equivalent<from<T>>                   \
      : cstd::enable_if<cstd::is_void_v<T> || is_valid<primary_t, from<T>, to<T>, to<void>>, to<T>> {};
// NOLINTEND(bugprone-macro-parentheses)

#define MYSCAN_FROM_STD(name) MYSCAN_EQUIVALENT(std::name, cstd::name, std_primary_t)
MYSCAN_FOR_EACH_STANDARD_FUNCTION(MYSCAN_FROM_STD)
MYSCAN_FROM_STD(bit_not)
#undef MYSCAN_FROM_STD

// Thrust's function objects are derived from libcu++'s before CCCL 3.0, and are the same from then on.
#if THRUST_VERSION < 300000
template <class F, class Twin, class Generic>
using thrust_primary_t = cstd::enable_if_t<cstd::is_same_v<call_operator_t<F>, call_operator_t<Twin>>>;

#  define MYSCAN_FROM_THRUST(name) MYSCAN_EQUIVALENT(thrust::name, cstd::name, thrust_primary_t)
MYSCAN_FOR_EACH_STANDARD_FUNCTION(MYSCAN_FROM_THRUST)
#  undef MYSCAN_FROM_THRUST
MYSCAN_EQUIVALENT(thrust::minimum, ::cuda::minimum, thrust_primary_t)
MYSCAN_EQUIVALENT(thrust::maximum, ::cuda::maximum, thrust_primary_t)
#endif
#undef MYSCAN_EQUIVALENT

template <class F>
using equivalent_t = typename equivalent<F>::type;

/// No trait tells a `__device__` function object from one that the host can call, so only these are known to be both.
template <class F>
inline constexpr bool is_host_device = is_valid<equivalent_t, F> || is_instance_of<equals, F>;

/// `f`, or its equivalent if it has one.
MYSCAN_ANY_SPACE
template <class F>
MYSCAN_HOST_DEVICE auto device_callable([[maybe_unused]] const F& f) {
  if constexpr (is_valid<equivalent_t, F>) {
    return equivalent_t<F>{};
  } else {
    return f;
  }
}

MYSCAN_END_HOST_LAYER
