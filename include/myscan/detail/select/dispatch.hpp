// What the host does for selections. A reduction by key becomes a scan by key that stores only its totals.
#pragma once

#include <myscan/detail/model/selection.hpp>
#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/select/agent.hpp>
#include <myscan/detail/select/in_place_agent.hpp>
#include <myscan/detail/select/reduce_agent.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Item, class In, class Rule, class Out, class Second, class Count>
void enqueue_selection(queue& q, In in, index_t size, Rule rule, Out out, Second second, Count count) {
  launch::enqueue_tiles<device::select_agent>(
      q, device::select_job<Item, In, Rule, Out, Second, Count>{in, size, rule, out, second, count});
}

template <class Stencil, class Predicate, class Wanted>
auto lower_rule(const by_test<Stencil, Predicate, Wanted>& rule) {
  auto test = launch::device_callable(rule.test);
  using item_test = device::item_test<decltype(test), Wanted>;
  if constexpr (is_given<Stencil>) {
    auto stencil = launch::lower_source(rule.stencil);
    return device::stencil_test<value_t<Stencil>, decltype(stencil), item_test>{{}, stencil, {{}, test}};
  } else {
    return item_test{{}, test};
  }
}

template <class Predicate>
auto lower_rule(const by_runs<Predicate>& rule) {
  auto same = launch::device_callable(rule.test);
  return device::run_test<decltype(same), cstd::false_type>{{}, same};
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

template <class Out>
auto unless_discarded([[maybe_unused]] Out out) {
  if constexpr (is_discard_iterator<Out>) {
    return none{};
  } else {
    return launch::unwrap(out);
  }
}

template <class Job>
void enqueue_in_place(queue& q, const Job& reduction) {
  using job = device::in_place_job<Job>;
  using agent = device::in_place_agent<job, tuned_for::latency>;
  constexpr std::size_t tile_bytes = agent::tile_items * sizeof(typename Job::key_type);
  constexpr index_t room =
      detail::clamped<index_t>(schedule::most_stored_key_bytes / tile_bytes, 1, schedule::most_stored_tiles);
  const auto tiles = detail::ceil_div<index_t>(reduction.size, agent::tile_items);
  device::key_store store{};
  if (tiles > 1) q.scratch.take_counter();
  if constexpr (is_given<decltype(Job::keys_out)>) {
    const index_t stored = detail::smaller(tiles, room);
    store = {q.scratch.take_plain<char>(stored * tile_bytes), static_cast<unsigned>(stored),
             launch::take_descriptors<device::key_store::release>(q, tiles > stored ? stored * agent::parts : 0)};
  }
  launch::enqueue_tiles<device::in_place_agent>(
      q, job{reduction, store, launch::take_descriptors<typename job::handover>(q, tiles - 1)});
}

/// Where the outputs lie `apart` from the inputs, narrow keys leave with the totals, and wide ones are selected first,
/// which also gives the tails. Both read some input after they have begun to write.
template <class Selection, class Count, class Apart>
void enqueue_reduction(queue& q, const Selection& s, Count count, [[maybe_unused]] Apart apart) {
  using key = value_t<decltype(s.first)>;
  using value = value_t<decltype(s.values)>;
  auto keys = launch::lower_source(s.first);
  auto same = launch::device_callable(s.rule.test);
  auto op = launch::device_callable(s.op);
  auto totals = launch::unwrap(s.second);
  [[maybe_unused]] const auto select = [&](auto second, auto target) {
    launch::enqueue_selection<key>(q, keys, s.size(), device::run_test<decltype(same), cstd::true_type>{{}, same},
                                   launch::unwrap(s.out), second, target);
  };
  [[maybe_unused]] const auto reduction = [&](auto tails, auto keys_out) {
    const device::counted_segments<decltype(tails), Count> segments{tails, count};
    auto scan = launch::make_job<scan_mode<value, value, scan_kind::inclusive>>(launch::lower_source(s.values), totals,
                                                                                s.size(), op, none{}, segments);
    return device::reduction_job<decltype(scan), key, decltype(keys), decltype(keys_out)>{scan, keys, keys_out};
  };

  if constexpr (measures_runs<decltype(s.values), decltype(op)>) {
    select(device::run_lengths<decltype(totals), value>{{}, totals, *s.values}, count);
  } else {
    auto keys_out = launch::unless_discarded(s.out);
    if constexpr (!cstd::is_same_v<Apart, cstd::false_type>) {
      if constexpr (device::is_narrow_key<key> || !is_given<decltype(keys_out)>) {
        if (apart) {
          return launch::enqueue_tiles<device::reduce_agent>(
              q, reduction(launch::segments_of_keys<key>(q, keys, same, s.size()), keys_out));
        }
      } else if (apart) {
        const device::by_bitmap tails{{}, launch::take_bitmap(q, s.size())};
        select(device::saved_flags{{}, tails.bitmap}, none{});
        return launch::enqueue_tiles<device::reduce_agent>(q, reduction(tails, none{}));
      }
    }
    launch::enqueue_in_place(q, reduction(launch::segments_of_keys<key>(q, keys, same, s.size()), keys_out));
  }
}

/// Describes all the work for a selection to the queue.
template <class In, class Rule, class Out, class Second, class Values, class Op, class Count, class Apart>
void enqueue(queue& q, const selection<In, Rule, Out, Second, Values, Op>& s, Count target,
             [[maybe_unused]] Apart apart) {
  using item = selected_t<In, Values>;
  auto count = launch::unwrap(target);
  if (s.size() == 0) return launch::enqueue_zero(q, count);
  if constexpr (is_given<Op>) {
    launch::enqueue_reduction(q, s, count, apart);
  } else {
    auto in = launch::lower_source(s.first);
    auto out = launch::unwrap(s.out);
    [[maybe_unused]] auto second = launch::unwrap(s.second);
    if constexpr (is_given<Values>) {
      auto values = launch::lower_source(s.values);
      launch::enqueue_selection<item>(q, device::paired_view<item, decltype(in), decltype(values)>{in, values},
                                      s.size(), launch::lower_rule(s.rule),
                                      device::split_view<decltype(out), decltype(second)>{out, second},
                                      device::no_second_output{}, count);
    } else if constexpr (is_given<Second>) {
      launch::enqueue_selection<item>(q, in, s.size(), launch::lower_rule(s.rule), out,
                                      device::rejected_items<decltype(second)>{{}, second}, count);
    } else {
      launch::enqueue_selection<item>(q, in, s.size(), launch::lower_rule(s.rule), out, device::no_second_output{},
                                      count);
    }
  }
}

MYSCAN_END_HOST_LAYER
