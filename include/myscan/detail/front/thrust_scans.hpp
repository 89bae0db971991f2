// Thrust's 16 scans as problems, with Thrust's accumulator types.
#pragma once

#include <myscan/detail/front/run.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::thrust_scans {

using default_op = ::cuda::std::plus<>;
using default_predicate = ::cuda::std::equal_to<>;

template <class Value, class Acc = Value>
using inclusive = scan_mode<Value, Acc, scan_kind::inclusive>;
template <class Value, class Acc>
using exclusive = scan_mode<Value, Acc, scan_kind::exclusive>;

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class Op = default_op>
MYSCAN_HOST_DEVICE Out inclusive_scan(Policy& policy, In first, In last, Out out, Op op = {}) {
  return detail::run("myscan::inclusive_scan", policy,
                     detail::make_problem<inclusive<value_t<In>>>(first, last, out, op, none{}));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class T, class Op>
MYSCAN_HOST_DEVICE Out inclusive_scan(Policy& policy, In first, In last, Out out, T init, Op op) {
  using mode = inclusive<value_t<In>, result_t<Op, T, value_t<In>>>;
  return detail::run("myscan::inclusive_scan", policy,
                     detail::make_problem<mode>(first, last, out, op, init_value<T>{init}));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class T = value_t<In>, class Op = default_op>
MYSCAN_HOST_DEVICE Out exclusive_scan(Policy& policy, In first, In last, Out out, T init = T{}, Op op = {}) {
  return detail::run("myscan::exclusive_scan", policy,
                     detail::make_problem<exclusive<value_t<In>, T>>(first, last, out, op, init_value<T>{init}));
}

MYSCAN_ANY_SPACE
template <class Mode, class Keys, class In, class Out, class Init, class Predicate, class Op>
MYSCAN_HOST_DEVICE auto keyed_problem(Keys keys, Keys keys_end, In first, Out out, Init init, Predicate same, Op op) {
  return detail::make_problem<Mode>(first, detail::advanced(first, detail::length_of(keys, keys_end)), out, op, init,
                                    key_segments<Keys, Predicate>{keys, same});
}

MYSCAN_ANY_SPACE
template <class Policy, class Keys, class In, class Out, class Predicate = default_predicate, class Op = default_op>
MYSCAN_HOST_DEVICE Out inclusive_scan_by_key(Policy& policy, Keys keys, Keys keys_end, In first, Out out,
                                             Predicate same = {}, Op op = {}) {
  return detail::run("myscan::inclusive_scan_by_key", policy,
                     thrust_scans::keyed_problem<inclusive<value_t<In>>>(keys, keys_end, first, out, none{}, same, op));
}

MYSCAN_ANY_SPACE
template <class Policy, class Keys, class In, class Out, class T = value_t<In>, class Predicate = default_predicate,
          class Op = default_op>
MYSCAN_HOST_DEVICE Out exclusive_scan_by_key(Policy& policy, Keys keys, Keys keys_end, In first, Out out, T init = T{},
                                             Predicate same = {}, Op op = {}) {
  using mode = exclusive<value_t<In>, T>;
  return detail::run("myscan::exclusive_scan_by_key", policy,
                     thrust_scans::keyed_problem<mode>(keys, keys_end, first, out, init_value<T>{init}, same, op));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class Op>
MYSCAN_HOST_DEVICE Out transform_inclusive_scan(Policy& policy, In first, In last, Out out, F f, Op op) {
  using mode = inclusive<result_t<F, value_t<In>>>;
  return detail::run("myscan::transform_inclusive_scan", policy,
                     detail::make_problem<mode>(first, last, out, op, none{}, none{}, none{}, f));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class T, class Op>
MYSCAN_HOST_DEVICE Out transform_inclusive_scan(Policy& policy, In first, In last, Out out, F f, T init, Op op) {
  using value = result_t<F, value_t<In>>;
  using mode = inclusive<value, result_t<Op, T, value>>;
  return detail::run("myscan::transform_inclusive_scan", policy,
                     detail::make_problem<mode>(first, last, out, op, init_value<T>{init}, none{}, none{}, f));
}

MYSCAN_ANY_SPACE
template <class Policy, class In, class Out, class F, class T, class Op>
MYSCAN_HOST_DEVICE Out transform_exclusive_scan(Policy& policy, In first, In last, Out out, F f, T init, Op op) {
  return detail::run(
      "myscan::transform_exclusive_scan", policy,
      detail::make_problem<exclusive<T, T>>(first, last, out, op, init_value<T>{init}, none{}, none{}, f));
}

}  // namespace detail::thrust_scans
MYSCAN_END_NAMESPACE

/// Applies `X` to the name of each of Thrust's scans.
#define MYSCAN_FOR_EACH_THRUST_SCAN(X) \
  X(inclusive_scan)                    \
  X(exclusive_scan)                    \
  X(inclusive_scan_by_key)             \
  X(exclusive_scan_by_key)             \
  X(transform_inclusive_scan)          \
  X(transform_exclusive_scan)
