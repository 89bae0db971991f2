// A rank's two passes: reduce its part, and scan it from what the ranks before it carry over.
#pragma once

#include <thrust/iterator/zip_iterator.h>

#include <memory>
#include <optional>
#include <vector>

#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/backend/choice.hpp>
#include <myscan/detail/mpi/exchange.hpp>
#include <myscan/detail/mpi/keyed_aggregate.hpp>

MYSCAN_BEGIN_HOST_LAYER(mpi)

/// A scan of which only the total is kept.
template <class Value, direction Way, class In, class T, class Op, class Init, class Transform = none>
auto reduction(In first, index_t size, backend::total_slot<T> total, Op op, Init init, Transform transform = {}) {
  return detail::make_problem<scan_mode<Value, T, scan_kind::inclusive, Way>>(first, size, thrust::discard_iterator<>{},
                                                                              op, init, none{}, total, transform);
}

/// Stands in for the operator of the host's loop, which then combines the start value last, as the nested order does.
template <class Acc, class Op, bool Reverse>
struct start_last {
  Op op;
  Acc start;
  std::optional<Acc> own{};

  Acc operator()(Acc left, Acc right) {
    Acc& item = Reverse ? left : right;
    own.emplace(own ? static_cast<Acc>(op(*own, item)) : item);
    return static_cast<Acc>(op(start, *own));
  }
};

/// Even the few aggregates of other ranks are combined by the data's backend, since the operator may work only there.
///
/// In the nested order the ranks are one more level: a rank's value is what its scan will end with, less the start
/// value, and the carry reduces these from left to right. So each rank starts from the last result of the one before
/// it.
template <class Problem>
class rank_scan {
  using mode = typename Problem::mode;
  using acc = typename mode::accumulator;
  using op_type = decltype(launch::device_callable(cstd::declval<Problem>().op));
  static constexpr bool keyed = is_given<decltype(Problem::segments)>;
  static constexpr bool has_total = is_given<decltype(Problem::totals)>;
  static constexpr bool reverse = mode::reverse;
  static constexpr direction way = reverse ? direction::reverse : direction::forward;
  static constexpr bool nested = nests<op_type, acc>;

 public:
  using aggregate = typename rank_aggregate<acc, decltype(Problem::segments)>::type;

  explicit rank_scan(const Problem& p) : p_(p), size_(p.size()) {}

  template <class Backend>
  std::optional<aggregate> make_aggregate(const Backend& chosen) {
    if (size_ == 0) return std::nullopt;
    if constexpr (!keyed) {
      return reduce_last(chosen, size_);
    } else if constexpr (nested) {
      using outline = keyed_aggregate<decltype(aggregate::left_key), index_t>;
      const auto keys = fetch<outline>(chosen, p_.segments.keys, aggregate_op(cstd::plus<>{}), count_key{});
      set_apart_ = keys.value;
      return aggregate{keys.lead, keys.left_key, keys.right_key, reduce_last(chosen, set_apart_), keys.cut};
    } else {
      return fetch<aggregate>(chosen, thrust::make_zip_iterator(cstd::make_tuple(p_.segments.keys, p_.first)),
                              aggregate_op(p_.op), item_aggregate<decltype(aggregate::left_key), acc>{});
    }
  }

