// A scan as kernels take it: forward, with any transform folded into the input.
#pragma once

#include <myscan/detail/device/primitives/aggregate.hpp>
#include <myscan/detail/device/tile/bounds.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// `Segments` is a policy: see segments.hpp.
template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals>
struct scan_job {
  using mode = Mode;
  using value_type = typename Mode::value_type;
  using accumulator = typename Mode::accumulator;
  using op_type = Op;
  using segments_type = Segments;
  using aggregate_type = aggregate<held<accumulator>, Segments::has_tails>;
  static constexpr bool exclusive = Mode::exclusive;
  static constexpr bool nested = nests<Op, accumulator>;
  static constexpr bool segmented = Segments::has_tails;
  static constexpr bool has_init = is_given<Init>;
  static constexpr bool has_totals = is_given<Totals>;

  In in;
  Out out;
  index_t size;
  Op op;
  Init init;
  Segments segments;
  Totals totals;

  /// Learns the true size, which may be less than the host's. A kernel calls this first.
  MYSCAN_DEVICE void settle() {
    if constexpr (Segments::sized_on_device) size = segments.settle();
  }

  MYSCAN_HOST_DEVICE index_t row_length() const { return segments.row_length(size); }
};

template <class Mode, class... Members>
inline constexpr bool is_built_in<scan_job<Mode, Members...>> =
    is_built_in<typename Mode::accumulator> && (is_built_in<Members> && ...);
template <class T>
inline constexpr bool is_built_in<init_value<T>> = is_built_in<T>;
template <class It, class IsCopy>
inline constexpr bool is_built_in<init_iterator<It, IsCopy>> = is_built_in<It>;
template <class It, class Value>
inline constexpr bool is_built_in<init_sequence<It, Value>> = is_built_in<It>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
