// A rank's two passes: summarise its part, and scan it from what the ranks before it carry over.
#pragma once

#include <thrust/iterator/zip_iterator.h>

#include <memory>
#include <optional>

#include <myscan/detail/front/checks.hpp>
#include <myscan/detail/front/side.hpp>
#include <myscan/detail/mpi/exchange.hpp>

MYSCAN_BEGIN_HOST_LAYER(mpi)

/// A scan of which only the total is kept.
template <class Value, direction Way, class In, class T, class Op, class Init, class Transform = none>
auto reduction(In first, index_t size, front::total_slot<T> total, Op op, Init init, Transform transform = {}) {
  return detail::make_problem<scan_mode<Value, T, scan_kind::inclusive, Way>>(first, size, thrust::discard_iterator<>{},
                                                                              op, init, none{}, total, transform);
}

/// Summarises a range with keys. "First" and "last" segment are meant in the direction of the scan.
template <class Key, class Acc>
struct keyed_summary {
  index_t lead;  // the length of the first segment
  Key left_key;
  Key right_key;
  Acc value;  // of the last segment
  bool cut;   // whether there is more than one
};

// The second pass calls the user's functions directly, so the compiler still checks where they can run.

template <class Key, class Acc>
struct summarize_item {
  MYSCAN_ANY_SPACE
  template <class Pair>
  MYSCAN_HOST_DEVICE keyed_summary<Key, Acc> operator()(const Pair& item) const {
    return {1, cstd::get<0>(item), cstd::get<0>(item), static_cast<Acc>(detail::castable<Acc>(cstd::get<1>(item))),
            false};
  }
};

template <bool Reverse, class Op, class Predicate>
struct join_keyed {
  Op op;
  Predicate same;

  MYSCAN_ANY_SPACE
  template <class Key, class Acc>
  MYSCAN_HOST_DEVICE keyed_summary<Key, Acc> operator()(keyed_summary<Key, Acc> left, keyed_summary<Key, Acc> right) {
    const auto joined = static_cast<bool>(same(left.right_key, right.left_key));
    const keyed_summary<Key, Acc> earlier = Reverse ? right : left;
    const keyed_summary<Key, Acc> later = Reverse ? left : right;
    return {earlier.lead + (joined && !earlier.cut ? later.lead : 0), left.left_key, right.right_key,
            joined && !later.cut ? static_cast<Acc>(op(left.value, right.value)) : later.value,
            left.cut || right.cut || !joined};
  }
};

template <class Acc, class Segments>
struct rank_summary : type_is<Acc> {};
template <class Acc, class Keys, class Predicate>
struct rank_summary<Acc, key_segments<Keys, Predicate>> : type_is<keyed_summary<value_t<Keys>, Acc>> {};

/// Even the few summaries of other ranks are joined on the data's side, since the operator may work only there.
template <class Problem>
class rank_scan {
  using mode = typename Problem::mode;
  using acc = typename mode::accumulator;
  static constexpr bool keyed = is_given<decltype(Problem::segments)>;
  static constexpr bool has_total = is_given<decltype(Problem::totals)>;
  static constexpr bool reverse = mode::reverse;

 public:
  using summary = typename rank_summary<acc, decltype(Problem::segments)>::type;

  explicit rank_scan(const Problem& p) : p_(p), size_(p.size()) {}

  template <class Side>
  std::optional<summary> summarize(const Side& side) const {
    if (size_ == 0) return std::nullopt;
    return side.template fetch_total<summary>([&](front::total_slot<summary> total, auto& /*memory*/) {
      if constexpr (keyed) {
        const auto pairs = thrust::make_zip_iterator(cstd::make_tuple(p_.segments.keys, p_.first));
        return mpi::reduction<summary, direction::forward>(pairs, size_, total, summary_op(), none{},
                                                           summarize_item<decltype(summary::left_key), acc>{});
      } else {
        return mpi::reduction<typename mode::value_type, direction::forward>(p_.first, size_, total, p_.op, none{});
      }
    });
  }