  template <class Backend>
  void finish(const Backend& chosen, const gathered<aggregate>& ranks) const {
    // All that needs the init comes before the first result is written, since it may be a proxy for an item.
    const auto init = settled_init(chosen);
    const aggregate* const all = ranks.aggregates.data();
    const std::size_t first = reverse ? ranks.own + 1 : 0;
    const std::size_t count = size_ == 0 ? 0 : (reverse ? ranks.aggregates.size() - first : ranks.own);
    const index_t carried = count > 0 ? items_that_continue(chosen, all + ranks.own) : 0;
    std::optional<acc> start;
    std::optional<acc> total;
    if (carried > 0) start.emplace(carry(chosen, init, all + first, count));
    if (has_total && !ranks.aggregates.empty()) total.emplace(carry(chosen, init, all, ranks.aggregates.size()));

    const index_t last = detail::larger(carried, size_ - set_apart_);
    scan_part(chosen, carried, last, init, p_.segments);
    if constexpr (nested && keyed) scan_part(chosen, last, size_, init, none{});
    if (start) scan_part(chosen, 0, carried, init_value<acc>{*start}, none{});
    if constexpr (has_total) {
      // The total of no items is the init, so an empty scan delivers a value to wherever the total goes.
      const auto deliver = [&](auto value) {
        using delivery = scan_mode<typename mode::value_type, acc, scan_kind::inclusive>;
        chosen.execute(detail::make_problem<delivery>(p_.first, index_t{0}, p_.out, p_.op, value, none{}, p_.totals));
      };
      if (!total) return deliver(init);
      deliver(init_value<acc>{*total});
    }
  }

 private:
  template <class Op>
  [[nodiscard]] auto aggregate_op(const Op& given) const {
    auto op = launch::device_callable(given);
    auto same = launch::device_callable(p_.segments.same);
    return combine_keyed<reverse, decltype(op), decltype(same)>{op, same};
  }

  /// Reduces the whole part, as `transform` maps it.
  template <class T, class Backend, class In, class Op, class Transform>
  T fetch(const Backend& chosen, In first, const Op& op, Transform transform) const {
    return chosen.template fetch_total<T>([&](backend::total_slot<T> total, auto& /*memory*/) {
      return mpi::reduction<T, direction::forward>(first, size_, total, op, none{}, transform);
    });
  }

  /// Reduces the `count` items that the scan visits last.
  template <class Backend>
  acc reduce_last(const Backend& chosen, index_t count) const {
    constexpr direction order = nested ? way : direction::forward;
    return chosen.template fetch_total<acc>([&](backend::total_slot<acc> total, auto& /*memory*/) {
      const auto first = detail::advanced(p_.first, reverse ? 0 : size_ - count);
      return mpi::reduction<typename mode::value_type, order>(first, count, total, p_.op, none{});
    });
  }

  /// Reduces items of the host's.
  template <direction Way, class Backend, class T, class Op, class Init>
  static T reduce(const Backend& chosen, const T* items, std::size_t count, const Op& op, const Init& init) {
    if (count == 1 && !is_given<Init>) return *items;
    return chosen.template fetch_total<T>([&](backend::total_slot<T> total, auto& memory) {
      const auto size = static_cast<index_t>(count);
      return mpi::reduction<T, Way>(memory.upload(items, size), size, total, op, init);
    });
  }

  /// The nested order needs the init's value on the host.
  template <class Backend>
  auto settled_init([[maybe_unused]] const Backend& chosen) const {
    auto init = p_.init;
    if constexpr (!nested || !is_given<decltype(init)>) {
      return init;
    } else if constexpr (is_in_memory<decltype(init)>) {
      return init_value<acc>{chosen.template fetch_total<acc>([&](backend::total_slot<acc> total, auto& /*memory*/) {
        return mpi::reduction<typename mode::value_type, way>(p_.first, 0, total, p_.op, init);
      })};
    } else {
      return init_value<acc>{detail::read_init<acc>(init)};
    }
  }

  /// The running value, with the init, after the ranks with these aggregates.
  template <class Backend, class Init>
  acc carry([[maybe_unused]] const Backend& chosen, const Init& init, const aggregate* aggregates,
            std::size_t count) const {
    if constexpr (nested) {
      std::vector<acc> values = values_in_last_segment(chosen, aggregates, count);
      if constexpr (is_given<Init>) values.insert(reverse ? values.end() : values.begin(), init.source);
      return reduce<way>(backend::host_backend{}, values.data(), values.size(), p_.op, none{});
    } else if constexpr (keyed) {
      const acc value = reduce<direction::forward>(chosen, aggregates, count, aggregate_op(p_.op), none{}).value;
      return reduce<way>(chosen, std::addressof(value), 1, p_.op, init);
    } else {
      return reduce<way>(chosen, aggregates, count, p_.op, init);
    }
  }

