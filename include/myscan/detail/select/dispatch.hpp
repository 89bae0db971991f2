// What the host does for selections. A reduction by key becomes a scan by key that stores only its totals.
#pragma once

#include <myscan/detail/model/selection.hpp>
#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/select/agent.hpp>
#include <myscan/detail/select/reduce_agent.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Item, class In, class Rule, class Out, class Second, class Count>
void enqueue_selection(queue& q, In in, index_t size, Rule rule, Out out, Second second, Count count) {
  launch::enqueue_tiles<device::select_agent>(
      q, device::select_job<Item, In, Rule, Out, Second, Count>{in, size, rule, out, second, count});
}

template <class In, class Stencil, class Predicate, class Wanted>
auto lower_rule(const by_test<Stencil, Predicate, Wanted>& rule) {
  auto test = launch::device_callable(rule.test);
  using item_test = device::item_test<decltype(test), Wanted, device::tests_in_stripes<decltype(test), In>>;
  if constexpr (is_given<Stencil>) {
    auto stencil = launch::lower_source(rule.stencil);
    return device::stencil_test<value_t<Stencil>, decltype(stencil), item_test>{{}, stencil, {{}, test}};
  } else {
    return item_test{{}, test};
  }
}

template <class In, class Predicate>
auto lower_rule(const by_runs<Predicate>& rule) {
  auto same = launch::device_callable(rule.test);
  return device::run_test<decltype(same), cstd::false_type, device::tests_in_stripes<decltype(same), In>>{{}, same};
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

template <class Scan, class Keys>
void enqueue_reduction(queue& q, const Scan& scan, Keys keys) {
  using job = device::reduction_job<Scan, Keys>;
  const auto tiles = detail::ceil_div<index_t>(scan.size, device::scan_layout<Scan, tuned_for::latency>::items);
  if (tiles > 1) q.scratch.take_counter();
  launch::enqueue_tiles<device::reduce_agent>(
      q, job{scan, keys, launch::take_descriptors<typename job::handover>(q, tiles - 1)});
}

template <class Key, class Layout, class Keys, class Out>
auto take_key_store(queue& q, Keys keys, Out out, index_t size) {
  using store = device::stored_keys<Key, Keys, Out>;
  constexpr std::size_t tile_bytes = Layout::items * sizeof(Key);
  constexpr index_t room =
      detail::clamped<index_t>(schedule::most_stored_key_bytes / tile_bytes, 1, schedule::most_stored_tiles);
  const auto tiles = detail::ceil_div<index_t>(size, Layout::items);
  const index_t stored = detail::smaller(tiles, room);
  if (tiles > 1) q.scratch.take_counter();
  return store{{},
               keys,
               out,
               q.scratch.take_plain<char>(stored * tile_bytes),
               static_cast<unsigned>(stored),
               launch::take_descriptors<typename store::release_note>(q, tiles > stored ? stored * Layout::parts : 0)};
}

/// Keys that registers cannot hold are selected by a kernel of their own, which also gives the tails, if they
/// `may_lead`.
template <class Selection, class Count, class MayLead>
void enqueue_by_key(queue& q, const Selection& s, Count count, [[maybe_unused]] MayLead may_lead) {
  using key = value_t<decltype(s.first)>;
  using value = value_t<decltype(s.values)>;
  auto keys = launch::lower_source(s.first);
  auto same = launch::device_callable(s.rule.test);
  auto op = launch::device_callable(s.op);
  auto totals = launch::unwrap(s.second);
  [[maybe_unused]] auto keys_out = launch::unwrap(s.out);
  [[maybe_unused]] const auto select = [&](auto second, auto target) {
    launch::enqueue_selection<key>(
        q, keys, s.size(),
        device::run_test<decltype(same), cstd::true_type, device::tests_in_stripes<decltype(same), decltype(keys)>>{
            {}, same},
        keys_out, second, target);
  };
  const auto scan_by = [&](auto tails) {
    return launch::make_job<scan_mode<value, value, scan_kind::inclusive>>(
        launch::lower_source(s.values), totals, s.size(), op, none{},
        device::counted_segments<decltype(tails), Count>{tails, count});
  };
  [[maybe_unused]] const auto scan_by_keys = [&] {
    return scan_by(launch::segments_of_keys<key>(q, keys, same, s.size()));
  };
  using layout = device::scan_layout<decltype(scan_by(device::by_bitmap{})), tuned_for::latency>;

  if constexpr (measures_runs<decltype(s.values), decltype(op)>) {
    select(device::run_lengths<decltype(totals), value>{{}, totals, *s.values}, count);
  } else if constexpr (is_discard_iterator<decltype(s.out)>) {
    launch::enqueue_reduction(q, scan_by_keys(), device::no_key_output{});
  } else if constexpr (device::can_hold_keys<key, layout>) {
    q.yields = true;  // later tiles would wait through the long last step of a block that had drawn its next
    launch::enqueue_reduction(q, scan_by_keys(), device::held_keys<key, decltype(keys_out)>{{}, keys_out});
  } else {
    if constexpr (!cstd::is_same_v<MayLead, cstd::false_type>) {
      if (may_lead) {
        const device::by_bitmap tails{{}, launch::take_bitmap(q, s.size())};
        select(device::saved_flags{{}, tails.bitmap}, none{});
        return launch::enqueue_reduction(q, scan_by(tails), device::no_key_output{});
      }
    }
    const auto scan = scan_by_keys();
    launch::enqueue_reduction(q, scan, launch::take_key_store<key, layout>(q, keys, keys_out, s.size()));
  }
}

/// Describes all the work for a selection to the queue.
template <class In, class Rule, class Out, class Second, class Values, class Op, class Count, class MayLead>
void enqueue(queue& q, const selection<In, Rule, Out, Second, Values, Op>& s, Count target,
             [[maybe_unused]] MayLead may_lead) {
  using item = selected_t<In, Values>;
  auto count = launch::unwrap(target);
  if (s.size() == 0) return launch::enqueue_zero(q, count);
  if constexpr (is_given<Op>) {
    launch::enqueue_by_key(q, s, count, may_lead);
  } else {
    auto in = launch::lower_source(s.first);
    auto out = launch::unwrap(s.out);
    [[maybe_unused]] auto second = launch::unwrap(s.second);
    if constexpr (is_given<Values>) {
      auto values = launch::lower_source(s.values);
      launch::enqueue_selection<item>(q, device::paired_view<item, decltype(in), decltype(values)>{in, values},
                                      s.size(), launch::lower_rule<decltype(in)>(s.rule),
                                      device::split_view<decltype(out), decltype(second)>{out, second},
                                      device::no_second_output{}, count);
    } else if constexpr (is_given<Second>) {
      launch::enqueue_selection<item>(q, in, s.size(), launch::lower_rule<decltype(in)>(s.rule), out,
                                      device::rejected_items<decltype(second)>{{}, second}, count);
    } else {
      launch::enqueue_selection<item>(q, in, s.size(), launch::lower_rule<decltype(in)>(s.rule), out,
                                      device::no_second_output{}, count);
    }
  }
}

MYSCAN_END_HOST_LAYER
