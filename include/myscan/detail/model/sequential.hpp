// The sequential engine: host data, and calls from device code.
#pragma once

#include <myscan/detail/model/identity.hpp>
#include <myscan/detail/model/sequential_columns.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::sequential {

/// What the operator gets for an item: an accumulator, as on the GPU. But a scan with an init may fold items into
/// something else, such as letters into a string, and then they stay as they are.
template <class Op, class Value, class Acc, bool HasInit>
MYSCAN_HOST_DEVICE constexpr auto operand_for() {
  if constexpr (!HasInit || cstd::is_convertible_v<Value, Acc> ||
                (is_built_in_number<Value> && is_built_in_number<Acc>)) {
    return type_is<Acc>{};
  } else if constexpr (!cstd::is_constructible_v<Acc, Value&> && !(is_number<Value> && is_number<Acc>)) {
    return type_is<Value>{};
  } else {
    return type_is<cstd::conditional_t<is_valid<call_t, Op, Acc&, Value&>, Value, Acc>>{};
  }
}

template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
class engine {
  using acc = typename Mode::accumulator;
  using value = typename Mode::value_type;
  using operand = typename decltype(sequential::operand_for<Op, value, acc, is_given<Init>>())::type;
  using start = cstd::conditional_t<is_given<Init>, acc, none>;
  using common_start = cstd::conditional_t<is_init_sequence<Init>, none, start>;
  static constexpr bool reverse = Mode::reverse;
  friend class column_scan<engine, In, Out, Totals>;

 public:
  using problem_type = problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static Out execute(problem_type& p) {
    const common_start init = read_common_start(p);  // once, since a result may overwrite it
    if constexpr (cstd::is_same_v<Segments, column_segments>) {
      return column_scan<engine, In, Out, Totals>::execute(p, init);
    } else if constexpr (reverse) {
      const Out end = detail::advanced(p.out, p.size());
      cursor<In, true> in{p.last()};
      cursor<Out, true> out{end};
      scan_in_order(p, init, in, p.first, out);
      return end;
    } else {
      cursor<In, false> in{p.first};
      cursor<Out, false> out{p.out};
      In last = p.last();
      scan_in_order(p, init, in, last, out);
      return out.it;
    }
  }

