// Turns a selection into a job. A reduction by key becomes a scan by key that stores only its totals.
#pragma once

#include <myscan/detail/device/tile/reduce_worker.hpp>
#include <myscan/detail/launch/lower.hpp>
#include <myscan/detail/model/selection.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class It>
auto lower_source(It it) {
  return launch::unwrap(launch::for_reading(it));
}

template <class Stencil, class Predicate, class Wanted>
auto lower_rule(const by_test<Stencil, Predicate, Wanted>& rule) {
  auto test = launch::device_callable(rule.test);
  using item_test = device::item_test<decltype(test), Wanted>;
  if constexpr (is_given<Stencil>) {
    auto stencil = launch::lower_source(rule.stencil);
    return device::stencil_marks<value_t<Stencil>, decltype(stencil), item_test>{stencil, {test}};
  } else {
    return item_test{test};
  }
}

template <class Predicate>
auto lower_rule(const by_runs<Predicate>& rule) {
  auto same = launch::device_callable(rule.test);
  return device::run_test<decltype(same), cstd::false_type>{same};
}

/// What a tile holds of each item of a selection with no operator.
template <class In, class Values>
using selected_t =
    cstd::conditional_t<is_given<Values>, device::keyed_value<value_t<In>, value_t<Values>>, value_t<In>>;

/// Whether tiles can hold all that a selection reads.
template <class In, class Rule, class Out, class Second, class Values, class Op>
constexpr bool fits_tiles(type_is<selection<In, Rule, Out, Second, Values, Op>> /*selection*/) {
  using stencil = decltype(Rule::stencil);
  if constexpr (is_given<Op>) {
    return device::fits_tiles<value_t<In>> && device::fits_tiles<value_t<Values>>;
  } else {
    return device::fits_tiles<selected_t<In, Values>> &&
           device::fits_tiles<cstd::conditional_t<is_given<stencil>, value_t<stencil>, char>>;
  }
}

template <class T>
inline constexpr bool is_counter = cstd::is_integral_v<T> && !cstd::is_same_v<T, bool> && sizeof(T) <= 8;

/// Whether the totals of a reduction are the lengths of the runs times a constant.
template <class Values, class Op>
inline constexpr bool measures_runs = false;
template <class Values, class T>
inline constexpr bool measures_runs<Values, cstd::plus<T>> =
    is_constant_iterator<Values> && is_counter<value_t<Values>> && is_counter<T> &&
    sizeof(T) >= sizeof(value_t<Values>);
template <class Values>
inline constexpr bool measures_runs<Values, cstd::plus<>> = measures_runs<Values, cstd::plus<value_t<Values>>>;

/// Narrow keys leave with the totals. Wide ones are selected first, which also gives the tails.
///
/// A tile may load keys again when it knows their places, by when later tiles are writing theirs, and the values may be
/// a view of the keys. So keys that are to `overwrite` their source are selected last.
template <class Selection, class Count>
void enqueue_reduction(queue& q, const Selection& s, Count count, [[maybe_unused]] bool overwrite) {
  using key = value_t<decltype(s.first)>;
  using value = value_t<decltype(s.values)>;
  auto keys = launch::lower_source(s.first);
  auto same = launch::device_callable(s.rule.test);
  auto op = launch::device_callable(s.op);
  auto totals = launch::unwrap(s.second);
  [[maybe_unused]] const auto select = [&](auto second, auto target) {
    launch::enqueue_selection<key>(q, keys, s.size(), device::run_test<decltype(same), cstd::true_type>{same},
                                   launch::unwrap(s.out), second, target);
  };
  [[maybe_unused]] const auto reduce = [&](auto tails, auto keys_out) {
    const device::counted_ends<decltype(tails), Count> ends{tails, count};
    auto scan = launch::make_job<scan_mode<value, value, scan_kind::inclusive>>(launch::lower_source(s.values), totals,
                                                                                s.size(), op, none{}, ends, none{});
    launch::enqueue_tiles<device::reduce_worker>(
        q, device::reduction_job<decltype(scan), key, decltype(keys), decltype(keys_out)>{scan, keys, keys_out,
                                                                                          !overwrite});
  };
  if constexpr (measures_runs<decltype(s.values), decltype(op)>) {
    select(device::run_lengths<decltype(totals), value>{totals, *s.values}, count);
  } else if constexpr (is_instance_of<thrust::discard_iterator, decltype(s.out)>) {
    reduce(launch::find_ends<key>(q, keys, same, s.size()), none{});
  } else if constexpr (device::is_narrow_key<key>) {
    reduce(launch::find_ends<key>(q, keys, same, s.size()), launch::unwrap(s.out));
    if (overwrite) select(none{}, none{});
  } else {
    const device::bit_ends tails =
        overwrite ? launch::find_ends<key>(q, keys, same, s.size()) : launch::take_bits(q, s.size());
    if (!overwrite) select(tails, none{});
    reduce(tails, none{});
    if (overwrite) select(tails, none{});
  }
}

/// Describes all the work for a selection to the queue.
template <class In, class Rule, class Out, class Second, class Values, class Op, class Count>
void enqueue(queue& q, const selection<In, Rule, Out, Second, Values, Op>& s, Count target,
             [[maybe_unused]] bool overwrites_keys) {
  using item = selected_t<In, Values>;
  auto count = launch::unwrap(target);
  if (s.size() == 0) return launch::enqueue_zero(q, count);
  if constexpr (is_given<Op>) {
    launch::enqueue_reduction(q, s, count, overwrites_keys);
  } else {
    auto in = launch::lower_source(s.first);
    auto out = launch::unwrap(s.out);
    auto second = launch::unwrap(s.second);
    if constexpr (is_given<Values>) {
      auto values = launch::lower_source(s.values);
      launch::enqueue_selection<item>(q, device::paired_view<item, decltype(in), decltype(values)>{in, values},
                                      s.size(), launch::lower_rule(s.rule),
                                      device::parted_view<decltype(out), decltype(second)>{out, second}, none{}, count);
    } else {
      launch::enqueue_selection<item>(q, in, s.size(), launch::lower_rule(s.rule), out, second, count);
    }
  }
}

MYSCAN_END_HOST_LAYER
