// Writes the totals of segments.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/model/identity.hpp>
#include <myscan/detail/segments/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Writes the total of a segment with no items, if it has one.
template <class Acc, class Op, class Totals, class Init>
MYSCAN_DEVICE void write_empty_total([[maybe_unused]] Totals& totals, [[maybe_unused]] index_t segment,
                                     [[maybe_unused]] Init& init) {
  if constexpr (is_given<Totals> && is_given<Init>) {
    device::write_at(totals, segment, device::init_of<Acc>(init, segment));
  } else if constexpr (is_given<Totals> && cstd::is_default_constructible_v<Acc>) {
    device::write_at(totals, segment, detail::default_start<typename unflipped<Op>::type, Acc>());
  }
}

template <class Count>
MYSCAN_DEVICE void write_count([[maybe_unused]] Count& target, [[maybe_unused]] index_t count) {
  if constexpr (is_given<Count>) device::write_at(target, 0, count);
}

/// A whole warp writes the totals of the `range` of segments that end in a warp tile of `count` items from `first` on.
/// `total(i)` is the inclusive result of its item i, and `tails` those of the lane's run.
///
/// Lanes take neighbouring segments, empty ones too, so that their stores fill whole sectors. In a crowded warp tile
/// they search for the segments of their tails instead, and the marks kernel has written the empty ones.
template <int ThreadItems, class Job, class Total>
MYSCAN_DEVICE void write_segment_totals(Job& job, segment_range range, index_t first, int count, unsigned tails,
                                        int lane, Total total) {
  constexpr int batch = schedule::totals_batch;
  if (decltype(job.ends)::may_be_empty && range.crowds()) {
    for (; tails != 0; tails &= tails - 1) {
      const int item = lane * ThreadItems + __ffs(static_cast<int>(tails)) - 1;
      if (item < count) device::write_at(job.totals, job.ends.segment_of(first + item, range), total(item));
    }
    return;
  }

  const auto segments = static_cast<int>(detail::larger<index_t>(range.end - range.first, 0));
  int last_end = 0;  // of the row before, and like all ends here, counted from `first`
#pragma unroll 1
  for (int row = 0; row < segments; row += batch * warp_lanes) {
    int ends[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const index_t segment = range.first + detail::smaller(row + i * warp_lanes + lane, segments - 1);
      ends[i] = detail::items_within(job.ends.end_of(segment), first, count);
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int begin = __shfl_sync(all_lanes, lane == warp_lanes - 1 ? last_end : ends[i], lane - 1);
      const int segment = row + i * warp_lanes + lane;
      last_end = ends[i];
      if (segment >= segments) continue;
      if (begin < ends[i]) {
        device::write_at(job.totals, range.first + segment, total(ends[i] - 1));
      } else if constexpr (decltype(job.ends)::may_be_empty) {
        device::write_empty_total<typename Job::accumulator, typename Job::op_type>(job.totals, range.first + segment,
                                                                                    job.init);
      }
    }
  }
}

/// The same for a job that counts its segments, of which so many have ended `earlier`.
template <int ThreadItems, class Job, class Total>
MYSCAN_DEVICE void write_counted_totals(Job& job, index_t earlier, unsigned tails, int lane, Total total) {
  const ranked_flags<ThreadItems> marks(tails, lane);
#pragma unroll 2
  for (int row = 0; row < marks.count; row += warp_lanes) {
    const int item = marks.item_of(row + lane);
    if (row + lane < marks.count) device::write_at(job.totals, earlier + row + lane, total(item));
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
