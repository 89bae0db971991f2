// A linear recurrence as a scan: its items are the steps h -> a * h + b, and its operator takes one after another.
#pragma once

#include <cuda/std/bit>

#include <myscan/detail/base/functions.hpp>
#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Stands in for the user's complex type, whose members may be the host's alone, and whose arithmetic the compiler
/// would fuse in some places and not in others.
template <class Component>
struct complex_number {
  Component re;
  Component im;
};

template <class T, class = void>
struct computed_as : type_is<widened_t<T>> {};
template <class T>
struct computed_as<T, cstd::enable_if_t<is_complex<T>>> : type_is<complex_number<typename T::value_type>> {};

template <class Number, class From>
MYSCAN_HOST_DEVICE Number to_computed(const From& from) {
  if constexpr (wraps_result<From>) {
    return detail::to_computed<Number>(from.result());
  } else if constexpr (!is_instance_of<complex_number, Number>) {
    return static_cast<Number>(detail::castable<Number>(from));
  } else if constexpr (is_complex<From>) {
    using component = decltype(Number::re);
    const auto parts = cstd::bit_cast<typename computed_as<From>::type>(from);
    return {static_cast<component>(parts.re), static_cast<component>(parts.im)};
  } else {
    return {detail::to_computed<decltype(Number::re)>(from), 0};
  }
}

/// x * y + z, or with no `z` the product. Integers wrap, since the product of many factors may overflow where no state
/// does.
template <class T, class... Addend>
MYSCAN_HOST_DEVICE T multiply_add(const T& x, const T& y, const Addend&... z) {
#ifdef __CUDA_ARCH__
  constexpr bool fuses = cstd::is_floating_point_v<T> && sizeof...(Addend) > 0;
#else
  constexpr bool fuses = false;
#endif
  if constexpr (is_instance_of<complex_number, T>) {
    return {detail::multiply_add(x.re, y.re, detail::multiply_add(-x.im, y.im, z.re...)),
            detail::multiply_add(x.re, y.im, detail::multiply_add(x.im, y.re, z.im...))};
  } else if constexpr (fuses) {
    return ::fma(x, y, z...);
  } else if constexpr (cstd::is_integral_v<T>) {
    using wrapping = cstd::make_unsigned_t<decltype(x * y)>;
    return static_cast<T>(((static_cast<wrapping>(x) * static_cast<wrapping>(y)) + ... + static_cast<wrapping>(z)));
  } else {
    return static_cast<T>(((x * y) + ... + z));
  }
}

/// An item, in the types of the two inputs.
template <class A, class B>
struct coefficients {
  A a;
  B b;
};

/// An accumulator, for states of the type `State`. From the first item on, `b` is the state itself.
template <class State>
struct linear_step {
  using number = typename computed_as<State>::type;
  number a;
  number b;

  linear_step() = default;
  MYSCAN_HOST_DEVICE linear_step(const number& a, const number& b) : a(a), b(b) {}

  template <class A, class B>
  MYSCAN_HOST_DEVICE explicit linear_step(const coefficients<A, B>& item)
      : a(detail::to_computed<number>(item.a)), b(detail::to_computed<number>(item.b)) {}

  /// From an init. Nothing precedes it, so its `a` reaches no state.
  template <class Init>
  MYSCAN_HOST_DEVICE explicit linear_step(const Init& state) : a(detail::to_computed<number>(state)), b(a) {}

  MYSCAN_HOST_DEVICE auto result() const {
    if constexpr (is_complex<State>) {
      return cstd::bit_cast<State>(b);
    } else {
      return b;
    }
  }
};

template <class State>
inline constexpr bool wraps_result<linear_step<State>> = true;

/// Its operands are in the order of memory.
template <class State, direction Way>
struct compose_steps {
  using step = linear_step<State>;

  MYSCAN_HOST_DEVICE step operator()(const step& left, const step& right) const {
    const step& first = Way == direction::forward ? left : right;
    const step& second = Way == direction::forward ? right : left;
    return {detail::multiply_add(second.a, first.a), detail::multiply_add(second.a, first.b, second.b)};
  }
};

template <class State, direction Way>
inline constexpr bool is_standard_function<compose_steps<State, Way>> = is_number<State> || is_complex<State>;

}  // namespace detail
MYSCAN_END_NAMESPACE
