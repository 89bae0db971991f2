// The description of a scan. Every front end fills one in, and engines see nothing else.
#pragma once

#include <myscan/detail/base/config.hpp>
#include <myscan/detail/base/iterator_traits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

enum class scan_kind { inclusive, exclusive };
enum class direction { forward, reverse };

/// Stands for a part of the problem that was not asked for.
struct none {};

template <class T>
inline constexpr bool is_given = !std::is_same_v<T, none>;

/// A start value, or something that converts to one when the scan runs.
template <class T, class Source = T>
struct init_value {
  using value_type = T;
  Source source;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit init_value(const Source& source) : source(source) {}
  MYSCAN_COPIED_IN_ANY_SPACE(init_value);
};

/// A start value that is read when the scan runs.
template <class It>
struct init_iterator {
  using value_type = value_t<It>;
  It source;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE explicit init_iterator(const It& source) : source(source) {}
  MYSCAN_COPIED_IN_ANY_SPACE(init_iterator);
};

template <class Init>
inline constexpr bool is_init_iterator = is_instance_of<init_iterator, Init>;

MYSCAN_ANY_SPACE
template <class Acc, class Init>
MYSCAN_HOST_DEVICE Acc read_init(Init& init) {
  if constexpr (is_init_iterator<Init>) {
    const typename Init::value_type value = *init.source;
    return static_cast<Acc>(value);
  } else {
    const typename Init::value_type& value = init.source;
    return static_cast<Acc>(value);
  }
}

/// Neighbours share a segment where `same(previous key, current key)`.
template <class Keys, class Predicate>
struct key_segments {
  Keys keys;
  Predicate same;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE key_segments(const Keys& keys, const Predicate& same) : keys(keys), same(same) {}
  MYSCAN_COPIED_IN_ANY_SPACE(key_segments);
};

/// Segment s is [offsets[s], offsets[s + 1]).
template <class Offsets>
struct offset_segments {
  Offsets offsets;
  index_t count;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE offset_segments(const Offsets& offsets, index_t count) : offsets(offsets), count(count) {}
  MYSCAN_COPIED_IN_ANY_SPACE(offset_segments);
};

/// The data is [outer][length].
struct row_segments {
  index_t length;
};

/// The data is [outer][length][stride], and a segment runs along the middle axis.
struct column_segments {
  index_t length;
  index_t stride;

  /// Whether `size` items have this shape for some `outer`.
  MYSCAN_HOST_DEVICE constexpr bool divides(index_t size) const {
    if (length <= 0 || stride <= 0) return size == 0 && length >= 0 && stride >= 0;
    return size % length == 0 && size / length % stride == 0;
  }

  /// The position of a segment's first item. Segments are numbered as [outer][stride].
  MYSCAN_HOST_DEVICE constexpr index_t start_of(index_t segment) const {
    return segment / stride * length * stride + segment % stride;
  }
};

/// The number of totals that a scan of `size` items has.
template <class Segments>
index_t count_segments([[maybe_unused]] const Segments& segments, [[maybe_unused]] index_t size) {
  if constexpr (is_instance_of<offset_segments, Segments>) {
    return segments.count;
  } else if constexpr (std::is_same_v<Segments, row_segments> || std::is_same_v<Segments, column_segments>) {
    return size == 0 ? 0 : size / segments.length;
  } else {
    return 1;
  }
}

/// The compile-time part of a problem. Items have the type `Value`, after any transform, and are converted to `Acc`
/// before the operator sees them.
template <class Value, class Acc, scan_kind Kind, direction Direction = direction::forward>
struct scan_mode {
  using value_type = Value;
  using accumulator = Acc;
  static constexpr bool exclusive = Kind == scan_kind::exclusive;
  static constexpr bool reverse = Direction == direction::reverse;
};

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals, class Transform>
struct problem {
  using mode = Mode;
  static_assert(is_given<Init> || !Mode::exclusive);

  In first;
  In last;
  Out out;
  Op op;
  Init init;
  Segments segments;
  Totals totals;
  Transform transform;

  MYSCAN_ANY_SPACE
  ~problem() = default;
};

MYSCAN_ANY_SPACE
template <class Mode, class In, class Out, class Op, class Init, class Segments = none, class Totals = none,
          class Transform = none>
MYSCAN_HOST_DEVICE auto make_problem(In first, In last, Out out, Op op, Init init, Segments segments = {},
                                     Totals totals = {}, Transform transform = {}) {
  return problem<Mode, In, Out, Op, Init, Segments, Totals, Transform>{first, last,     out,    op,
                                                                       init,  segments, totals, transform};
}

}  // namespace detail
MYSCAN_END_NAMESPACE