 private:
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static common_start read_common_start([[maybe_unused]] problem_type& p) {
    if constexpr (is_given<common_start>) {
      return detail::read_init<acc>(p.init);
    } else {
      return {};
    }
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static decltype(auto) start_of([[maybe_unused]] problem_type& p,
                                                    [[maybe_unused]] const common_start& common,
                                                    [[maybe_unused]] index_t segment) {
    if constexpr (is_init_sequence<Init>) {
      init_iterator<decltype(p.init.source)> own(detail::advanced(p.init.source, segment));
      return detail::read_init<acc>(own);
    } else {
      return common;
    }
  }

  MYSCAN_ANY_SPACE
  template <class Source>
  MYSCAN_HOST_DEVICE static operand read_item([[maybe_unused]] problem_type& p, Source& in) {
    if constexpr (is_given<Transform>) {
      auto&& at = in.enter();
      transform_argument_t<Transform, value_t<In>, decltype(*at)> element = *at;
      auto item = static_cast<value>(p.transform(element));
      in.leave();
      return static_cast<operand>(detail::castable<operand>(item));
    } else {
      value_t<In> item = sequential::read_next(in);
      return static_cast<operand>(detail::castable<operand>(item));
    }
  }

  MYSCAN_ANY_SPACE
  template <class Source, class Sink>
  MYSCAN_HOST_DEVICE static void step(problem_type& p, acc& sum, Source& in, Sink& out) {
    operand item = read_item(p, in);
    take(p, sum, item, out);
  }

  MYSCAN_ANY_SPACE
  template <class Sink>
  MYSCAN_HOST_DEVICE static void take(problem_type& p, acc& sum, operand& item, Sink& out) {
    if constexpr (Mode::exclusive) sequential::write_next(out, sum);
    if constexpr (reverse) {
      sum = static_cast<acc>(p.op(item, sum));
    } else {
      sum = static_cast<acc>(p.op(sum, item));
    }
    if constexpr (!Mode::exclusive) sequential::write_next(out, sum);
  }

  /// Scans a segment of at least one item, and returns its total.
  MYSCAN_ANY_SPACE
  template <class Source, class Sink, class Boundary>
  MYSCAN_HOST_DEVICE static acc scan_segment(problem_type& p, [[maybe_unused]] const start& init, Source& in, Sink& out,
                                             Boundary& boundary) {
    if constexpr (is_given<Init>) {
      acc sum = init;
      do {
        step(p, sum, in, out);
      } while (boundary.continues());
      return sum;
    } else {
      acc sum = read_item(p, in);
      sequential::write_next(out, sum);
      while (boundary.continues()) step(p, sum, in, out);
      return sum;
    }
  }

  /// Scans segment number `segment`, which may be empty, and writes its total.
  MYSCAN_ANY_SPACE
  template <class Source, class Sink, class Boundary>
  MYSCAN_HOST_DEVICE static void scan_with_total(problem_type& p, const common_start& common, Source& in, Sink& out,
                                                 bool empty, Boundary boundary, index_t segment) {
    const start& init = start_of(p, common, segment);
    if (empty) {
      write_empty_total(p, init, segment);
    } else if constexpr (is_given<Totals>) {
      sequential::write_to(detail::advanced(p.totals, segment), scan_segment(p, init, in, out, boundary));
    } else {
      scan_segment(p, init, in, out, boundary);
    }
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void write_empty_total([[maybe_unused]] problem_type& p, [[maybe_unused]] const start& init,
                                                   [[maybe_unused]] index_t segment) {
    if constexpr (is_given<Totals> && is_given<Init>) {
      sequential::write_to(detail::advanced(p.totals, segment), init);
    } else if constexpr (is_given<Totals> && cstd::is_default_constructible_v<acc>) {
      sequential::write_to(detail::advanced(p.totals, segment), detail::default_start<Op, acc>());
    }
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void scan_in_order(problem_type& p, const common_start& init, cursor<In, reverse>& in,
                                               In& stop, cursor<Out, reverse>& out) {
    [[maybe_unused]] range_boundary<In> range{in.it, stop};
    if constexpr (!is_given<Segments>) {
      scan_with_total(p, init, in, out, !range.continues(), range, 0);
    } else if constexpr (is_instance_of<key_segments, Segments>) {
      [[maybe_unused]] const index_t count = range.continues() ? scan_by_keys(p, init, in, range, out) : 0;
      if constexpr (writes_count<Segments>) sequential::write_to(p.segments.count, count);
    } else if constexpr (cstd::is_same_v<Segments, row_segments>) {
      const index_t length = p.segments.length;
      const index_t rows = length == 0 ? 0 : p.size() / length;
      for (index_t i = 0; i < rows; ++i) {
        scan_with_total(p, init, in, out, false, counted_boundary{length}, reverse ? rows - 1 - i : i);
      }
    } else {
      scan_by_offsets(p, init, in, out);
    }
  }

  /// Returns the number of segments, of which there must be one.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static index_t scan_by_keys(problem_type& p, const common_start& init, cursor<In, reverse>& in,
                                                 range_boundary<In> range, cursor<Out, reverse>& out) {
    using keys_type = decltype(p.segments.keys);
    constexpr bool counts_first = reverse && is_given<Totals>;  // since the totals are written from their end
    const index_t counted = counts_first ? count_by_keys(p) : 0;
    [[maybe_unused]] cursor<Totals, reverse> totals{first_total(p, counted)};
    cursor<keys_type, reverse> keys{detail::advanced(p.segments.keys, reverse ? p.size() : 0)};
    key_boundary<range_boundary<In>, keys_type, decltype(p.segments.same), reverse> boundary{
        range, keys, p.segments.same, sequential::read_next(keys)};
    index_t count = 0;
    for (; range.continues(); ++count) {
      // The last segment that was counted takes all that is left, even if the predicate would now say otherwise.
      [[maybe_unused]] acc total = counts_first && count + 1 == counted ? scan_segment(p, init, in, out, range)
                                                                        : scan_segment(p, init, in, out, boundary);
      if constexpr (is_given<Totals>) sequential::write_next(totals, total);
    }
    return counts_first ? counted : count;
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static Totals first_total(problem_type& p, [[maybe_unused]] index_t count) {
    if constexpr (reverse && is_given<Totals>) {
      return detail::advanced(p.totals, count);
    } else {
      return p.totals;
    }
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static index_t count_by_keys(problem_type& p) {
    using keys_type = decltype(p.segments.keys);
    cursor<keys_type, false> keys{p.segments.keys};
    key_boundary<counted_boundary, keys_type, decltype(p.segments.same), false> boundary{
        {p.size()}, keys, p.segments.same, sequential::read_next(keys)};
    index_t count = 0;
    while (boundary.range.remaining > 0) count += boundary.continues() ? 0 : 1;
    return count;
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static void scan_by_offsets(problem_type& p, const common_start& init, cursor<In, reverse>& in,
                                                 cursor<Out, reverse>& out) {
    const index_t count = p.segments.count;
    const index_t size = p.size();
    cursor<decltype(p.segments.offsets), reverse> offsets{
        detail::advanced(p.segments.offsets, reverse ? count + 1 : 0)};
    index_t done = 0;
    for (index_t i = -1; i < count; ++i) {
      // Device code has no way to report bad offsets, so they are confined to the input.
      const index_t offset = detail::clamped<index_t>(static_cast<index_t>(sequential::read_next(offsets)), 0, size);
      const index_t length = detail::larger<index_t>((reverse ? size - offset : offset) - done, 0);
      if (i < 0) {
        in.skip(length);
        out.skip(length);
      } else {
        scan_with_total(p, init, in, out, length == 0, counted_boundary{length}, reverse ? count - 1 - i : i);
      }
      done += length;
    }
    out.skip(size - done);
  }
};

/// Solves the problem in the calling thread, and returns the end of the output.
MYSCAN_ANY_SPACE
template <class... Members>
MYSCAN_HOST_DEVICE auto execute(problem<Members...>& p) {
  return engine<Members...>::execute(p);
}

}  // namespace detail::sequential
MYSCAN_END_NAMESPACE
