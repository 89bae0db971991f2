// What a scan with no init starts from.
#pragma once

#include <cuda/std/limits>

#include <myscan/detail/base/functions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// The type in which a standard function object compares numbers, as far as accumulators can fill its range.
template <class Op, class Acc>
struct compared_as : type_is<Acc> {};
template <template <class> class Function, class T, class Acc>
struct compared_as<Function<T>, Acc> {
  using operand = cstd::conditional_t<cstd::is_integral_v<T>, T, Acc>;
  using type = cstd::conditional_t<is_floating<Acc> || sizeof(operand) <= sizeof(Acc), operand, Acc>;
};

/// The largest value of a number, or the lowest.
template <class T>
MYSCAN_HOST_DEVICE auto extreme(bool largest) {
  if constexpr (is_floating<T>) {
    return (largest ? 1.0F : -1.0F) * cstd::numeric_limits<float>::infinity();
  } else {
    return largest ? (cstd::numeric_limits<T>::max)() : cstd::numeric_limits<T>::lowest();
  }
}

/// The identity of a standard operator on numbers, and else a value-initialised accumulator.
MYSCAN_ANY_SPACE
template <class Op, class Acc>
MYSCAN_HOST_DEVICE Acc default_start() {
  constexpr bool multiplies = is_instance_of<cstd::multiplies, Op>;
  constexpr bool minimum = is_instance_of<::cuda::minimum, Op>;
  if constexpr (is_complex<Acc> && multiplies) {
    return Acc(typename Acc::value_type{1});
  } else if constexpr (is_number<Acc> && (multiplies || is_instance_of<cstd::logical_and, Op>)) {
    return detail::convert_number<Acc>(1.0F);
  } else if constexpr (cstd::is_integral_v<Acc> && is_instance_of<cstd::bit_and, Op>) {
    return static_cast<Acc>(-1);
  } else if constexpr (is_number<Acc> && (minimum || is_instance_of<::cuda::maximum, Op>)) {
    return detail::convert_number<Acc>(detail::extreme<typename compared_as<Op, Acc>::type>(minimum));
  } else {
    return Acc{};
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
