// The standard function objects: the only functions known to run on both the host and the device.
#pragma once

#include <cuda/functional>
#include <cuda/std/functional>

#include <myscan/detail/base/numbers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Makes head flags a kind of key: an item continues a segment unless its own flag is set.
struct flag_is_clear {
  template <class Flag>
  MYSCAN_HOST_DEVICE constexpr bool operator()(const Flag& /*previous*/, const Flag& current) const {
    return !static_cast<bool>(detail::castable<bool>(current));
  }
};

/// Sticks at the largest value, so that an overflow anywhere shows in the total.
struct saturating_plus {
  template <class T>
  MYSCAN_HOST_DEVICE constexpr T operator()(T a, T b) const {
    const T sum = a + b;
    return sum < a ? ~T{0} : sum;
  }
};

/// Applies `X` to the names of the function objects that `std`, libcu++ and Thrust all have.
#define MYSCAN_FOR_EACH_STANDARD_FUNCTION(X) \
  X(plus)                                    \
  X(multiplies)                              \
  X(negate)                                  \
  X(bit_and)                                 \
  X(bit_or)                                  \
  X(bit_xor)                                 \
  X(logical_and)                             \
  X(logical_or)                              \
  X(logical_not)                             \
  X(equal_to)                                \
  X(not_equal_to)                            \
  X(less)                                    \
  X(less_equal)                              \
  X(greater)                                 \
  X(greater_equal)

/// Whether `F` is one of libcu++'s function objects, or of ours.
template <class F>
inline constexpr bool is_standard_function =
    is_one_of<F, none, cstd::identity, flag_is_clear, saturating_plus> || is_instance_of<cstd::bit_not, F> ||
    is_instance_of<::cuda::minimum, F> || is_instance_of<::cuda::maximum, F>;

#define MYSCAN_IS_STANDARD(name) \
  template <class T>             \
  inline constexpr bool is_standard_function<cstd::name<T>> = true;
MYSCAN_FOR_EACH_STANDARD_FUNCTION(MYSCAN_IS_STANDARD)
#undef MYSCAN_IS_STANDARD

/// Whether a scan takes the nested order, which keeps its results monotonic. See device/primitives/nesting.hpp.
template <class Op, class Acc>
inline constexpr bool nests =
    (is_instance_of<cstd::plus, Op> || is_instance_of<cstd::multiplies, Op>) && is_floating<Acc>;

}  // namespace detail
MYSCAN_END_NAMESPACE
