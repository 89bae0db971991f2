// What the host does for selections and partitions.
#pragma once

#include <myscan/detail/select/dispatch_by_key.hpp>
#include <myscan/detail/select/overlap.hpp>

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

template <class In, class First, class Second>
auto lower_rule(const by_two_tests<First, Second>& rule) {
  auto first = launch::device_callable(rule.test);
  auto second = launch::device_callable(rule.second_test);
  using striped = device::tests_in_stripes<cstd::pair<decltype(first), decltype(second)>, In>;
  return device::two_tests<decltype(first), decltype(second), striped>{{}, first, second};
}

/// What a tile holds of each item of a selection with no operator.
template <class In, class Values>
using selected_t =
    cstd::conditional_t<is_given<Values>, device::keyed_value<value_t<In>, value_t<Values>>, value_t<In>>;

/// Whether tiles can hold all that a selection reads.
template <class In, class Rule, class Out, class Second, class Values, class Op, class End>
constexpr bool fits_tiles(type_is<selection<In, Rule, Out, Second, Values, Op, End>> /*selection*/) {
  using stencil = decltype(Rule::stencil);
  if constexpr (is_given<Op>) {
    return device::fits_tiles<value_t<In>> && device::fits_tiles<value_t<Values>>;
  } else {
    return device::fits_tiles<selected_t<In, Values>> &&
           device::fits_tiles<cstd::conditional_t<is_given<stencil>, value_t<stencil>, char>>;
  }
}

/// A selection whose `second` output, if any, takes other items of its input.
template <class Selection, class Second, class Count>
void enqueue_items(queue& q, const Selection& s, Second second, Count count) {
  auto in = launch::lower_source(s.first);
  launch::enqueue_selection<value_t<decltype(s.first)>>(q, in, s.size(), launch::lower_rule<decltype(in)>(s.rule),
                                                        launch::unwrap(s.out), second, count);
}

template <class Selection, class Count>
void enqueue_partition(queue& q, const Selection& s, rest_from_end /*rest*/, Count count) {
  auto out = launch::unwrap(s.out);
  launch::enqueue_items(q, s, device::items_from_end<decltype(out)>{{}, out}, count);
}

template <class Selection, class Backwards, class Count>
void enqueue_partition(queue& q, const Selection& s, rest_in_place<Backwards> /*rest*/, Count count) {
  using item = value_t<decltype(s.first)>;
  using bits = device::byte_vector<sizeof(item)>;
  auto out = launch::unwrap(s.out);
  auto* const kept = q.scratch.take_plain<index_t>(1);
  bits* const saved = q.scratch.take_plain<bits>(s.size());
  launch::enqueue_items(q, s, device::rejected_items<bits*, bits>{{}, saved}, kept);
  q.launch_over(detail::ceil_div<index_t>(s.size(), schedule::restored_batch(sizeof(item))),
                schedule::restoring_threads, device::restore_kernel<item, Backwards, decltype(out), Count>, saved, kept,
                s.size(), out, count);
}

/// Describes all the work for a selection to the queue.
template <class In, class Rule, class Out, class Second, class Values, class Op, class End, class Count, class MayLead>
void enqueue(queue& q, const selection<In, Rule, Out, Second, Values, Op, End>& s, Count target,
             [[maybe_unused]] MayLead may_lead) {
  constexpr bool three_parts = is_instance_of<by_two_tests, Rule>;
  auto count = launch::unwrap(target);
  if (s.size() == 0) return launch::enqueue_zero(q, count, three_parts ? 2 : 1);
  if constexpr (measures_runs<Values, decltype(launch::device_callable(s.op))>) {
    auto lengths = launch::unwrap(s.second);
    launch::enqueue_run_ends(q, s, device::run_lengths<decltype(lengths), value_t<Values>>{{}, lengths, *s.values},
                             count);
  } else if constexpr (is_given<Op>) {
    launch::enqueue_by_key(q, s, count, may_lead);
  } else if constexpr (is_given<Values>) {
    using item = selected_t<In, Values>;
    auto keys = launch::lower_source(s.first);
    auto values = launch::lower_source(s.values);
    auto keys_out = launch::unwrap(s.out);
    auto out = launch::unwrap(s.second);
    launch::enqueue_selection<item>(q, device::paired_view<item, decltype(keys), decltype(values)>{keys, values},
                                    s.size(), launch::lower_rule<decltype(keys)>(s.rule),
                                    device::split_view<decltype(keys_out), decltype(out)>{keys_out, out},
                                    device::no_second_output{}, count);
  } else if constexpr (three_parts) {
    auto passed = launch::unwrap(s.second.passed);
    auto failed = launch::unwrap(s.second.failed);
    using parts = device::two_more_parts<decltype(passed), decltype(failed), decltype(count)>;
    launch::enqueue_items(q, s, parts{{}, passed, failed, count}, count);
  } else if constexpr (is_instance_of<partitioning, Rule>) {
    launch::enqueue_partition(q, s, typename Rule::rest{}, count);
  } else if constexpr (is_given<Second>) {
    auto rest = launch::unwrap(s.second);
    launch::enqueue_items(q, s, device::rejected_items<decltype(rest)>{{}, rest}, count);
  } else {
    launch::enqueue_items(q, s, device::no_second_output{}, count);
  }
}

/// `keys_may_lead` for a call in two phases. It has no value while the memory is measured, since a caller who asks for
/// its size may pass other addresses.
template <class Selection>
auto keys_may_lead_once_live([[maybe_unused]] const queue& q, [[maybe_unused]] const Selection& s) {
  if constexpr (cstd::is_same_v<decltype(launch::keys_may_lead(s)), bool>) {
    return q.live() ? std::optional(launch::keys_may_lead(s)) : std::nullopt;
  } else {
    return cstd::false_type{};
  }
}

/// `enqueue` for keys with values, which are left unread unless they are kept, if no output can overwrite them. It
/// too measures the memory for both ways.
template <class Selection, class Count>
void enqueue_sparing_values(queue& q, const Selection& s, Count count) {
  if constexpr (covers_arrays<decltype(s.values)> && covers_arrays<decltype(s.out)> &&
                covers_arrays<decltype(s.second)>) {
    constexpr int pair_bytes = sizeof(selected_t<decltype(s.first), decltype(s.values)>);
    const auto spares = [&](const auto& out) {
      return launch::overlaps_at_most(overlap::none, s.values, out, s.size());
    };
    if (s.size() > 0 &&
        (!q.live() || (schedule::spares_values(s.size(), pair_bytes) && spares(s.out) && spares(s.second)))) {
      auto values = launch::lower_source(s.values);
      auto out = launch::unwrap(s.second);
      using kept = device::kept_values<value_t<decltype(s.values)>, decltype(values), decltype(out)>;
      launch::enqueue_items(q, s, kept{{}, values, out}, launch::unwrap(count));
      if (q.live()) return;
    }
  }
  launch::enqueue(q, s, count, cstd::false_type{});
}

MYSCAN_END_HOST_LAYER
