// Listed segments of accumulators that tiles cannot hold: a thread scans a whole segment. The three-pass engine would
// need scratch memory for a number of items that the host does not know.
#pragma once

#include <myscan/detail/device/warp/objects.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, class Segments>
__global__ __launch_bounds__(schedule::three_pass_threads) void serial_kernel(Job job, Segments segments,
                                                                              typename Job::accumulator* spare) {
  using acc = typename Job::accumulator;
  const index_t thread = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  auto op = job.op;  // a reference into the job would put all of it on the stack
  for (index_t s = thread; s < segments.count; s += index_t{gridDim.x} * blockDim.x) {
    const listed_segment segment = segments.at(s);
    if (segment.length == 0) continue;
    const auto construct_item = [&](acc* place, index_t i) {
      auto in = job.in + (segment.source + i);
      objects::construct_item<typename Job::value_type>(place, in, 0);
    };
    const objects::variable<acc> sum(spare, thread, 0, [&](acc* place) {
      if constexpr (Job::has_init) {
        ::new (static_cast<void*>(place)) acc(detail::read_init<acc>(job.init));
      } else {
        construct_item(place, 0);
      }
    });
    if constexpr (!Job::has_init) objects::write(job.out, segment.target, *sum);
#pragma unroll 1
    for (index_t i = Job::has_init ? 0 : 1; i < segment.length; ++i) {
      const objects::variable<acc> item(spare, thread, 1, [&](acc* place) { construct_item(place, i); });
      if constexpr (Job::exclusive) objects::write(job.out, segment.target + i, *sum);
      objects::join_into(*sum, op, *sum, *item);
      if constexpr (!Job::exclusive) objects::write(job.out, segment.target + i, *sum);
    }
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
