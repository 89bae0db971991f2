// Turns the arguments of myscan::linear_recurrence into a problem.
#pragma once

#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/api/scan_problem.hpp>
#include <myscan/detail/model/iterators.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

/// The type that holds both a `State` and an `Other`. One that is neither a number nor complex changes nothing.
template <class State, class Other>
constexpr auto enlarged_by() {
  if constexpr (is_number<State> && is_number<Other>) {
    return type_is<common_number_t<State, Other>>{};
  } else if constexpr (is_complex<Other> && (is_number<State> || is_complex<State>)) {
    return type_is<cstd::conditional_t<is_complex<State> && (sizeof(State) > sizeof(Other)), State, Other>>{};
  } else {
    return type_is<State>{};
  }
}

template <class State, class... Others>
struct common_state : type_is<State> {};
template <class State, class Next, class... Others>
struct common_state<State, Next, Others...>
    : common_state<typename decltype(api::enlarged_by<State, Next>())::type, Others...> {};

MYSCAN_ANY_SPACE
template <class A, class B, class Out, class... Options>
MYSCAN_HOST_DEVICE auto recurrence_problem(A a_first, A a_last, B b_first, Out out, const Options&... options) {
  using given = scan_options<Options...>;
  static_assert(given::template count<role::op> == 0, "myscan::linear_recurrence takes no myscan::op.");
  if constexpr (is_input<A> && is_input<B>) {
    using init = typename init_type<typename scan_start<typename given::init>::type>::type;
    using common = common_state<value_t<B>, value_t<A>, init, stored_t<Out>, output_t<Out, typename given::totals>>;
    using state =
        typename cstd::conditional_t<is_given<typename given::accumulator>, typename given::accumulator, common>::type;
    return api::problem_with<linear_step<state>>(paired_iterator<A, B>(a_first, b_first),
                                                 detail::length_of(a_first, a_last), out,
                                                 compose_steps<state, given::way>{}, options...);
  } else {
    return api::scan_problem(0, index_t{0}, out);  // which is refused, as an input that is no iterator
  }
}

MYSCAN_END_HOST_LAYER
