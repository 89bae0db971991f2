// The type in which myscan::scan accumulates.
#pragma once

#include <myscan/detail/backend/functions.hpp>
#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

template <class A, class B>
using common_number_t = std::common_type_t<widened_t<A>, widened_t<B>>;

template <class Op>
using addition_t = cstd::enable_if_t<cstd::is_same_v<launch::equivalent_t<Op>, cstd::plus<>>>;

template <class Op>
inline constexpr bool is_addition = is_valid<addition_t, Op>;

/// Whether a scan with `Op` may accumulate a `T` in another type. An operator may be written for a class alone.
template <class Op, class T>
constexpr bool may_convert() {
  if constexpr (is_built_in_number<T> || !is_narrow_float<T>) {
    return is_built_in_number<T>;
  } else {
    return backend::can_ask<Op> ? !backend::rejects<Op, float&, float&>() : cstd::is_convertible_v<float, T>;
  }
}

template <class Op, class T>
inline constexpr bool is_number_for = api::may_convert<Op, T>();

/// Whether `Wide` is a larger number of the same kind, with all the values of `Narrow`.
template <class Op, class Narrow, class Wide>
MYSCAN_HOST_DEVICE constexpr bool extends() {
  if constexpr (is_number_for<Op, Narrow> && is_built_in_number<Wide>) {
    return sizeof(Wide) > sizeof(Narrow) && cstd::is_integral_v<Narrow> == cstd::is_integral_v<Wide> &&
           (cstd::is_signed_v<Wide> || !cstd::is_signed_v<Narrow>);
  } else {
    return false;
  }
}

template <class Op, class Value, class Init>
MYSCAN_HOST_DEVICE constexpr auto with_init() {
  if constexpr (cstd::is_void_v<Init> || cstd::is_same_v<Value, Init>) {
    return type_is<Value>{};
  } else if constexpr (is_number_for<Op, Value> && is_number_for<Op, Init>) {
    return type_is<common_number_t<Value, Init>>{};
  } else if constexpr (is_built_in_number<Init> && cstd::is_convertible_v<Init, Value>) {
    return type_is<Value>{};  // a literal 0 for complex numbers, say
  } else {
    return type_is<Init>{};
  }
}

/// `Init` and `Output` are void where there is none. A sum of numbers takes the common type of all three. Any other
/// operator might change its meaning with the kind of number, so the output only widens it within its kind.
template <class Op, class Value, class Init, class Output>
MYSCAN_HOST_DEVICE constexpr auto accumulator_for() {
  using base = typename decltype(api::with_init<Op, Value, Init>())::type;
  if constexpr (is_addition<Op> && is_number<base>) {
    return type_is<common_number_t<base, cstd::conditional_t<is_number<Output>, Output, base>>>{};
  } else {
    return type_is<cstd::conditional_t<api::extends<Op, base, Output>(), Output, base>>{};
  }
}

template <class It, class = value_t<It>, class = void>
struct stored_by : type_is<value_t<It>> {};
template <class Inserter>
struct stored_by<Inserter, void, cstd::void_t<typename Inserter::container_type::value_type>>
    : type_is<typename Inserter::container_type::value_type> {};

/// The type that an output iterator stores, or void if it does not say.
template <class It>
using stored_t = typename stored_by<It>::type;

/// Where the results are discarded, the total is the output.
template <class Out, class Totals>
using output_t = cstd::conditional_t<is_number<stored_t<Out>>, stored_t<Out>, value_t<Totals>>;

template <class Init>
struct init_type : type_is<typename Init::value_type> {};
template <>
struct init_type<none> : type_is<void> {};

/// `Named` is a `type_is` with the type that `myscan::accumulate_as` gave, or `none`.
template <class In, class Out, class Op, class Init, class Totals, class Named = none>
struct scan_accumulator {
  using type = typename decltype(api::accumulator_for<Op, value_t<In>, typename init_type<Init>::type,
                                                      output_t<Out, Totals>>())::type;
};

template <class From, class To>
inline constexpr bool converts =
    cstd::is_void_v<From> || cstd::is_constructible_v<To, cstd::add_lvalue_reference_t<From>> ||
    (is_number<From> && is_number<To>);

template <class In, class Out, class Op, class Init, class Totals, class T>
struct scan_accumulator<In, Out, Op, Init, Totals, type_is<T>> {
  static constexpr bool fits = cstd::is_object_v<T> && cstd::is_same_v<T, cstd::decay_t<T>> &&
                               converts<value_t<In>, T> && converts<typename init_type<Init>::type, T>;
  static_assert(
      fits,
      "myscan::accumulate_as takes a type, without const or a reference, that the items and the init convert to.");
  using type = typename cstd::conditional_t<fits, type_is<T>, scan_accumulator<In, Out, Op, Init, Totals>>::type;
};

MYSCAN_END_HOST_LAYER
