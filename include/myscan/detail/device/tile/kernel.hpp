// The kernel that takes tiles from input to output. A tile has several parts, and a `Agent` is a warp's view of one:
//
//   load, prepare     start to bring the part into the warp's shared memory; do what needs no items
//   reduce            summarise the part, once it has arrived
//   exchange          after a barrier: publish the tile's aggregate, and find its prefix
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
template <class Agent>
struct tile_memory {
  typename Agent::stage stage;
  unsigned ticket;
  typename Agent::warp_state states[Agent::parts];

  /// Where the items of a `warp` start, in a block of so many `warps`.
  MYSCAN_HOST_DEVICE static constexpr int items_of(int warp, int warps) {
    const int head = sizeof(tile_memory) - (Agent::parts - warps) * sizeof(typename Agent::warp_state);
    return detail::round_up(head, int{shared_line_bytes}) +
           warp * detail::round_up(int{Agent::warp_bytes}, int{shared_line_bytes});
  }
  MYSCAN_HOST_DEVICE static constexpr int bytes_for(int warps = Agent::parts) { return items_of(warps, warps); }
};

/// What an agent has to work in.
template <class Agent>
struct agent_memory {
  typename Agent::stage& stage;       // the block's
  typename Agent::warp_state& state;  // the warp's
  char* items;
  typename Agent::registers& kept;  // the lane's
};

/// The threads that are to share an SM's registers.
template <class Agent>
inline constexpr int sm_threads =
    warp_lanes * Agent::sm_warps(tile_memory<Agent>::bytes_for(Agent::parts / (Agent::parks ? 2 : 1)));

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

template <class Agent>
MYSCAN_TUNED_BOUNDS(typename Agent::job_type, sm_threads<Agent>)
__global__ void tile_kernel(typename Agent::job_type job, typename Agent::grid_type grid, tile_pacing pace) {
  constexpr bool has_laps = Agent::job_type::listed;
  const bool parks = Agent::parks && pace.parks;
  const int warps = parks ? Agent::parts / 2 : Agent::parts;
  const int warp = device::warp_index();
  if (warp >= warps) return;  // further warps are padding, and barriers do not wait for those that have ended

  using layout = tile_memory<Agent>;
  auto& shared = device::dynamic_shared_memory<layout>();
  char* const items = reinterpret_cast<char*>(&shared) +
                      (parks ? layout::items_of(warp, Agent::parts / 2) : layout::items_of(warp, Agent::parts));
  const auto draw = [&] { return grid.tickets.draw(pace.count_draws(gridDim.x, grid.tiles)); };
  Agent::settle(job, grid);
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

    // An agent that outlived a step would hold on to registers.
    typename Agent::registers kept{};
    const agent_memory<Agent> memory{shared.stage, shared.states[warp], items, kept};
    const auto agent = [&](int part) { return Agent(job, grid, memory, tile, part); };
    int part = warp;
#pragma unroll 1
    for (;; part += warps) {
      agent(part).load();
      agent(part).prepare();
      device::complete_loads();
      agent(part).reduce();
      if (!parks || part != warp) break;
      if constexpr (Agent::parks) agent(part).park();
    }
    __syncthreads();
    if constexpr (Agent::prefetches) {
      const unsigned later = tile + pace.ahead;
      if (warp == warps - 1 && later > tile && later < grid.tiles) Agent::prefetch(job, later);
    }
    agent(warp).exchange(warps);
    __syncthreads();

    const bool goes_on = !pace.ends_block(tile);
    unsigned next = 0;
#pragma unroll 1
    for (;; part = warp) {
      // All later tiles wait for one that has been drawn, so only the last step overlaps the draw.
      if (goes_on && part == 0 && threadIdx.x == 0) next = draw();
      agent(part).finish();
      if (!parks || part == warp) break;
      if constexpr (Agent::parks) agent(warp).unpark();
    }
    if (threadIdx.x == 0) shared.ticket = next;
    __syncwarp();
    if (!goes_on) return;
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
