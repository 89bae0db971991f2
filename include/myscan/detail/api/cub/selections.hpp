// CUB's selections, partitions and reductions by key as `selection`s, with CUB's types.
#pragma once

#include <myscan/detail/api/cub/call.hpp>
#include <myscan/detail/backend/functions.hpp>
#include <myscan/detail/select/dispatch.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

/// Besides heavy types, CUB gets the pair of outputs that libcu++ passes in place of an iterator.
template <class Call, class In, class Size, class Rule, class Out, class Count, class Second = none,
          class Values = none, class Op = none>
cudaError_t cub_select(const Call& call, [[maybe_unused]] In in, [[maybe_unused]] Size size, [[maybe_unused]] Rule rule,
                       [[maybe_unused]] Out out, [[maybe_unused]] Count count, [[maybe_unused]] Second second = {},
                       [[maybe_unused]] Values values = {}, [[maybe_unused]] Op op = {}) {
  static_assert(cstd::is_integral_v<Size>, "The number of items must be an integer.");
  using described = selection<In, Rule, Out, Second, Values, Op, index_t>;
  if constexpr (launch::fits_tiles(type_is<described>{}) && is_valid<jump_t, Out>) {
    const described s{in, static_cast<index_t>(size), rule, out, second, values, op};
    if (s.size() < 0) return cudaErrorInvalidValue;
    return call.execute([&](launch::queue& q) {
      if constexpr (is_given<Values> && !is_given<Op>) {
        launch::enqueue_sparing_values(q, s, count);  // Thrust passes the same arrays twice
      } else {
        launch::enqueue(q, s, count, launch::keys_may_lead_once_live(q, s));
      }
    });
  } else {
    return call.pass_on();
  }
}

template <class Predicate, class Flags = none>
by_test<Flags, Predicate, cstd::true_type> passing(Predicate test, Flags flags = {}) {
  return {flags, test};
}

template <class Rule>
partitioning<Rule, rest_from_end> with_rest(Rule rule) {
  return {rule};
}

template <class Predicate = cstd::equal_to<>>
by_runs<Predicate> runs_of(Predicate same = {}) {
  return {{}, same};
}

/// CUB compares keys as the type of their output.
template <class Call, class Keys, class Size, class KeysOut, class Count, class Out, class Values, class Op>
cudaError_t cub_reduce_runs(const Call& call, Keys keys, Size size, KeysOut keys_out, Count count, Out out,
                            Values values, Op op) {
  return api::cub_select(call, detail::as_input_of<written_t<KeysOut, value_t<Keys>>>(keys), size, api::runs_of(),
                         keys_out, count, out, values, op);
}

/// Whether an argument that may be an environment compares the items of `In`.
template <class Argument, class In>
inline constexpr bool compares =
    is_valid<call_t, Argument, cstd::add_lvalue_reference_t<value_t<In>>, cstd::add_lvalue_reference_t<value_t<In>>>;
template <class Argument>
inline constexpr bool compares<Argument, void*> = false;  // the storage of a call in two phases

MYSCAN_END_HOST_LAYER
