// A problem as kernels take it: forward, with any transform folded into the input.
#pragma once

#include <myscan/detail/device/job/segment_list.hpp>
#include <myscan/detail/device/warp/summary.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Mode, class In, class Out, class Op, class Init, class Ends, class Totals>
struct job {
  using value_type = typename Mode::value_type;
  using accumulator = typename Mode::accumulator;
  using op_type = Op;
  static constexpr bool exclusive = Mode::exclusive;
  static constexpr bool batched = cstd::is_same_v<Ends, row_batch>;
  static constexpr bool segmented = is_given<Ends> && !batched;
  static constexpr bool sliced = is_instance_of<marked_ends, Ends>;
  static constexpr bool listed = cstd::is_same_v<Ends, listed_ends>;
  static constexpr bool sized_on_device = sliced || listed;
  static constexpr bool has_init = is_given<Init>;
  static constexpr bool init_in_memory = is_in_memory<Init>;
  static constexpr bool has_totals = is_given<Totals>;
  static constexpr bool has_segment_totals = has_totals && segmented;
  static constexpr bool has_segment_inits = is_init_sequence<Init> && segmented;
  static constexpr bool numbers_segments = has_segment_totals || has_segment_inits;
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

template <class Acc>
using wrapped_result_t = decltype(cstd::declval<const Acc&>().result());

/// The result of an accumulator that holds more, in the room of the `Item` that it replaces.
template <class Acc, class Item>
struct alignas(detail::larger<int>(sizeof(Item) & -sizeof(Item), alignof(wrapped_result_t<Acc>))) bare_result {
  wrapped_result_t<Acc> number;

  MYSCAN_DEVICE explicit bare_result(const Acc& sum) : number(sum.result()) {}
  MYSCAN_HOST_DEVICE wrapped_result_t<Acc> result() const { return number; }
};

/// Whether a job's results are such, which does not depend on its output.
template <class Job, class Acc = typename Job::accumulator, class Item = typename Job::value_type>
MYSCAN_HOST_DEVICE constexpr bool has_bare_results() {
  if constexpr (wraps_result<Acc>) {
    return is_number<wrapped_result_t<Acc>> && sizeof(bare_result<Acc, Item>) == sizeof(Item);
  } else {
    return false;
  }
}

/// What a job's results may become before they are stored: those, or the output's own type if it is an array of
/// numbers.
template <class Job, class Acc = typename Job::accumulator,
          class Stored = typename array_element<decltype(Job::out)>::type>
using result_type = cstd::conditional_t<
    device::has_bare_results<Job>(), bare_result<Acc, typename Job::value_type>,
    cstd::conditional_t<is_number<Acc> && is_number<Stored> && !Job::has_segment_totals, Stored, Acc>>;

/// What a scan leaves in shared memory: that type if it can replace the `Staged` input, else accumulators.
template <class Job, class Staged>
using staged_result_t =
    cstd::conditional_t<sizeof(result_type<Job>) == sizeof(Staged), result_type<Job>, typename Job::accumulator>;

}  // namespace detail::device

namespace detail {
template <class Acc, class Item>
inline constexpr bool wraps_result<device::bare_result<Acc, Item>> = true;
}  // namespace detail
MYSCAN_END_NAMESPACE
