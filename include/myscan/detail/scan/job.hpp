// A problem as kernels take it: forward, with any transform folded into the input.
#pragma once

#include <myscan/detail/device/primitives/aggregate.hpp>
#include <myscan/detail/segments/listed.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals>
struct job {
  using value_type = typename Mode::value_type;
  using accumulator = typename Mode::accumulator;
  using op_type = Op;
  static constexpr bool exclusive = Mode::exclusive;
  static constexpr bool batched = cstd::is_same_v<Segments, batch_of_rows>;
  static constexpr bool segmented = is_given<Segments> && !batched;
  static constexpr bool sliced = is_instance_of<by_offsets, Segments>;
  static constexpr bool listed = cstd::is_same_v<Segments, by_list>;
  static constexpr bool counts =
      is_instance_of<counted_segments, Segments>;  // its segments, or the items that it selects
  static constexpr bool selects = false;
  static constexpr bool sized_on_device = sliced || listed;
  static constexpr bool has_init = is_given<Init>;
  static constexpr bool init_in_memory = is_in_memory<Init>;
  static constexpr bool has_totals = is_given<Totals>;
  static constexpr bool has_segment_totals = has_totals && segmented;
  static constexpr bool has_segment_inits = is_init_sequence<Init> && segmented;
  static constexpr bool numbers_segments = (has_segment_totals && !counts) || has_segment_inits;
  static constexpr bool nested = nests<Op, accumulator>;
  using aggregate_type = aggregate<held<accumulator>, segmented>;
  using count_type = int;  // of the marks in a tile

  In in;
  Out out;
  index_t size;
  Op op;
  Init init;
  Segments ends;  // see segment_ends.hpp
  Totals totals;

  /// Learns the true size, which may be less than the host's. A kernel calls this first.
  MYSCAN_DEVICE void settle() {
    if constexpr (sized_on_device) size = ends.settle();
  }

  /// That of the whole, unless it is a batch.
  MYSCAN_HOST_DEVICE index_t row_length() const {
    if constexpr (batched) {
      return ends.length;
    } else {
      return size;
    }
  }

  /// Whether the items lie end to end.
  MYSCAN_DEVICE bool is_packed() const {
    if constexpr (listed) {
      return ends.header.packed;
    } else {
      return true;
    }
  }

  /// If so, where item `i` of the scan lies in `in` and, unless its segments are listed, in `out`.
  MYSCAN_DEVICE index_t position_of(index_t i) const {
    if constexpr (sliced) i += ends.skipped;
    if constexpr (listed) i += ends.header.shifts[input_side];
    return i;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
