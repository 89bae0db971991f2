// Turns the arguments of myscan::scan into a problem.
#pragma once

#include <stdexcept>

#include <myscan/detail/api/accumulator.hpp>
#include <myscan/detail/api/start.hpp>
#include <myscan/detail/model/identity.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

MYSCAN_HOST_DEVICE inline void require([[maybe_unused]] bool holds, [[maybe_unused]] const char* message) {
#ifdef __CUDA_ARCH__
  if (!holds) __trap();
#else
  if (!holds) throw std::invalid_argument(message);
#endif
}

/// Rejects what can be known to be wrong without reading any data.
template <class In, class End, class Segments>
MYSCAN_HOST_DEVICE void check_segments([[maybe_unused]] const In& first, [[maybe_unused]] const End& end,
                                       [[maybe_unused]] const Segments& segments) {
  if constexpr (is_instance_of<offset_segments, Segments>) {
    api::require(segments.count >= 0, "myscan::by_offsets: m segments need m + 1 offsets");
  } else if constexpr (cstd::is_same_v<Segments, row_segments>) {
    api::check_segments(first, end, column_segments{segments.length, 1});
  } else if constexpr (cstd::is_same_v<Segments, column_segments>) {
    api::require(segments.divides(detail::size_of(first, end)),
                 "myscan::along: length times stride must be positive and divide the number of items");
  }
}

/// The problem's init for the one among the options, which may be a proxy.
template <class Given>
struct scan_start : type_is<Given> {};
template <class T>
struct scan_start<init_value<T>> : start_for<T> {};

MYSCAN_ANY_SPACE
template <class Acc, class Op, scan_kind Kind, class Given>
MYSCAN_HOST_DEVICE auto init_for([[maybe_unused]] const Given& given) {
  if constexpr (is_given<Given>) {
    return typename scan_start<Given>::type(given.source);
  } else if constexpr (Kind == scan_kind::exclusive && cstd::is_default_constructible_v<Acc>) {
    return init_value<Acc>{detail::default_start<Op, Acc>()};
  } else if constexpr (Kind == scan_kind::exclusive) {
    static_assert(refused<Acc>,
                  "An exclusive scan of a type with no default constructor needs myscan::init or myscan::init_from.");
    return init_iterator<const Acc*>(nullptr);  // so that no second error follows
  } else {
    return none{};
  }
}

MYSCAN_ANY_SPACE
template <class Segments, class Count>
MYSCAN_HOST_DEVICE auto with_count(const Segments& segments, [[maybe_unused]] const Count& count) {
  if constexpr (is_instance_of<key_segments, Segments>) {
    return key_segments<decltype(segments.keys), decltype(segments.same), Count>(segments.keys, segments.same, count);
  } else {
    return segments;
  }
}

/// The problem for a front end that has settled the accumulator and the operator.
MYSCAN_ANY_SPACE
template <class Acc, class In, class End, class Out, class Op, class... Options>
MYSCAN_HOST_DEVICE auto problem_with(In first, End end, Out out, Op op, const Options&... options) {
  using given = scan_options<Options...>;
  using segments = typename given::segments;
  static_assert(!cstd::is_same_v<segments, axis_number>,
                "myscan::axis is for a scan of mdspans. With iterators, use myscan::along.");
  constexpr bool by_keys = is_instance_of<key_segments, segments>;
  static_assert(by_keys || given::template count<role::count> == 0,
                "myscan::count_to counts the segments of by_keys or by_flags. Others are counted beforehand.");
  constexpr bool inits_fit = !is_init_sequence<typename given::init> || is_numbered<segments>;
  static_assert(inits_fit, "myscan::init_each needs segments that are numbered: by_offsets, along or axis.");
  static_assert(given::way == direction::forward || !cstd::is_void_v<value_t<Out>> || is_random_access<Out>,
                "myscan::reverse writes from the end, so the output cannot be an inserter.");
  static_assert(given::way == direction::forward || !by_keys || !cstd::is_void_v<value_t<typename given::totals>> ||
                    is_random_access<typename given::totals>,
                "myscan::reverse writes the totals of keys from the end, so they cannot go to an inserter.");

  if constexpr (inits_fit && !cstd::is_same_v<segments, axis_number>) {
    const auto cuts = api::with_count(detail::find_option<role::segments>(none{}, options...),
                                      detail::find_option<role::count>(none{}, options...));
    api::check_segments(first, end, cuts);
    return detail::make_problem<scan_mode<value_t<In>, Acc, given::kind, given::way>>(
        first, end, out, op, api::init_for<Acc, Op, given::kind>(detail::find_option<role::init>(none{}, options...)),
        cuts, detail::find_option<role::totals>(none{}, options...));
  } else {
    return api::problem_with<Acc>(first, end, out, op);  // so that no second error follows
  }
}

MYSCAN_ANY_SPACE
template <class In, class End, class Out, class... Options>
MYSCAN_HOST_DEVICE auto scan_problem(In first, End end, Out out, const Options&... options) {
  using given = scan_options<Options...>;
  using acc = typename scan_accumulator<In, Out, typename given::op, typename scan_start<typename given::init>::type,
                                        typename given::totals, typename given::accumulator>::type;
  // The layers below know the standard operators by libcu++'s names.
  auto op = launch::device_callable(detail::find_option<role::op>(cstd::plus<>{}, options...));
  return api::problem_with<acc>(first, end, out, op, options...);
}

MYSCAN_END_HOST_LAYER
