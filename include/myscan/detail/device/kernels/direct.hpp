// The direct kernel: a block takes one tile through all the steps before it claims another. It has the lowest latency,
// so it takes small inputs, and it needs neither mbarriers nor much shared memory, so it takes all inputs on sm_75.
#pragma once

#include <myscan/detail/device/kernels/bounds.hpp>
#include <myscan/detail/device/kernels/housekeeping.hpp>
#include <myscan/detail/device/warp/shared_memory.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Worker>
struct direct_memory {
  typename Worker::stage stage;
  typename Worker::common common;
};

template <class Worker>
inline constexpr int direct_threads = Worker::warps * warp_lanes;

/// See pipeline.hpp for what a `Worker` is.
template <class Worker>
MYSCAN_TUNED_BOUNDS(typename Worker::job_type, direct_threads<Worker>, Worker::blocks_per_sm)
__global__ void direct_kernel(typename Worker::job_type job, typename Worker::grid_type grid) {
  auto& shared = device::dynamic_shared_memory<direct_memory<Worker>>();
  const int warp = device::warp_index();
  const bool one_tile_each = gridDim.x == grid.tiles;

  if (threadIdx.x == 0) Worker::start_block(job, shared.common);
  if (grid.tiles > 1) device::wait_for_clear();

  typename Worker::progress earlier;
  bool first = true;
  do {
    unsigned tile = 0;
    if (grid.tiles > 1) {
      __syncthreads();  // the previous tile is done with the stage
      if (threadIdx.x == 0) shared.stage.tile = grid.tickets.draw(grid.tiles + (one_tile_each ? 0 : gridDim.x));
      __syncthreads();
      tile = shared.stage.tile;
      if (tile >= grid.tiles) return;
    }

    Worker worker(job, grid, shared.common, shared.stage, tile);
    worker.prepare(warp);
    worker.load(warp);
    worker.reduce(warp);
    __syncthreads();
    if (warp == 0) worker.publish(first);
    if (warp == 1) worker.find_prefix(earlier);
    __syncthreads();
    worker.finish(warp);
    first = false;
  } while (!one_tile_each);
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
