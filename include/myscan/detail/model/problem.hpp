// The description of a scan. Every front end fills one in, and engines see nothing else.
#pragma once

#include <myscan/detail/base/numbers.hpp>
#include <myscan/detail/iterators/stepping.hpp>
#include <myscan/detail/model/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

enum class scan_kind { inclusive, exclusive };
enum class direction { forward, reverse };

/// A start value, or a proxy that converts to one when the scan runs.
template <class T, class Source = T>
struct init_value {
  using value_type = T;
  static constexpr bool in_memory = !cstd::is_same_v<T, Source>;
  Source source;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit init_value(const Source& source) : source(source) {}
  MYSCAN_COPIED_IN_ANY_SPACE(init_value);
};

/// A start value that is read when the scan runs. No result can replace one that `IsCopy`.
template <class It, class IsCopy = cstd::false_type>
struct init_iterator {
  using value_type = value_t<It>;
  static constexpr bool in_memory = !IsCopy::value;
  It source;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit init_iterator(const It& source) : source(source) {}
  MYSCAN_COPIED_IN_ANY_SPACE(init_iterator);
};

template <class Init>
inline constexpr bool is_init_iterator = is_instance_of<init_iterator, Init>;

/// A start value for each segment, laid out as totals are. Only its segment's total may replace one.
template <class It, class Value = value_t<It>>
struct init_sequence {
  using value_type = Value;
  static constexpr bool in_memory = false;
  It source;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit init_sequence(const It& source) : source(source) {}
  MYSCAN_COPIED_IN_ANY_SPACE(init_sequence);
};

template <class Init>
inline constexpr bool is_init_sequence = is_instance_of<init_sequence, Init>;

MYSCAN_ANY_SPACE
template <class Acc, class Init>
MYSCAN_HOST_DEVICE Acc read_init(Init& init) {
  if constexpr (is_init_iterator<Init>) {
    const typename Init::value_type value = *init.source;
    return static_cast<Acc>(detail::castable<Acc>(value));
  } else {
    const typename Init::value_type& value = init.source;
    return static_cast<Acc>(detail::castable<Acc>(value));
  }
}

/// Whether the start value lies in memory, where the scan's own results may replace it.
template <class Init>
inline constexpr bool is_in_memory = Init::in_memory;
template <>
inline constexpr bool is_in_memory<none> = false;

/// The compile-time part of a problem. Items have the type `Value`, after any transform, and are converted to `Acc`
/// before the operator sees them.
template <class Value, class Acc, scan_kind Kind, direction Direction = direction::forward>
struct scan_mode {
  using value_type = Value;
  using accumulator = Acc;
  static constexpr bool exclusive = Kind == scan_kind::exclusive;
  static constexpr bool reverse = Direction == direction::reverse;
};

/// `End` is `In`, or `index_t` for an input that is given by its length.
MYSCAN_ANY_SPACE
template <class In, class End>
MYSCAN_HOST_DEVICE index_t size_of([[maybe_unused]] const In& first, const End& end) {
  if constexpr (cstd::is_same_v<End, In>) {
    return detail::length_of(first, end);
  } else {
    return end;
  }
}

template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
struct problem {
  using mode = Mode;
  static_assert(is_given<Init> || !Mode::exclusive);

  In first;
  End end;
  Out out;
  Op op;
  Init init;
  Segments segments;
  Totals totals;
  Transform transform;

  MYSCAN_ANY_SPACE
  ~problem() = default;

  MYSCAN_HOST_DEVICE index_t size() const { return detail::size_of(first, end); }

  MYSCAN_HOST_DEVICE bool is_empty() const {
    if constexpr (cstd::is_same_v<End, In>) {
      return detail::is_empty_range(first, end);
    } else {
      return end == 0;
    }
  }

  /// Whether there are totals to write even if the input is empty.
  MYSCAN_HOST_DEVICE bool has_empty_totals() const {
    return is_given<Totals> && detail::count_segments(segments, 0) > 0;
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE In last() const {
    if constexpr (cstd::is_same_v<End, In>) {
      return end;
    } else {
      return detail::advanced(first, end);
    }
  }
};

MYSCAN_ANY_SPACE
template <class Mode, class In, class End, class Out, class Op, class Init, class Segments = none, class Totals = none,
          class Transform = none>
MYSCAN_HOST_DEVICE auto make_problem(In first, End end, Out out, Op op, Init init, Segments segments = {},
                                     Totals totals = {}, Transform transform = {}) {
  return problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>{first, end,      out,    op,
                                                                            init,  segments, totals, transform};
}

}  // namespace detail
MYSCAN_END_NAMESPACE
