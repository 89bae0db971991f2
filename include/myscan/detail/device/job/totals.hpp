// Writes the totals of segments.
#pragma once

#include <myscan/detail/device/warp/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Writes the total of a segment with no items, if it has one.
template <class Acc, class Totals, class Init>
MYSCAN_DEVICE void write_empty_total([[maybe_unused]] Totals& totals, [[maybe_unused]] index_t segment,
                                     [[maybe_unused]] Init& init) {
  if constexpr (is_given<Totals> && is_given<Init>) {
    device::write_at(totals, segment, detail::read_init<Acc>(init));
  } else if constexpr (is_given<Totals> && cstd::is_default_constructible_v<Acc>) {
    device::write_at(totals, segment, Acc{});
  }
}

/// Writes the totals of the segments that end in one thread's run. A total is an accumulator, held or not.
template <class Job>
class totals_writer {
 public:
  /// The run starts at `first` and has at least one item.
  MYSCAN_DEVICE totals_writer(Job& job, index_t first, [[maybe_unused]] unsigned tails) : job_(job), first_(first) {
    if constexpr (Job::has_totals && Job::segmented) {
      if (tails != 0) segment_ = job.ends.segment_of(first);
    }
  }

  template <class Total>
  MYSCAN_DEVICE void end_segment([[maybe_unused]] int item, [[maybe_unused]] const Total& total) {
    if constexpr (Job::has_totals && Job::segmented) {
      device::write_at(job_.totals, segment_, device::object_in(total));
      segment_ = job_.ends.segment_after(segment_, first_ + item + 1);
    }
  }

  template <class Total>
  MYSCAN_DEVICE void end_run([[maybe_unused]] int count, [[maybe_unused]] const Total& total) {
    if constexpr (Job::has_totals && !Job::segmented) {
      if (first_ + count == job_.size) device::write_at(job_.totals, 0, device::object_in(total));
    }
  }

 private:
  Job& job_;
  index_t first_;
  index_t segment_ = 0;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
