// Three passes, for accumulators that move only by their own copy operations or are very large: reduce the tiles, scan
// their aggregates level by level, and scan the tiles. No block waits for another.
#pragma once

#include <myscan/detail/objects/thread_scan.hpp>
#include <myscan/detail/scan/job.hpp>
#include <myscan/detail/scan/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// What the passes leave each other in scratch memory.
template <class Acc>
struct aggregates {
  level<shape<Acc>::threads> lowest;
  Acc* values;
  unsigned* flags;

  MYSCAN_DEVICE slot<Acc> operator[](index_t i) const { return {values + i, flags + i}; }
};

/// The calling thread, where each row has `row_threads`. Those left over count on in the last row.
template <class Acc>
struct thread_place {
  static constexpr int threads = shape<Acc>::threads;
  int in_block = static_cast<int>(threadIdx.x);
  index_t row;
  index_t in_row;
  index_t tile;
  int width;  // the threads of the row in this block

  MYSCAN_DEVICE thread_place(index_t rows, index_t row_threads) {
    const index_t in_grid = index_t{blockIdx.x} * threads + in_block;
    row = rows > 1 ? detail::smaller(in_grid / row_threads, rows - 1) : 0;
    in_row = in_grid - row * row_threads;
    tile = in_row / threads;
    width = static_cast<int>(detail::smaller<index_t>(row_threads, threads));
  }

  MYSCAN_DEVICE bool is_last() const { return (in_block & (width - 1)) == width - 1; }
};

/// The first pass. It saves the tail flags too, since the last pass may overwrite the keys, and for that the last tile
/// has a block as well.
template <class Job, class Acc = typename Job::accumulator>
__global__ void reduce_items(Job job, [[maybe_unused]] unsigned* saved_tails, aggregates<Acc> all,
                             block_slots<Acc> block) {
  if (block.is_idle()) return;
  constexpr int thread_items = shape<Acc>::thread_items;
  const thread_place<Acc> thread(all.lowest.rows, detail::larger<index_t>(all.lowest.count, 1) * block.threads);
  const index_t first = thread.in_row * thread_items;
  job.settle();
  unsigned tails = 0;
  if constexpr (Job::segmented) {
    const int lane = thread.in_block % warp_lanes;
    const index_t warp_tile = first - lane * thread_items;
    if (warp_tile < job.size) tails = job.segments.template tail_flags<thread_items>(warp_tile, job.size, lane);
    saved_tails[thread.in_row] = tails;
  }
  if (thread.tile >= all.lowest.count) return;

  auto op = job.op;
  const index_t position = job.segments.origin() + thread.row * job.row_length() + first;
  const thread_scan<Job> own(job, op, block, position, job.row_length() - first, thread.width, tails);
  own.reduce(block[thread.in_block]);
  block.template scan<true>(op, block.threads);
  if (thread.is_last()) all[all.lowest.at(thread.row, thread.tile)].construct(block[thread.in_block]);
  block[thread.in_block].destroy();
}

/// How many segments end among a thread's items.
struct count_tails {
  MYSCAN_DEVICE int operator()(unsigned tails) const { return __popc(tails); }
};

/// Scans each group of the lowest level in place, and copies the totals of the full ones up.
template <class Acc, class Op>
__global__ void scan_groups(Op op, aggregates<Acc> all, block_slots<Acc> block) {
  if (block.is_idle()) return;
  const thread_place<Acc> thread(all.lowest.rows, shape<Acc>::threads_for(all.lowest.count));
  const bool has_aggregate = thread.in_row < all.lowest.count;
  const slot<Acc> own = block[thread.in_block];
  const slot<Acc> kept = all[all.lowest.at(thread.row, thread.in_row)];
  *own.flags = vacant;
  if (has_aggregate) own.construct(kept);
  block.scan(op, thread.width);
  if (!has_aggregate) return;
  kept.destroy();
  kept.construct(own);
  if (thread.width == block.threads && thread.is_last()) {
    all[all.lowest.above().at(thread.row, thread.tile)].construct(own);
  }
  own.destroy();
}

/// The last pass. If the job counts its segments, `earlier` has how many end before each thread's items.
template <class Job, class Acc = typename Job::accumulator>
__global__ void scan_items(Job job, const unsigned* saved_tails, [[maybe_unused]] const index_t* earlier,
                           aggregates<Acc> all, block_slots<Acc> block) {
  if (block.is_idle()) return;
  constexpr int thread_items = shape<Acc>::thread_items;
  const thread_place<Acc> thread(all.lowest.rows, shape<Acc>::row_threads(job.row_length()));
  const index_t first = thread.in_row * thread_items;
  job.settle();
  auto op = job.op;
  const index_t position = job.segments.origin() + thread.row * job.row_length() + first;
  const unsigned tails = Job::segmented ? saved_tails[thread.in_row] : 0;
  const thread_scan<Job> own(job, op, block, position, job.row_length() - first, thread.width, tails);

  // Each slot is to get its thread's exclusive prefix. So threads write to the next slot, and the last one brings the
  // earlier tiles to the first.
  if (!thread.is_last()) {
    own.reduce(block[thread.in_block + 1]);
  } else {
    const slot<Acc> start = block[thread.in_block + 1 - thread.width];
    *start.flags = vacant;
    all.lowest.for_each_before(thread.row, thread.tile, [&](index_t i) {
      if (start.is_vacant()) return start.construct(all[i]);
      start.prepend(op, all[i], block.spare);
    });
  }
  block.scan(op, thread.width);

  own.scan(block[thread.in_block], position, [&]([[maybe_unused]] int i) {
    if constexpr (Job::segments_type::counted) {
      return earlier[thread.in_row] + __popc(tails & ((1U << i) - 1));
    } else if constexpr (needs_segment_numbers<Job>) {
      constexpr int warp_tile_items = shape<Acc>::warp_tile_items;
      return job.segments.segment_of(first + i, job.segments.template ending_in<warp_tile_items>(
                                                    first - first % warp_tile_items, warp_tile_items));
    } else {
      return thread.row;
    }
  });
  block[thread.in_block].destroy();
}

template <class Acc>
__global__ void destroy_aggregates(aggregates<Acc> all, index_t count) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) all[i].destroy();
}

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