  /// The values of those ranks that the last segment reaches into.
  template <class Backend>
  std::vector<acc> values_in_last_segment([[maybe_unused]] const Backend& chosen, const aggregate* aggregates,
                                          std::size_t count) const {
    if constexpr (keyed) {
      std::vector<keyed_aggregate<decltype(aggregate::left_key), index_t>> ones;
      std::vector<acc> values;
      for (const aggregate* s = aggregates; s != aggregates + count; ++s) {
        ones.push_back({s->lead, s->left_key, s->right_key, 1, s->cut});
        values.push_back(s->value);
      }
      const index_t spanned =
          reduce<direction::forward>(chosen, ones.data(), count, aggregate_op(cstd::plus<>{}), none{}).value;
      const auto first = reverse ? values.begin() : values.end() - spanned;
      return {first, first + spanned};
    } else {
      return {aggregates, aggregates + count};
    }
  }

  /// How many of this rank's items belong to a segment that began on an earlier rank.
  template <class Backend>
  index_t items_that_continue([[maybe_unused]] const Backend& chosen, [[maybe_unused]] const aggregate* own) const {
    if constexpr (keyed) {
      // If the neighbour counts as one segment of no length, the lead of the two together is the answer.
      aggregate pair[] = {own[reverse ? 0 : -1], own[reverse ? 1 : 0]};
      pair[reverse ? 1 : 0].lead = 0;
      pair[reverse ? 1 : 0].cut = false;
      return reduce<direction::forward>(chosen, pair, 2, aggregate_op(p_.op), none{}).lead;
    } else {
      return size_;
    }
  }

  /// Scans the items from `begin` to `end`, which count in the scan's direction.
  template <class Backend, class Init, class Segments>
  void scan_part(const Backend& chosen, index_t begin, index_t end, const Init& init, const Segments& segments) const {
    if (begin == end && size_ > 0) return;  // an empty part still waits for its stream, if the policy asks for that
    const index_t start = reverse ? size_ - end : begin;
    const auto scan_with = [&](auto op) {
      chosen.execute(detail::make_problem<mode>(detail::advanced(p_.first, start), end - begin,
                                                detail::advanced(p_.out, start), op, init, from(start, segments)));
    };
    if constexpr (nested && cstd::is_same_v<Backend, backend::host_backend> && is_given<Init> && !is_given<Segments>) {
      scan_with(start_last<acc, op_type, reverse>{{}, init.source});
    } else {
      scan_with(p_.op);
    }
  }

  static none from(index_t /*start*/, none /*segments*/) { return {}; }
  template <class Keys, class Predicate>
  static key_segments<Keys, Predicate> from(index_t start, const key_segments<Keys, Predicate>& segments) {
    return {detail::advanced(segments.keys, start), segments.same};
  }

  const Problem& p_;
  index_t size_;
  index_t set_apart_ = 0;  // the last segment of a nested scan by key, which both passes take on its own
};

template <class Policy, class Problem>
auto scan_across(Policy& policy, MPI_Comm handle, const Problem& p) -> decltype(p.out) {
  if constexpr (api::is_sound<Problem>) {
    using aggregate = typename rank_scan<Problem>::aggregate;
    static_assert(cstd::is_trivially_destructible_v<aggregate>,
                  "Values and keys travel between ranks as bytes, so they cannot own memory.");
    const communicator ranks(handle);
    rank_scan<Problem> own(p);
    const auto with_own_backend = [&](auto pass) {
      return backend::with_backend_for("myscan::mpi::scan", policy, p, pass);
    };
    const auto aggregates = mpi::exchange<aggregate>(
        ranks, [&] { return with_own_backend([&](auto chosen) { return own.make_aggregate(chosen); }); });
    with_own_backend([&](auto chosen) { own.finish(chosen, aggregates); });
  }
  return detail::advanced(p.out, p.size());
}

MYSCAN_END_HOST_LAYER
