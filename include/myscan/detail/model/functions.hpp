// The standard function objects: the only operators known to run on both the host and the device.
#pragma once

#include <thrust/functional.h>
#include <cuda/functional>
#include <cuda/std/functional>

#include <functional>

#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Makes head flags a kind of key: an item continues a segment unless its own flag is set.
struct flag_is_clear {
  template <class Flag>
  MYSCAN_HOST_DEVICE constexpr bool operator()(const Flag& /*previous*/, const Flag& current) const {
    return !static_cast<bool>(current);
  }
};

/// For a standard function object, `type` is its equivalent that kernels can call.
template <class F>
struct standard_function {};

template <>
struct standard_function<none> : type_is<none> {};
template <>
struct standard_function<flag_is_clear> : type_is<flag_is_clear> {};
template <>
struct standard_function<::cuda::std::identity> : type_is<::cuda::std::identity> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name templates
#define MYSCAN_SAME_FUNCTION(from, to) \
  template <class T>                   \
  struct standard_function<from<T>> : type_is<to<T>> {};
// NOLINTEND(bugprone-macro-parentheses)

// Thrust's function objects are classes of their own before CCCL 3.0, and aliases from then on.
#if THRUST_VERSION < 300000
#  define MYSCAN_THRUST_FUNCTION(name) MYSCAN_SAME_FUNCTION(thrust::name, thrust::name)
#else
#  define MYSCAN_THRUST_FUNCTION(name)
#endif

#define MYSCAN_STANDARD_FUNCTION(name)                       \
  MYSCAN_SAME_FUNCTION(std::name, ::cuda::std::name)         \
  MYSCAN_SAME_FUNCTION(::cuda::std::name, ::cuda::std::name) \
  MYSCAN_THRUST_FUNCTION(name)

MYSCAN_STANDARD_FUNCTION(plus)
MYSCAN_STANDARD_FUNCTION(multiplies)
MYSCAN_STANDARD_FUNCTION(negate)
MYSCAN_STANDARD_FUNCTION(bit_and)
MYSCAN_STANDARD_FUNCTION(bit_or)
MYSCAN_STANDARD_FUNCTION(bit_xor)
MYSCAN_STANDARD_FUNCTION(logical_and)
MYSCAN_STANDARD_FUNCTION(logical_or)
MYSCAN_STANDARD_FUNCTION(logical_not)
MYSCAN_STANDARD_FUNCTION(equal_to)
MYSCAN_STANDARD_FUNCTION(not_equal_to)
MYSCAN_STANDARD_FUNCTION(less)
MYSCAN_STANDARD_FUNCTION(less_equal)
MYSCAN_STANDARD_FUNCTION(greater)
MYSCAN_STANDARD_FUNCTION(greater_equal)
MYSCAN_SAME_FUNCTION(std::bit_not, ::cuda::std::bit_not)
MYSCAN_SAME_FUNCTION(::cuda::std::bit_not, ::cuda::std::bit_not)
MYSCAN_SAME_FUNCTION(::cuda::minimum, ::cuda::minimum)
MYSCAN_SAME_FUNCTION(::cuda::maximum, ::cuda::maximum)
MYSCAN_SAME_FUNCTION(thrust::square, thrust::square)
MYSCAN_THRUST_FUNCTION(minimum)
MYSCAN_THRUST_FUNCTION(maximum)

#undef MYSCAN_STANDARD_FUNCTION
#undef MYSCAN_THRUST_FUNCTION
#undef MYSCAN_SAME_FUNCTION

template <class F>
using standard_function_t = typename standard_function<F>::type;

template <class F>
inline constexpr bool is_standard_function = is_valid<standard_function_t, F>;

/// `f`, or its libcu++ equivalent if it comes from `std`.
template <class F>
auto device_callable(const F& f) {
  if constexpr (is_standard_function<F>) {
    return standard_function_t<F>{};
  } else {
    return f;
  }
}

/// The decayed result of a call. Not available for a `__device__` lambda that does not state its return type.
template <class F, class... Args>
using result_t = std::decay_t<::cuda::std::invoke_result_t<F&, Args...>>;

template <class F>
struct is_device_lambda
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    : std::bool_constant<__nv_is_extended_device_lambda_closure_type(F)> {
#else
    : std::false_type {
#endif
};

}  // namespace detail
MYSCAN_END_NAMESPACE
