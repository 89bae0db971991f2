// Listed segments of types that do not fit tiles. Three passes would need scratch memory for a number of items that the
// host does not know.
#pragma once

#include <myscan/detail/objects/thread_scan.hpp>
#include <myscan/detail/scan/job.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// A block takes a whole segment, tile after tile, and its last thread carries each tile's total to the next.
template <class Job, class Segments, class Acc = typename Job::accumulator>
__global__ void scan_segments(Job job, Segments segments, block_slots<Acc> block) {
  if (block.is_idle()) return;
  constexpr int thread_items = shape<Acc>::thread_items;
  constexpr int last = block.threads - 1;
  const auto thread = static_cast<int>(threadIdx.x);
  auto op = job.op;
  for (index_t s = blockIdx.x; s < segments.count; s += gridDim.x) {
    const listed_segment segment = segments.at(s);
    const auto width = static_cast<int>(detail::smaller<index_t>(shape<Acc>::row_threads(segment.length), last + 1));
    for (index_t tile = 0; tile < segment.length; tile += last * thread_items) {
      const index_t first = tile + thread * thread_items;
      const index_t end = detail::smaller(tile + last * thread_items, segment.length);
      const thread_scan<Job> own(job, op, block, segment.source + first, end - first, block.threads, 0);
      if (thread == 0 && tile == 0) *block[0].flags = vacant;
      if (thread < last) own.reduce(block[thread + 1]);
      block.scan(op, width);
      own.scan(block[thread], segment.target + first, [](int /*i*/) { return index_t{0}; });
      if (thread < last) block[thread].destroy();
      __syncthreads();
      if (thread == last) {
        if (end < segment.length) block[0].construct(block[last]);
        block[last].destroy();
      }
      __syncthreads();
    }
  }
}

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
