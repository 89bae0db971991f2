// The type in which myscan::scan accumulates.
#pragma once

#include <myscan/detail/base/numbers.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class T>
using widened_t = std::conditional_t<is_half_precision<T>, float, T>;

template <class A, class B>
using common_number_t = std::common_type_t<widened_t<A>, widened_t<B>>;

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <class Op>
inline constexpr bool is_addition = is_one_of<Op, ::cuda::std::plus<>, std::plus<>, thrust::plus<>>;

/// Whether `Wide` is a larger number of the same kind, with all the values of `Narrow`.
template <class Narrow, class Wide>
constexpr bool extends() {
  if constexpr (is_number<Narrow> && is_number<Wide>) {
    return sizeof(Wide) > sizeof(Narrow) && ::cuda::std::is_integral_v<Narrow> == ::cuda::std::is_integral_v<Wide> &&
           (::cuda::std::is_signed_v<Wide> || !::cuda::std::is_signed_v<Narrow>);
  }
  return false;
}

template <class Value, class Init>
MYSCAN_HOST_DEVICE constexpr auto with_init() {
  if constexpr (std::is_void_v<Init> || std::is_same_v<Value, Init>) {
    return type_is<Value>{};
  } else if constexpr (is_number<Value> && is_number<Init>) {
    return type_is<common_number_t<Value, Init>>{};
  } else if constexpr (is_number<Init> && std::is_convertible_v<Init, Value>) {
    return type_is<Value>{};  // a literal 0 for complex numbers, say
  } else {
    return type_is<Init>{};
  }
}

template <class Narrow, class Wide>
inline constexpr bool is_extension = extends<Narrow, Wide>();

/// `Init` and `Output` are void where there is none. A sum of numbers takes the common type of all three. Any other
/// operator might change its meaning with the kind of number, so the output only widens it within its kind.
template <class Op, class Value, class Init, class Output>
MYSCAN_HOST_DEVICE constexpr auto accumulator_for() {
  using base = typename decltype(with_init<Value, Init>())::type;
  if constexpr (is_addition<Op> && is_number<base>) {
    return type_is<common_number_t<base, std::conditional_t<is_number<Output>, Output, base>>>{};
  } else {
    return type_is<std::conditional_t<is_extension<base, Output>, Output, base>>{};
  }
}

template <class It>
using container_value_t = typename It::container_type::value_type;

/// The type that an output iterator stores, or void if it does not say.
template <class It>
MYSCAN_HOST_DEVICE constexpr auto stored_type() {
  if constexpr (is_valid<container_value_t, It>) {
    return type_is<container_value_t<It>>{};  // an inserter
  } else {
    return type_is<value_t<It>>{};
  }
}

template <class Init>
struct init_type : type_is<typename Init::value_type> {};
template <>
struct init_type<none> : type_is<void> {};

template <class In, class Out, class Options>
struct scan_accumulator {
  using stored = typename decltype(stored_type<Out>())::type;
  // Where the results are discarded, the total is the output.
  using output = std::conditional_t<is_number<stored>, stored, value_t<typename Options::totals>>;
  using type = typename decltype(accumulator_for<typename Options::op, value_t<In>,
                                                 typename init_type<typename Options::init>::type, output>())::type;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
