// The inits that a thread meets in its run.
#pragma once

#include <myscan/detail/scan/job.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job>
class thread_inits {
  using acc = typename Job::accumulator;

 public:
  held<acc> value;  // for the next item

  /// The run starts at item `first`, in a warp tile where the `range` of segments end. `common` is the init of them
  /// all, unless each has its own.
  MYSCAN_DEVICE thread_inits(Job& job, const held<acc>& common, index_t first, segment_range range)
      : value(common), job_(job), first_(first), range_(range) {
    if constexpr (Job::has_segment_inits) enter(job.ends.segment_of(first, range));
  }

  /// Passes the run's item `i`, which ends a segment.
  MYSCAN_DEVICE const held<acc>& after([[maybe_unused]] int i) {
    if constexpr (Job::has_segment_inits) {
      if (first_ + i + 1 < job_.size) enter(job_.ends.segment_after(segment_, first_ + i + 1, range_));
    }
    return value;
  }

 private:
  MYSCAN_DEVICE void enter(index_t segment) {
    segment_ = segment;
    value = device::hold_init<acc>(job_.init, segment);
  }

  Job& job_;
  index_t first_;
  segment_range range_;
  index_t segment_ = 0;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
