// The type in which myscan::scan accumulates.
#pragma once

#include <myscan/detail/launch/equivalents.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_HOST_LAYER(front)

template <class T>
using widened_t = cstd::conditional_t<is_half_precision<T>, float, T>;

template <class A, class B>
using common_number_t = std::common_type_t<widened_t<A>, widened_t<B>>;

template <class Op>
using addition_t = cstd::enable_if_t<cstd::is_same_v<launch::equivalent_t<Op>, cstd::plus<>>>;

template <class Op>
inline constexpr bool is_addition = is_valid<addition_t, Op>;

/// Whether `Wide` is a larger number of the same kind, with all the values of `Narrow`.
template <class Narrow, class Wide>
constexpr bool extends() {
  if constexpr (is_number<Narrow> && is_number<Wide>) {
    return sizeof(Wide) > sizeof(Narrow) && cstd::is_integral_v<Narrow> == cstd::is_integral_v<Wide> &&
           (cstd::is_signed_v<Wide> || !cstd::is_signed_v<Narrow>);
  }
  return false;
}

template <class Value, class Init>
MYSCAN_HOST_DEVICE constexpr auto with_init() {
  if constexpr (cstd::is_void_v<Init> || cstd::is_same_v<Value, Init>) {
    return type_is<Value>{};
  } else if constexpr (is_number<Value> && is_number<Init>) {
    return type_is<common_number_t<Value, Init>>{};
  } else if constexpr (is_number<Init> && cstd::is_convertible_v<Init, Value>) {
    return type_is<Value>{};  // a literal 0 for complex numbers, say
  } else {
    return type_is<Init>{};
  }
}

template <class Narrow, class Wide>
inline constexpr bool is_extension = front::extends<Narrow, Wide>();

/// `Init` and `Output` are void where there is none. A sum of numbers takes the common type of all three. Any other
/// operator might change its meaning with the kind of number, so the output only widens it within its kind.
template <class Op, class Value, class Init, class Output>
MYSCAN_HOST_DEVICE constexpr auto accumulator_for() {
  using base = typename decltype(front::with_init<Value, Init>())::type;
  if constexpr (is_addition<Op> && is_number<base>) {
    return type_is<common_number_t<base, cstd::conditional_t<is_number<Output>, Output, base>>>{};
  } else {
    return type_is<cstd::conditional_t<is_extension<base, Output>, Output, base>>{};
  }
}

template <class It, class = void>
struct stored_by : type_is<value_t<It>> {};
template <class Inserter>
struct stored_by<Inserter, cstd::void_t<typename Inserter::container_type::value_type>>
    : type_is<typename Inserter::container_type::value_type> {};

/// The type that an output iterator stores, or void if it does not say.
template <class It>
using stored_t = typename stored_by<It>::type;

template <class Init>
struct init_type : type_is<typename Init::value_type> {};
template <>
struct init_type<none> : type_is<void> {};

template <class In, class Out, class Op, class Init, class Totals>
struct scan_accumulator {
  // Where the results are discarded, the total is the output.
  using output = cstd::conditional_t<is_number<stored_t<Out>>, stored_t<Out>, value_t<Totals>>;
  using type =
      typename decltype(front::accumulator_for<Op, value_t<In>, typename init_type<Init>::type, output>())::type;
};

MYSCAN_END_HOST_LAYER