  template <class Side>
  void finish(const Side& side, const gathered<summary>& ranks) const {
    // All that needs the init comes before the first result is written, since it may be a proxy for an item.
    const summary* const all = ranks.summaries.data();
    const std::size_t first = reverse ? ranks.own + 1 : 0;
    const std::size_t count = size_ == 0 ? 0 : (reverse ? ranks.summaries.size() - first : ranks.own);
    const index_t carried = count > 0 ? items_that_continue(side, all + ranks.own) : 0;
    std::optional<acc> start;
    std::optional<acc> total;
    if (carried > 0) start.emplace(carry(side, all + first, count));
    if (has_total && !ranks.summaries.empty()) total.emplace(carry(side, all, ranks.summaries.size()));

    if (carried < size_) scan_part(side, reverse ? 0 : carried, size_ - carried, p_.init, p_.segments);
    if (start) scan_part(side, reverse ? size_ - carried : 0, carried, init_value<acc>{*start}, none{});
    if constexpr (has_total) {
      // The total of no items is the init, so an empty scan delivers a value to wherever the total goes.
      const auto deliver = [&](auto init) {
        using delivery = scan_mode<typename mode::value_type, acc, scan_kind::inclusive>;
        side.run(detail::make_problem<delivery>(p_.first, index_t{0}, p_.out, p_.op, init, none{}, p_.totals));
      };
      if (!total) return deliver(p_.init);
      deliver(init_value<acc>{*total});
    }
  }

 private:
  [[nodiscard]] auto summary_op() const {
    if constexpr (keyed) {
      auto op = launch::device_callable(p_.op);
      auto same = launch::device_callable(p_.segments.same);
      return join_keyed<reverse, decltype(op), decltype(same)>{op, same};
    } else {
      return p_.op;
    }
  }

  template <direction Way, class Side, class T, class Op, class Init>
  static T reduce(const Side& side, const T* items, std::size_t count, const Op& op, const Init& init) {
    if (count == 1 && !is_given<Init>) return *items;
    return side.template fetch_total<T>([&](front::total_slot<T> total, auto& memory) {
      const auto size = static_cast<index_t>(count);
      return mpi::reduction<T, Way>(memory.upload(items, size), size, total, op, init);
    });
  }

  /// The running value, with the init, after the ranks with these summaries.
  template <class Side>
  acc carry(const Side& side, const summary* summaries, std::size_t count) const {
    constexpr direction way = reverse ? direction::reverse : direction::forward;
    if constexpr (keyed) {
      const acc value = reduce<direction::forward>(side, summaries, count, summary_op(), none{}).value;
      return reduce<way>(side, std::addressof(value), 1, p_.op, p_.init);
    } else {
      return reduce<way>(side, summaries, count, p_.op, p_.init);
    }
  }

  /// How many of this rank's items belong to a segment that began on an earlier rank.
  template <class Side>
  index_t items_that_continue([[maybe_unused]] const Side& side, [[maybe_unused]] const summary* own) const {
    if constexpr (keyed) {
      // If the neighbour counts as one segment of no length, the lead of the two together is the answer.
      summary pair[] = {own[reverse ? 0 : -1], own[reverse ? 1 : 0]};
      pair[reverse ? 1 : 0].lead = 0;
      pair[reverse ? 1 : 0].cut = false;
      return reduce<direction::forward>(side, pair, 2, summary_op(), none{}).lead;
    } else {
      return size_;
    }
  }

  template <class Side, class Init, class Segments>
  void scan_part(const Side& side, index_t start, index_t count, const Init& init, const Segments& segments) const {
    side.run(detail::make_problem<mode>(detail::advanced(p_.first, start), count, detail::advanced(p_.out, start),
                                        p_.op, init, from(start, segments)));
  }

  static none from(index_t /*start*/, none /*segments*/) { return {}; }
  template <class Keys, class Predicate>
  static key_segments<Keys, Predicate> from(index_t start, const key_segments<Keys, Predicate>& segments) {
    return {detail::advanced(segments.keys, start), segments.same};
  }

  const Problem& p_;
  index_t size_;
};

template <class Policy, class Problem>
auto scan_across(Policy& policy, MPI_Comm handle, const Problem& p) -> decltype(p.out) {
  if constexpr (front::is_sound<Problem>) {
    using summary = typename rank_scan<Problem>::summary;
    static_assert(cstd::is_trivially_destructible_v<summary>,
                  "Values and keys travel between ranks as bytes, so they cannot own memory.");
    const communicator ranks(handle);
    const rank_scan<Problem> own(p);
    const auto on_own_side = [&](auto pass) { return front::on_side_of("myscan::mpi::scan", policy, p, pass); };
    const auto summaries =
        mpi::exchange<summary>(ranks, [&] { return on_own_side([&](auto side) { return own.summarize(side); }); });
    on_own_side([&](auto side) { own.finish(side, summaries); });
  }
  return detail::advanced(p.out, p.size());
}

MYSCAN_END_HOST_LAYER
