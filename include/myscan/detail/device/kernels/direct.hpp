// The direct kernel: a block takes one tile through all the steps before it claims another. It has the lowest latency,
// so it takes small inputs, and it needs neither mbarriers nor much shared memory, so it takes all inputs on sm_75.
#pragma once

#include <myscan/detail/device/tile/scan_worker.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

template <class Job>
struct direct_memory {
  typename tile_layout<Job>::stage stage;
  typename tile_layout<Job>::common common;
};

template <class Job>
inline constexpr int direct_threads = tile_layout<Job>::warps * warp_lanes;

template <class Job>
inline constexpr int direct_blocks_per_sm = tuning::direct_blocks_per_sm(sizeof(typename Job::accumulator));

template <class Job>
__global__ __launch_bounds__(direct_threads<Job>,
                             direct_blocks_per_sm<Job>) void direct_kernel(Job job,
                                                                           tile_grid<typename Job::summary_type> grid) {
  auto& shared = dynamic_shared_memory<direct_memory<Job>>();
  const int warp = warp_index();
  const bool one_tile_each = gridDim.x == grid.tiles;

  // Read before this block publishes anything, so that the total may overwrite it.
  if (Job::has_init && threadIdx.x == 0) shared.common.init = init_of(job);

  if (grid.tiles > 1) wait_for_clear();

  look_back<typename Job::summary_type> earlier;
  do {
    unsigned tile = 0;
    if (grid.tiles > 1) {
      __syncthreads();  // the previous tile is done with the stage
      if (threadIdx.x == 0) shared.stage.tile = grid.tickets.draw(grid.tiles + (one_tile_each ? 0 : gridDim.x));
      __syncthreads();
      tile = shared.stage.tile;
      if (tile >= grid.tiles) return;
    }

    tile_worker<Job, tuned_for::latency> worker(job, shared.stage, tile);
    worker.find_tails(warp);
    worker.load(warp);
    worker.reduce(warp);
    __syncthreads();
    if (warp == 0) worker.publish(grid);
    if (warp == 1) worker.find_prefix(grid, earlier);
    __syncthreads();
    worker.scan_and_store(warp, shared.common);
  } while (!one_tile_each);
}

template <class Job>
void launch_direct(queue& q, const Job& job, const tile_grid<typename Job::summary_type>& grid, index_t blocks) {
  constexpr int shared_bytes = sizeof(direct_memory<Job>);
  static_assert(shared_bytes <= tuning::smallest_shared_memory);
  if (shared_bytes > default_shared_bytes) q.allow_shared_bytes(direct_kernel<Job>, shared_bytes);
  q.launch_after_clear(direct_kernel<Job>, {blocks, direct_threads<Job>, shared_bytes}, job, grid);
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
