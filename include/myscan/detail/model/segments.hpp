// The ways to cut an input into segments.
#pragma once

#include <myscan/detail/base/traits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Neighbours share a segment where `same(previous key, current key)`. `count` gets how many there are.
template <class Keys, class Predicate, class Count = none>
struct key_segments {
  Keys keys;
  Predicate same;
  Count count;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE key_segments(const Keys& keys, const Predicate& same, const Count& count = {})
      : keys(keys), same(same), count(count) {}
  MYSCAN_COPIED_IN_ANY_SPACE(key_segments);
};

/// Where the number of segments goes, if anywhere.
template <class Segments>
struct count_in : type_is<none> {};
template <class Keys, class Predicate, class Count>
struct count_in<key_segments<Keys, Predicate, Count>> : type_is<Count> {};

template <class Segments>
inline constexpr bool writes_count = is_given<typename count_in<Segments>::type>;

/// Segment s is [offsets[s], offsets[s + 1]).
template <class Offsets>
struct offset_segments {
  Offsets offsets;
  index_t count;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE offset_segments(const Offsets& offsets, index_t count) : offsets(offsets), count(count) {}
  MYSCAN_COPIED_IN_ANY_SPACE(offset_segments);
};

/// `length` items, which are read from `source` on and written from `target` on.
struct listed_segment {
  index_t source;
  index_t target;
  index_t length;

  MYSCAN_HOST_DEVICE constexpr bool precedes(const listed_segment& next) const {
    return source + length == next.source && target + length == next.target;
  }
};

/// Segment s is [begins[s], ends[s]), or empty if that is backwards. Its results go from `targets[s]` on, or with no
/// `Targets` to the same positions. Begins and ends are compared as `Offset`s.
template <class Offset, class Begins, class Ends, class Targets>
struct listed_segments {
  using offset = Offset;
  static constexpr bool has_targets = is_given<Targets>;
  Begins begins;
  Ends ends;
  Targets targets;
  index_t count;

#ifdef __CUDACC__
  MYSCAN_DEVICE listed_segment at(index_t s) {
    const auto begin = static_cast<Offset>(begins[s]);
    const auto source = static_cast<index_t>(begin);
    const auto end = static_cast<Offset>(ends[s]);
    listed_segment segment{source, source, begin < end ? static_cast<index_t>(end) - source : 0};
    if constexpr (has_targets) segment.target = static_cast<index_t>(targets[s]);
    return segment;
  }

  /// Says that segment `s` has this `place` among those with items, or is `empty`.
  MYSCAN_DEVICE static void note(index_t /*s*/, index_t /*place*/, bool /*empty*/) {}
#endif
};

/// The data is [outer][length].
struct row_segments {
  index_t length;
};

/// The data is [outer][length][stride], and a segment runs along the middle axis.
struct column_segments {
  index_t length;
  index_t stride;
  index_t empty_count = 0;  // the segments if `length` is 0, which only the shape of an mdspan tells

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

/// A dimension of an mdspan, which the front end turns into `column_segments`.
struct axis_number {
  index_t dimension;
};

template <class Segments>
inline constexpr bool is_numbered =
    is_instance_of<offset_segments, Segments> || is_one_of<Segments, row_segments, column_segments>;

/// The number of totals that a scan of `size` items has, or with keys the least that it can have.
template <class Segments>
MYSCAN_HOST_DEVICE index_t count_segments([[maybe_unused]] const Segments& segments, [[maybe_unused]] index_t size) {
  if constexpr (is_instance_of<offset_segments, Segments>) {
    return segments.count;
  } else if constexpr (cstd::is_same_v<Segments, row_segments>) {
    return size == 0 ? 0 : size / segments.length;
  } else if constexpr (cstd::is_same_v<Segments, column_segments>) {
    return size == 0 ? segments.empty_count : size / segments.length;
  } else {
    return is_instance_of<key_segments, Segments> && size == 0 ? 0 : 1;
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
