// A problem as kernels take it: forward, with any transform folded into the input.
#pragma once

#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/device/warp/summary.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Mode, class In, class Out, class Op, class Init, class Ends, class Totals>
struct job {
  using value_type = typename Mode::value_type;
  using accumulator = typename Mode::accumulator;
  using op_type = Op;
  static constexpr bool exclusive = Mode::exclusive;
  static constexpr bool segmented = is_given<Ends>;
  static constexpr bool sliced = is_instance_of<marked_ends, Ends>;
  static constexpr bool has_init = is_given<Init>;
  static constexpr bool init_in_memory = is_in_memory<Init>;
  static constexpr bool has_totals = is_given<Totals>;
  static constexpr bool has_segment_totals = has_totals && segmented;
  static constexpr bool nested = nests<Op, accumulator>;
  using summary_type = summary<held<accumulator>, segmented>;

  In in;
  Out out;
  index_t size;
  Op op;
  Init init;
  Ends ends;  // see segment_ends.hpp
  Totals totals;

  /// Learns the true size, which may be less than the host's. A kernel calls this first.
  MYSCAN_DEVICE void settle() {
    if constexpr (sliced) size = ends.settle();
  }

  /// Where item `i` of the scan lies in `in` and `out`.
  MYSCAN_DEVICE index_t position_of(index_t i) const {
    if constexpr (sliced) i += ends.skipped;
    return i;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
