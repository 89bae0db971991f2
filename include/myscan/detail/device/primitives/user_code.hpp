// How kernels call the user's operators, predicates, conversions and iterators.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/primitives/bits.hpp>
#include <myscan/detail/model/recurrence.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class To, class From>
MYSCAN_DEVICE To convert(From from) {
  return static_cast<To>(detail::castable<To>(from));
}

/// Reads `it[i]`, which may be a proxy for a `Value`, as a `T`.
template <class T, class Value, class It, class Index>
MYSCAN_DEVICE T read_as(It& it, Index i) {
  Value value = it[i];
  return static_cast<T>(detail::castable<T>(value));
}

template <class It, class Index, class T>
MYSCAN_DEVICE void write_at(It& it, Index i, T&& value) {
  it[i] = detail::assignable<decltype(it[i])>(value);
}

template <class Acc, class Init>
MYSCAN_DEVICE Acc init_of(Init& init, [[maybe_unused]] index_t segment) {
  if constexpr (is_init_sequence<Init>) {
    return device::read_as<Acc, typename Init::value_type>(init.source, segment);
  } else {
    return detail::read_init<Acc>(init);
  }
}

/// The init as kernels hold it, or a placeholder if there is none.
template <class Acc, class Init>
MYSCAN_DEVICE held<Acc> hold_init([[maybe_unused]] Init& init, [[maybe_unused]] index_t segment = 0) {
  if constexpr (is_given<Init>) {
    return device::hold(device::init_of<Acc>(init, segment));
  } else {
    return device::placeholder<held<Acc>>();
  }
}

/// Restores the order of the operands in a scan over reversed views.
template <class F>
struct flipped {
  F f;

  template <class T>
  MYSCAN_DEVICE auto operator()(T& a, T& b) {
    return f(b, a);
  }
};

template <class Op>
struct unflipped : type_is<Op> {};
template <class Op>
struct unflipped<flipped<Op>> : type_is<Op> {};

/// Whether `Op` is the standard `Function`, and does its arithmetic in `T`.
template <template <class> class Function, class Op, class T>
inline constexpr bool computes =
    is_one_of<Op, Function<void>, Function<T>, flipped<Function<void>>, flipped<Function<T>>>;

/// The operator gets copies, which it may change. A sum of floats is kept from fusing with a product that made an
/// operand, such as a transform's: the compiler would fuse in some places and not in others.
template <class Held, class Op>
MYSCAN_DEVICE Held combine([[maybe_unused]] Op& op, const Held& left, const Held& right) {
  if constexpr (cstd::is_same_v<Held, float> && computes<cstd::plus, Op, float>) {
    return __fadd_rn(left, right);
  } else if constexpr (cstd::is_same_v<Held, double> && computes<cstd::plus, Op, double>) {
    return __dadd_rn(left, right);
  } else {
    auto a = device::object_in(left);
    auto b = device::object_in(right);
    return device::hold(static_cast<decltype(a)>(op(a, b)));
  }
}

/// Whether combining two values runs none of the user's code.
template <class Held, class Op>
inline constexpr bool is_built_in_op = is_built_in_number<Held> && is_standard_function<Op>;
template <class State, class Op>
inline constexpr bool is_built_in_op<linear_step<State>, Op> = is_standard_function<Op>;

/// `right` if the two are not to be combined. Only user code needs a branch for that.
template <class Held, class Op>
MYSCAN_DEVICE Held combine_if(bool combines, Op& op, const Held& left, const Held& right) {
  if constexpr (is_built_in_op<Held, Op>) {
    const Held both = device::combine(op, left, right);
    return combines ? both : right;
  } else {
    return combines ? device::combine(op, left, right) : right;
  }
}

/// Called after step `i` of an unrolled loop, to hide from the optimiser where `value` came from. With an operator such
/// as a product modulo a constant, compile time doubles with each call in a chain that the optimiser can see through.
template <class Op, class Held>
MYSCAN_DEVICE void cut_chain([[maybe_unused]] int i, [[maybe_unused]] Held& value) {
  if constexpr (!cstd::is_floating_point_v<Held> && !is_built_in_op<Held, Op>) {
    if ((i + 1) % schedule::longest_chain != 0) return;
    auto bits = words<Held>::of(value);
#pragma unroll
    for (unsigned& word : bits.word) asm("" : "+r"(word));
    value = bits.get();
  }
}

}  // namespace detail::device

namespace detail {
template <class F>
inline constexpr bool is_standard_function<device::flipped<F>> = is_standard_function<F>;
template <class F, class Acc>
inline constexpr bool nests<device::flipped<F>, Acc> = nests<F, Acc>;
}  // namespace detail
MYSCAN_END_NAMESPACE
