// A rank's two passes: summarise its part, and scan it from what the ranks before it carry over.
#pragma once

#include <thrust/iterator/zip_iterator.h>

#include <optional>

#include <myscan/detail/mpi/sides.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::mpi {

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
    return {1, thrust::get<0>(item), thrust::get<0>(item), static_cast<Acc>(thrust::get<1>(item)), false};
  }
};

template <bool Reverse, class Op, class Predicate>
struct join_keyed {
  Op op;
  Predicate same;

  MYSCAN_ANY_SPACE
  template <class Key, class Acc>
  MYSCAN_HOST_DEVICE keyed_summary<Key, Acc> operator()(keyed_summary<Key, Acc> left, keyed_summary<Key, Acc> right) {
    const bool joined = same(left.right_key, right.left_key);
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

template <class Problem>
class rank_scan {
  using mode = typename Problem::mode;
  using acc = typename mode::accumulator;
  static constexpr bool keyed = is_given<decltype(Problem::segments)>;
  static constexpr bool reverse = mode::reverse;

 public:
  using summary = typename rank_summary<acc, decltype(Problem::segments)>::type;

  explicit rank_scan(const Problem& p) : p_(p), size_(detail::length_of(p.first, p.last)) {}

  [[nodiscard]] index_t size() const { return size_; }

  template <class Side>
  std::optional<summary> summarize(Side& side) const {
    if (size_ == 0) return std::nullopt;
    return side.template fetch<summary>([&](auto* total) {
      if constexpr (keyed) {
        const auto pairs = thrust::make_zip_iterator(thrust::make_tuple(p_.segments.keys, p_.first));
        return reduction<summary, summary, direction::forward>(
            pairs, detail::advanced(pairs, size_), summary_op(), none{},
            summarize_item<decltype(summary::left_key), acc>{}, total);
      } else {
        return reduction<typename mode::value_type, acc, direction::forward>(p_.first, p_.last, p_.op, none{}, none{},
                                                                             total);
      }
    });
  }

  template <class Side>
  void finish(Side& side, const mpi_detail::gathered<summary>& ranks) const {
    const summary* const all = ranks.summaries.data();
    if (size_ > 0) {
      const std::size_t first = reverse ? ranks.own + 1 : 0;
      const std::size_t count = reverse ? ranks.summaries.size() - first : ranks.own;
      const index_t carried = count > 0 ? items_that_continue(side, all + ranks.own) : 0;
      if (carried > 0) {
        scan_part(side, reverse ? size_ - carried : 0, carried, init_value<acc>{carry(side, all + first, count)},
                  none{});
      }
      if (carried < size_) scan_part(side, reverse ? 0 : carried, size_ - carried, p_.init, p_.segments);
    }
    if constexpr (is_given<decltype(Problem::totals)>) {
      // The total of no items is the init, so an empty scan delivers a value to wherever the total goes.
      const auto deliver = [&](auto init) {
        using delivery = scan_mode<typename mode::value_type, acc, scan_kind::inclusive>;
        side.run(detail::make_problem<delivery>(p_.first, p_.first, p_.out, p_.op, init, none{}, p_.totals));
      };
      if (ranks.summaries.empty()) return deliver(p_.init);
      deliver(init_value<acc>{carry(side, all, ranks.summaries.size())});
    }
  }

 private:
  [[nodiscard]] auto summary_op() const {
    if constexpr (keyed) {
      auto op = detail::device_callable(p_.op);
      auto same = detail::device_callable(p_.segments.same);
      return join_keyed<reverse, decltype(op), decltype(same)>{op, same};
    } else {
      return p_.op;
    }
  }

  template <direction Way, class Side, class T, class Op, class Init>
  static T reduce(Side& side, const T* items, std::size_t count, const Op& op, const Init& init) {
    if (count == 1 && !is_given<Init>) return *items;
    return side.with_items(items, count, [&](const T* first) {
      return side.template fetch<T>(
          [&](auto* total) { return reduction<T, T, Way>(first, first + count, op, init, none{}, total); });
    });
  }

  /// The running value, with the init, after the ranks with these summaries.
  template <class Side>
  acc carry(Side& side, const summary* summaries, std::size_t count) const {
    constexpr direction way = reverse ? direction::reverse : direction::forward;
    if constexpr (keyed) {
      const acc value = reduce<direction::forward>(side, summaries, count, summary_op(), none{}).value;
      return reduce<way>(side, &value, 1, p_.op, p_.init);
    } else {
      return reduce<way>(side, summaries, count, p_.op, p_.init);
    }
  }

  /// How many of this rank's items belong to a segment that began on an earlier rank.
  template <class Side>
  index_t items_that_continue([[maybe_unused]] Side& side, [[maybe_unused]] const summary* own) const {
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
  void scan_part(Side& side, index_t start, index_t count, const Init& init, const Segments& segments) const {
    const auto first = detail::advanced(p_.first, start);
    side.run(detail::make_problem<mode>(first, detail::advanced(first, count), detail::advanced(p_.out, start), p_.op,
                                        init, from(start, segments)));
  }

  static none from(index_t /*start*/, none /*segments*/) { return {}; }
  template <class Keys, class Predicate>
  static key_segments<Keys, Predicate> from(index_t start, const key_segments<Keys, Predicate>& segments) {
    return {detail::advanced(segments.keys, start), segments.same};
  }

  const Problem& p_;
  index_t size_;
};

}  // namespace detail::mpi
MYSCAN_END_NAMESPACE
