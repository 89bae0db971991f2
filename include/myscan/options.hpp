// The options of myscan::scan. They may come in any order, each at most once.
#pragma once

#include <myscan/detail/model/option_list.hpp>

MYSCAN_BEGIN_NAMESPACE

/// out[i] leaves in[i] out. With no init, it starts from the identity of a standard operator on numbers, and else from
/// a value-initialised accumulator.
MYSCAN_CONSTANT detail::option<detail::role::exclusive, detail::none> exclusive{detail::none{}};

/// Scans from the right and keeps the order of operands: out[i] = op(in[i], out[i + 1]).
MYSCAN_CONSTANT detail::option<detail::role::reverse, detail::none> reverse{detail::none{}};

/// Converts the items and the init to `T`, and scans in that type. Results are converted as they are written.
template <class T>
MYSCAN_CONSTANT detail::option<detail::role::accumulator, detail::type_is<T>> accumulate_as{detail::type_is<T>{}};

/// The operator, which must be associative. The default is addition.
MYSCAN_ANY_SPACE
template <class Op>
MYSCAN_HOST_DEVICE detail::option<detail::role::op, Op> op(Op f) {
  return {f};
}

/// The value that each segment starts from.
MYSCAN_ANY_SPACE
template <class T>
MYSCAN_HOST_DEVICE detail::option<detail::role::init, detail::init_value<T>> init(T value) {
  return detail::init_value<T>(value);
}

/// As `init`, with the value read from `*source` when the scan runs, in stream order.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE detail::option<detail::role::init, detail::init_iterator<It>> init_from(It source) {
  return detail::init_iterator<It>(source);
}

/// As `init_from`, with a value for each segment of `by_offsets`, `along` or `axis`, laid out as totals are.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE detail::option<detail::role::init, detail::init_sequence<It>> init_each(It first) {
  return detail::init_sequence<It>(first);
}

/// Also writes the reduction, init included: one value, or one for each segment, in their order in memory. An empty
/// input with no segments, or an empty segment, gives the init, or else what `exclusive` starts from. `target` may
/// point where `init_from` or `init_each` does.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE detail::option<detail::role::totals, It> total_to(It target) {
  return {target};
}

/// Also writes the number of segments of `by_keys` or `by_flags`. For `myscan::copy_if` and its kin, see selection.hpp.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE detail::option<detail::role::count, It> count_to(It target) {
  return {target};
}

/// Scans each segment on its own. Neighbours share one where `same(previous key, current key)`.
MYSCAN_ANY_SPACE
template <class It, class Predicate = ::cuda::std::equal_to<>>
MYSCAN_HOST_DEVICE detail::option<detail::role::segments, detail::key_segments<It, Predicate>> by_keys(
    It keys, Predicate same = {}) {
  return detail::key_segments<It, Predicate>(keys, same);
}

/// Scans each segment on its own. A flag that is not zero starts one, in a reverse scan too.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE auto by_flags(It flags) {
  return myscan::by_keys(flags, detail::flag_is_clear{});
}

/// Scans each segment on its own. m + 1 offsets ascend, and may repeat. Items before the first offset, or from
/// the last on, are not written.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE detail::option<detail::role::segments, detail::offset_segments<It>> by_offsets(It first, It last) {
  static_assert(::cuda::std::is_integral_v<detail::value_t<It>>, "myscan::by_offsets takes integers.");
  return detail::offset_segments<It>(first, detail::length_of(first, last) - 1);
}

/// Scans each row of data laid out as [outer][length].
MYSCAN_HOST_DEVICE inline detail::option<detail::role::segments, detail::row_segments> along(
    ::cuda::std::int64_t length) {
  return detail::row_segments{length};
}

/// Scans the middle axis of data laid out as [outer][length][stride]. Totals are laid out as [outer][stride].
MYSCAN_HOST_DEVICE inline detail::option<detail::role::segments, detail::column_segments> along(
    ::cuda::std::int64_t length, ::cuda::std::int64_t stride) {
  return detail::column_segments{length, stride};
}

/// Scans that dimension of an mdspan. Totals are laid out in row-major order of the others, whatever the layout.
MYSCAN_HOST_DEVICE inline detail::option<detail::role::segments, detail::axis_number> axis(
    ::cuda::std::int64_t dimension) {
  return detail::axis_number{dimension};
}

MYSCAN_END_NAMESPACE
