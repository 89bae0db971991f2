// What the host does for a reduction by key. It becomes a scan by key that stores only its totals.
#pragma once

#include <myscan/detail/model/selection.hpp>
#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/select/agent.hpp>
#include <myscan/detail/select/reduce_agent.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class T>
inline constexpr bool is_counter = cstd::is_integral_v<T> && !cstd::is_same_v<T, bool> && sizeof(T) <= 8;

/// Whether the totals of a reduction are the lengths of the runs times a constant.
template <class Values, class Op>
inline constexpr bool measures_runs = false;
template <class Values, class T>
inline constexpr bool measures_runs<Values, cstd::plus<T>> =
    (is_constant_iterator<Values> || is_instance_of<ones, Values>) && is_counter<value_t<Values>> && is_counter<T> &&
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

/// Selects the last key of each run.
template <class Selection, class Second, class Count>
void enqueue_run_ends(queue& q, const Selection& s, Second second, Count count) {
  auto keys = launch::lower_source(s.first);
  auto same = launch::device_callable(s.rule.test);
  using rule =
      device::run_test<decltype(same), cstd::true_type, device::tests_in_stripes<decltype(same), decltype(keys)>>;
  auto out = launch::unwrap(s.out);
  using job = device::select_job<value_t<decltype(s.first)>, decltype(keys), rule, decltype(out), Second, Count>;
  launch::enqueue_tiles<device::select_agent>(q, job{keys, s.size(), rule{{}, same}, out, second, count});
}

/// Keys that registers cannot hold are selected by a kernel of their own, which also gives the tails, if they
/// `may_lead`. If that is an empty optional, both ways are taken, to measure their memory.
template <class Selection, class Count, class MayLead>
void enqueue_by_key(queue& q, const Selection& s, Count count, [[maybe_unused]] MayLead may_lead) {
  using key = value_t<decltype(s.first)>;
  using value = value_t<decltype(s.values)>;
  auto keys = launch::lower_source(s.first);
  [[maybe_unused]] auto keys_out = launch::unwrap(s.out);
  const auto scan_by = [&](auto tails) {
    return launch::make_job<scan_mode<value, value, scan_kind::inclusive>>(
        launch::lower_source(s.values), launch::unwrap(s.second), s.size(), launch::device_callable(s.op), none{},
        device::counted_segments<decltype(tails), Count>{tails, count});
  };
  [[maybe_unused]] const auto scan_by_keys = [&] {
    return scan_by(launch::segments_of_keys<key>(q, keys, launch::device_callable(s.rule.test), s.size()));
  };
  using layout = device::scan_layout<decltype(scan_by(device::by_bitmap{})), tuned_for::latency>;

  if constexpr (is_discard_iterator<decltype(s.out)>) {
    launch::enqueue_reduction(q, scan_by_keys(), device::no_key_output{});
  } else if constexpr (device::can_hold_keys<key, layout>) {
    q.yields = true;  // later tiles would wait through the long last step of a block that had drawn its next
    launch::enqueue_reduction(q, scan_by_keys(), device::held_keys<key, decltype(keys_out)>{{}, keys_out});
  } else {
    if constexpr (!cstd::is_same_v<MayLead, cstd::false_type>) {
      if (may_lead != false) {
        const device::by_bitmap tails{{}, launch::take_bitmap(q, s.size())};
        launch::enqueue_run_ends(q, s, device::saved_flags{{}, tails.bitmap}, none{});
        launch::enqueue_reduction(q, scan_by(tails), device::no_key_output{});
      }
      if (may_lead == true) return;
    }
    const auto scan = scan_by_keys();
    launch::enqueue_reduction(q, scan, launch::take_key_store<key, layout>(q, keys, keys_out, s.size()));
  }
}

MYSCAN_END_HOST_LAYER
