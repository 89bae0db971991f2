// The direct kernel: a block takes one tile through all the steps, and ends. It has the lowest latency, so it takes
// small inputs. It needs neither mbarriers nor a whole SM, so it also takes all that the pipeline cannot or must not.
#pragma once

#include <myscan/detail/device/kernels/bounds.hpp>
#include <myscan/detail/device/warp/shared_memory.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Worker>
struct direct_memory {
  typename Worker::stage stage;
  typename Worker::warp_memory of_warp[Worker::warps];
};

template <class Worker>
inline constexpr int direct_threads = Worker::warps * warp_lanes;

/// Narrow integers, and segments of 8-byte numbers, need a block more to keep up with memory, and can spare the
/// registers.
template <class Job, class Value = typename Job::value_type>
inline constexpr bool takes_extra_block =
    is_built_in<Job> &&
    (Job::segmented ? sizeof(Value) >= 8
                    : cstd::is_integral_v<Value> && sizeof(Value) <= 2 && sizeof(typename Job::accumulator) <= 4);

template <class Worker>
inline constexpr int direct_blocks = Worker::blocks_per_sm + (takes_extra_block<typename Worker::job_type> ? 1 : 0);

/// The blocks that an SM is kept to.
template <class Worker>
inline constexpr int most_direct_blocks =
    detail::larger<int>(schedule::direct_bytes_per_sm / sizeof(direct_memory<Worker>), direct_blocks<Worker>);

template <class Worker>
MYSCAN_DEVICE void synchronize_block() {
  device::synchronize_one_of<most_direct_blocks<Worker>>();
}

/// See pipeline.hpp for what a `Worker` is.
template <class Worker>
MYSCAN_TUNED_BOUNDS(typename Worker::job_type, direct_threads<Worker>, direct_blocks<Worker>)
__global__ void direct_kernel(typename Worker::job_type job, typename Worker::grid_type grid) {
  auto& shared = device::dynamic_shared_memory<direct_memory<Worker>>();
  const int warp = device::warp_index();
  Worker::settle(job, grid);

  constexpr bool persists = Worker::job_type::listed;  // the host could not count its tiles
  do {
    unsigned tile = blockIdx.x;
    if (persists || grid.tickets.next != nullptr) {
      if (threadIdx.x == 0) shared.stage.tile = grid.tickets.draw(gridDim.x + (persists ? grid.tiles : 0));
      device::synchronize_block<Worker>();
      tile = shared.stage.tile;
    }
    if (Worker::job_type::sized_on_device && tile >= grid.tiles) return;

    Worker worker(job, grid, shared.stage, tile);
    worker.load(warp);
    worker.prepare(warp);
    worker.reduce(warp);
    device::synchronize_block<Worker>();
    worker.exchange(warp);
    if constexpr (Worker::follows_up) worker.follow_up(warp);
    device::synchronize_block<Worker>();
    worker.finish(warp, shared.of_warp[warp]);
  } while (persists);
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
