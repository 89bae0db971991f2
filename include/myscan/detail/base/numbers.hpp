// Which types are numbers, and conversions that work where macros have removed those of the 16-bit floats, as
// PyTorch's builds do. The half-precision headers are left to the user.
#pragma once

#include <myscan/detail/base/traits.hpp>

struct __half;
struct __nv_bfloat16;

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class T>
inline constexpr bool is_half_precision = is_one_of<T, __half, __nv_bfloat16>;

/// Whether `T` takes a float without narrowing it, and has a conversion to `Wide` itself. A class that wraps an
/// integer does neither.
template <class T, class Wide>
using float_conversions_t = decltype(void(T{cstd::declval<float>()}), cstd::declval<T&>().operator Wide());

template <class T>
using small_class_t = cstd::enable_if_t<sizeof(cstd::enable_if_t<cstd::is_class_v<T>, T>) < sizeof(float)>;

template <class T>
MYSCAN_HOST_DEVICE constexpr bool acts_as_narrow_float() {
  if constexpr (is_half_precision<T>) {
    return true;  // even where macros have removed the conversions
  } else if constexpr (is_valid<small_class_t, T>) {
    return (is_valid<float_conversions_t, T, float> || is_valid<float_conversions_t, T, double>) &&
           cstd::is_constructible_v<T, float> && cstd::is_constructible_v<float, T> &&
           cstd::is_trivially_destructible_v<T>;
  } else {
    return false;
  }
}

/// A float of 8 or 16 bits: CUDA's, or a framework's own.
template <class T>
inline constexpr bool is_narrow_float = detail::acts_as_narrow_float<T>();

template <class T>
inline constexpr bool is_floating = cstd::is_floating_point_v<T> || is_narrow_float<T>;

/// The numbers that bring no code of the user's.
template <class T>
inline constexpr bool is_built_in_number =
    !cstd::is_volatile_v<T> && (cstd::is_arithmetic_v<T> || is_half_precision<T>);

template <class T>
inline constexpr bool is_number = is_built_in_number<T> || is_narrow_float<T>;

template <class T>
using widened_t = cstd::conditional_t<is_narrow_float<T>, float, T>;

template <class T, class Component = typename T::value_type>
using complex_component_t =
    cstd::enable_if_t<cstd::is_floating_point_v<Component> && sizeof(T) == 2 * sizeof(Component),
                      decltype(cstd::declval<const T&>().imag(), Component{})>;

/// That of `std`, libcu++, Thrust or a framework: a real part, and then an imaginary one.
template <class T>
inline constexpr bool is_complex = is_valid<complex_component_t, T>;

/// A `Wide` whose type names `Narrow`, so that a call with it finds the functions which are declared beside `Narrow`.
template <class Narrow, class Wide>
struct argument_for {
  Wide value;
  MYSCAN_HOST_DEVICE operator Wide() const { return value; }  // NOLINT(google-explicit-constructor)
};

template <class To, class From>
MYSCAN_HOST_DEVICE To convert_number(From from) {
  if constexpr (cstd::is_constructible_v<To, From>) {
    return static_cast<To>(from);
  } else if constexpr (cstd::is_same_v<From, __half>) {
    return detail::convert_number<To>(__half2float(from));
  } else if constexpr (cstd::is_same_v<From, __nv_bfloat16>) {
    return detail::convert_number<To>(__bfloat162float(from));
  } else if constexpr (is_narrow_float<From> || !is_half_precision<To>) {
    return detail::convert_number<To>(static_cast<float>(from));
  } else if constexpr (cstd::is_same_v<From, float> && cstd::is_same_v<To, __half>) {
    return __float2half(argument_for<To, float>{from});
  } else if constexpr (cstd::is_same_v<From, float>) {
    return __float2bfloat16(argument_for<To, float>{from});
  } else if constexpr (cstd::is_same_v<To, __half>) {
    return __double2half(argument_for<To, double>{static_cast<double>(from)});
  } else {
    return __double2bfloat16(argument_for<To, double>{static_cast<double>(from)});
  }
}

/// Converts to whichever number a proxy takes.
template <class From>
struct any_number {
  From value;

  template <class To, cstd::enable_if_t<is_number<To>, int> = 0>
  MYSCAN_HOST_DEVICE operator To() const {  // NOLINT(google-explicit-constructor)
    return detail::convert_number<To>(value);
  }
};

/// Whether a `T` holds more than outputs get of it, which is its `result()`.
template <class T>
inline constexpr bool wraps_result = false;

// These two convert only where the language cannot, so that the compiler checks the user's own conversion or assignment
// for the caller's execution space.

/// What to give to `static_cast<To>` for `from`.
template <class To, class From>
MYSCAN_HOST_DEVICE constexpr decltype(auto) castable(From&& from) {
  if constexpr (cstd::conjunction_v<cstd::bool_constant<is_number<To> && is_number<cstd::remove_cvref_t<From>>>,
                                    cstd::negation<cstd::is_constructible<To, From>>>) {
    return detail::convert_number<To>(from);
  } else {
    return static_cast<From&&>(from);
  }
}

/// What to assign to a `Reference` for `from`.
MYSCAN_ANY_SPACE
template <class Reference, class From>
MYSCAN_HOST_DEVICE constexpr decltype(auto) assignable(From& from) {
  using number = cstd::remove_const_t<From>;
  using target = cstd::remove_cvref_t<Reference>;
  if constexpr (wraps_result<number>) {
    auto result = from.result();
    return cstd::decay_t<decltype(detail::assignable<Reference>(result))>(detail::assignable<Reference>(result));
  } else if constexpr (cstd::disjunction_v<cstd::bool_constant<!is_number<number>>,
                                           cstd::is_assignable<Reference, From&>>) {
    return from;
  } else if constexpr (is_number<target>) {
    return detail::convert_number<target>(from);
  } else {
    return any_number<number>{from};
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
