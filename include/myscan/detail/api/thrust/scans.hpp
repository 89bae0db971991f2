// Thrust's 16 scans as problems, with Thrust's accumulator types.
#pragma once

#include <myscan/detail/api/execute.hpp>
#include <myscan/detail/api/start.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)
namespace thrust_scans {

using default_op = cstd::plus<>;
using default_predicate = cstd::equal_to<>;

template <class Value, class Acc = Value>
using inclusive = scan_mode<Value, Acc, scan_kind::inclusive>;
template <class Value, class Acc>
using exclusive = scan_mode<Value, Acc, scan_kind::exclusive>;

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class Op = default_op>
MYSCAN_HOST_DEVICE Out inclusive_scan(Policy& policy, In first, In last, Out out, Op op = {}) {
  return api::execute("myscan::inclusive_scan", policy,
                      detail::make_problem<inclusive<value_t<In>>>(first, last, out, op, none{}));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class T, class Op>
MYSCAN_HOST_DEVICE Out inclusive_scan(Policy& policy, In first, In last, Out out, T init, Op op) {
  using mode = inclusive<value_t<In>, backend::op_result_t<Op, start_value_t<T>, value_t<In>>>;
  return api::execute("myscan::inclusive_scan", policy,
                      detail::make_problem<mode>(first, last, out, op, start_t<T>(init)));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class T = value_t<In>, class Op = default_op>
MYSCAN_HOST_DEVICE Out exclusive_scan(Policy& policy, In first, In last, Out out, T init = T{}, Op op = {}) {
  return api::execute(
      "myscan::exclusive_scan", policy,
      detail::make_problem<exclusive<value_t<In>, start_value_t<T>>>(first, last, out, op, start_t<T>(init)));
}

MYSCAN_ANY_SPACE
template <class Mode, class Keys, class In, class Out, class Init, class Predicate, class Op>
MYSCAN_HOST_DEVICE auto keyed_problem(Keys keys, Keys keys_end, In first, Out out, Init init, Predicate same, Op op) {
  return detail::make_problem<Mode>(first, detail::length_of(keys, keys_end), out, op, init,
                                    key_segments<Keys, Predicate>{keys, same});
}

MYSCAN_ANY_SPACE
template <class Policy, class Keys, class In, class Out, class Predicate = default_predicate, class Op = default_op>
MYSCAN_HOST_DEVICE Out inclusive_scan_by_key(Policy& policy, Keys keys, Keys keys_end, In first, Out out,
                                             Predicate same = {}, Op op = {}) {
  return api::execute(
      "myscan::inclusive_scan_by_key", policy,
      thrust_scans::keyed_problem<inclusive<value_t<In>>>(keys, keys_end, first, out, none{}, same, op));
}

MYSCAN_ANY_SPACE
template <class Policy, class Keys, class In, class Out, class T = value_t<In>, class Predicate = default_predicate,
          class Op = default_op>
MYSCAN_HOST_DEVICE Out exclusive_scan_by_key(Policy& policy, Keys keys, Keys keys_end, In first, Out out, T init = T{},
                                             Predicate same = {}, Op op = {}) {
  using mode = exclusive<value_t<In>, start_value_t<T>>;
  return api::execute("myscan::exclusive_scan_by_key", policy,
                      thrust_scans::keyed_problem<mode>(keys, keys_end, first, out, start_t<T>(init), same, op));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class Op>
MYSCAN_HOST_DEVICE Out transform_inclusive_scan(Policy& policy, In first, In last, Out out, F f, Op op) {
  using mode = inclusive<backend::transform_result_t<F, value_t<In>>>;
  return api::execute("myscan::transform_inclusive_scan", policy,
                      detail::make_problem<mode>(first, last, out, op, none{}, none{}, none{}, f));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class T, class Op>
MYSCAN_HOST_DEVICE Out transform_inclusive_scan(Policy& policy, In first, In last, Out out, F f, T init, Op op) {
  using value = backend::transform_result_t<F, value_t<In>>;
  using mode = inclusive<value, backend::op_result_t<Op, start_value_t<T>, value>>;
  return api::execute("myscan::transform_inclusive_scan", policy,
                      detail::make_problem<mode>(first, last, out, op, start_t<T>(init), none{}, none{}, f));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class T, class Op>
MYSCAN_HOST_DEVICE Out transform_exclusive_scan(Policy& policy, In first, In last, Out out, F f, T init, Op op) {
  using mode = exclusive<start_value_t<T>, start_value_t<T>>;
  return api::execute("myscan::transform_exclusive_scan", policy,
                      detail::make_problem<mode>(first, last, out, op, start_t<T>(init), none{}, none{}, f));
}

}  // namespace thrust_scans
MYSCAN_END_HOST_LAYER

/// Applies `X` to the name of each of Thrust's scans.
#define MYSCAN_FOR_EACH_THRUST_SCAN(X) \
  X(inclusive_scan)                    \
  X(exclusive_scan)                    \
  X(inclusive_scan_by_key)             \
  X(exclusive_scan_by_key)             \
  X(transform_inclusive_scan)          \
  X(transform_exclusive_scan)
