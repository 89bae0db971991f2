// The kernel that takes tiles from input to output. A tile has several parts, and a `Worker` is a warp's view of one:
//
//   load, prepare     start to bring the part into the warp's shared memory; do what needs no items
//   reduce            summarise the part, once it has arrived
//   exchange          after a barrier: publish the tile's summary, and find its prefix
//   finish            after another: scan the part, and store it
//   park, unpark      move the warp's shared memory to registers, and back
//
// Copy speed takes more tiles in flight than fit an SM's modest share of shared memory. So for long inputs a block has
// half as many warps, and each parks its first part in registers while it takes a second.
#pragma once

#include <cuda/ptx>

#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/device/tile/bounds.hpp>
#include <myscan/detail/device/tile/pacing.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A block's shared memory. The items of its warps follow the last of the `states` that it uses.
template <class Worker>
struct tile_memory {
  typename Worker::stage stage;
  unsigned ticket;
  typename Worker::warp_state states[Worker::parts];

  /// Where the items of a `warp` start, in a block of so many `warps`.
  MYSCAN_HOST_DEVICE static constexpr int items_of(int warp, int warps) {
    const int head = sizeof(tile_memory) - (Worker::parts - warps) * sizeof(typename Worker::warp_state);
    return detail::round_up(head, int{shared_line_bytes}) +
           warp * detail::round_up(int{Worker::warp_bytes}, int{shared_line_bytes});
  }
  MYSCAN_HOST_DEVICE static constexpr int bytes_for(int warps = Worker::parts) { return items_of(warps, warps); }
};

/// What a worker has to work in.
template <class Worker>
struct worker_memory {
  typename Worker::stage& stage;       // the block's
  typename Worker::warp_state& state;  // the warp's
  char* items;
  typename Worker::registers& kept;  // the lane's
};

/// The threads that are to share an SM's registers.
template <class Worker>
inline constexpr int sm_threads =
    warp_lanes * Worker::sm_warps(tile_memory<Worker>::bytes_for(Worker::parts / (Worker::parks ? 2 : 1)));

MYSCAN_DEVICE void pause_warp(int cycles) {
  if (cycles <= 0) return;
  const auto now = [] { return static_cast<unsigned>(clock()); };
  for (const unsigned began = now(); __any_sync(all_lanes, now() - began < static_cast<unsigned>(cycles));) {
    __nanosleep(schedule::poll_pause_ns);
  }
}

/// Blocks that never end keep off a few SMs, which are left to other kernels. The first block stays wherever it is.
/// One thread must answer for its block, which preemption can move to another SM at any time.
MYSCAN_DEVICE bool must_make_way() {
  return blockIdx.x > 0 && (::cuda::ptx::get_sreg_smid() + 1) % schedule::sms_per_free_sm == 0;
}

template <class Worker>
MYSCAN_TUNED_BOUNDS(typename Worker::job_type, sm_threads<Worker>)
__global__ void tile_kernel(typename Worker::job_type job, typename Worker::grid_type grid, tile_pacing pace) {
  constexpr bool has_laps = Worker::job_type::listed;
  const bool parks = Worker::parks && pace.parks;
  const int warps = parks ? Worker::parts / 2 : Worker::parts;
  const int warp = device::warp_index();
  if (warp >= warps) return;  // further warps are padding, and barriers do not wait for those that have ended

  using layout = tile_memory<Worker>;
  auto& shared = device::dynamic_shared_memory<layout>();
  char* const items = reinterpret_cast<char*>(&shared) +
                      (parks ? layout::items_of(warp, Worker::parts / 2) : layout::items_of(warp, Worker::parts));
  const auto draw = [&] { return grid.tickets.draw(pace.count_draws(gridDim.x, grid.tiles)); };
  Worker::settle(job, grid);
  if (threadIdx.x == 0) {
    if (has_laps && device::must_make_way()) {
      shared.ticket = grid.tiles;
    } else {
      shared.ticket = grid.tickets.next != nullptr ? draw() : blockIdx.x;
    }
  }

  for (;;) {
    __syncthreads();
    const unsigned tile = __shfl_sync(all_lanes, shared.ticket, 0);  // shows the compiler that the warp agrees
    if (tile >= grid.tiles) return;
    if constexpr (has_laps) {
      if (warp == warps - 1) grid.tickets.await_slots(tile);
    }
    device::pause_warp(pace.delay_of(tile, grid.tiles));

    // A worker that outlived a step would hold on to registers.
    typename Worker::registers kept{};
    const worker_memory<Worker> memory{shared.stage, shared.states[warp], items, kept};
    const auto worker = [&](int part) { return Worker(job, grid, memory, tile, part); };
    int part = warp;
#pragma unroll 1
    for (;; part += warps) {
      worker(part).load();
      worker(part).prepare();
      device::complete_loads();
      worker(part).reduce();
      if (!parks || part != warp) break;
      if constexpr (Worker::parks) worker(part).park();
    }
    __syncthreads();
    if constexpr (Worker::prefetches) {
      const unsigned later = tile + pace.ahead;
      if (warp == warps - 1 && later > tile && later < grid.tiles) Worker::prefetch(job, later);
    }
    worker(warp).exchange(warps);
    __syncthreads();

    const bool goes_on = !pace.ends_block(tile);
    unsigned next = 0;
#pragma unroll 1
    for (;; part = warp) {
      // All later tiles wait for one that has been drawn, so only the last step overlaps the draw.
      if (goes_on && part == 0 && threadIdx.x == 0) next = draw();
      worker(part).finish();
      if (!parks || part == warp) break;
      if constexpr (Worker::parks) worker(warp).unpark();
    }
    if (threadIdx.x == 0) shared.ticket = next;
    __syncwarp();
    if (!goes_on) return;
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
