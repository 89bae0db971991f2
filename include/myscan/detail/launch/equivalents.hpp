// The function objects of `std` and of Thrust that have an equivalent which kernels can call.
#pragma once

#include <thrust/functional.h>

#include <functional>

#include <myscan/detail/model/functions.hpp>
#include <myscan/detail/model/selection.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// `type` runs on both sides and does what `F` does. Absent for the user's own functions.
template <class F>
struct equivalent : cstd::enable_if<is_standard_function<F> || is_instance_of<thrust::square, F>, F> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates
#define MYSCAN_EQUIVALENT(from, to) \
  template <class T>                \
  struct equivalent<from<T>> : type_is<to<T>> {};
// NOLINTEND(bugprone-macro-parentheses)

#define MYSCAN_FROM_STD(name) MYSCAN_EQUIVALENT(std::name, cstd::name)
MYSCAN_FOR_EACH_STANDARD_FUNCTION(MYSCAN_FROM_STD)
MYSCAN_FROM_STD(bit_not)
#undef MYSCAN_FROM_STD

// Thrust's function objects are classes of their own before CCCL 3.0, and aliases from then on.
#if THRUST_VERSION < 300000
#  define MYSCAN_FROM_THRUST(name) MYSCAN_EQUIVALENT(thrust::name, cstd::name)
MYSCAN_FOR_EACH_STANDARD_FUNCTION(MYSCAN_FROM_THRUST)
#  undef MYSCAN_FROM_THRUST
MYSCAN_EQUIVALENT(thrust::minimum, ::cuda::minimum)
MYSCAN_EQUIVALENT(thrust::maximum, ::cuda::maximum)
#endif
#undef MYSCAN_EQUIVALENT

template <class F>
using equivalent_t = typename equivalent<F>::type;

/// No trait tells a `__device__` function object from one that the host can call, so only these are known to be both.
template <class F>
inline constexpr bool runs_on_both_sides = is_valid<equivalent_t, F> || is_instance_of<equals, F>;

/// `f`, or its equivalent if it has one.
template <class F>
auto device_callable([[maybe_unused]] const F& f) {
  if constexpr (is_valid<equivalent_t, F>) {
    return equivalent_t<F>{};
  } else {
    return f;
  }
}

MYSCAN_END_HOST_LAYER
