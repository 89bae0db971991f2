// The kernel that takes tiles from input to output. A tile has several parts, and an *agent* has the steps of one:
//
//   load, prepare   start to bring the part into the warp's shared memory; do what needs no items
//   reduce          reduce the part, once it has arrived
//   publish         after a barrier: publish the tile's aggregate, and look back for its prefix
//   store           after another: compute the part's results, and store them
//   park, unpark    move the warp's shared memory to registers, and back
//
// Copy speed takes more tiles in flight than fit an SM's modest share of shared memory. So for long inputs a block has
// half as many warps, and each parks its first part in registers while it takes a second.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/device/tile/bounds.hpp>
#include <myscan/detail/device/tile/pacing.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A block's shared memory. The items of its warps follow the last of the `warps` that it uses.
template <class Agent>
struct tile_memory {
  typename Agent::block_storage block;
  unsigned tile;
  typename Agent::warp_storage warps[Agent::parts];

  /// Where the items of a `warp` start, in a block of `warp_count` warps.
  MYSCAN_HOST_DEVICE static constexpr int items_of(int warp, int warp_count) {
    const int head = sizeof(tile_memory) - (Agent::parts - warp_count) * sizeof(typename Agent::warp_storage);
    return detail::round_up(head, int{cache_line_bytes}) +
           warp * detail::round_up(int{Agent::warp_bytes}, int{cache_line_bytes});
  }
  MYSCAN_HOST_DEVICE static constexpr int bytes_for(int warp_count = Agent::parts) {
    return items_of(warp_count, warp_count);
  }
};

/// What an agent is made from, besides the number of its part.
template <class Agent>
struct agent_context {
  typename Agent::job_type& job;
  const typename Agent::tile_state& state;
  unsigned tile;
  typename Agent::block_storage& block;
  typename Agent::warp_storage& warp;
  char* items;                             // the warp's
  typename Agent::thread_storage& thread;  // in registers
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

template <class Agent>
MYSCAN_TUNED_BOUNDS(typename Agent::job_type, sm_threads<Agent>)
__global__ void tile_kernel(typename Agent::job_type job, typename Agent::tile_state state, tile_pacing pace) {
  const bool parks = Agent::parks && pace.parks;
  const int warps = parks ? Agent::parts / 2 : Agent::parts;
  const int warp = device::warp_index();
  if (warp >= warps) return;  // further warps are padding

  using layout = tile_memory<Agent>;
  auto& shared = device::dynamic_shared_memory<layout>();
  char* const items = reinterpret_cast<char*>(&shared) +
                      (parks ? layout::items_of(warp, Agent::parts / 2) : layout::items_of(warp, Agent::parts));
  const auto draws = [&] { return pace.count_draws(gridDim.x, state.tiles); };
  Agent::settle(job, state);
  if (threadIdx.x == 0) shared.tile = state.first_tile(draws());

  for (;;) {
    device::sync_warps(warps);
    const unsigned tile = __shfl_sync(all_lanes, shared.tile, 0);  // shows the compiler that the warp agrees
    if (tile >= state.tiles) return;
    if (warp == warps - 1) state.acquire(tile);
    device::pause_warp(pace.delay_of(tile, state.tiles));

    // Each step has an agent of its own, since one that outlived it would hold on to registers. Do not return agents
    // from a lambda: nvcc 13.0 then takes their pointers to shared memory for pointers to local memory.
    typename Agent::thread_storage kept{};
    const agent_context<Agent> context{job, state, tile, shared.block, shared.warps[warp], items, kept};
    int part = warp;
#pragma unroll 1
    for (;; part += warps) {
      Agent(context, part).load();
      Agent(context, part).prepare();
      device::complete_loads();
      Agent(context, part).reduce();
      if (!parks || part != warp) break;
      if constexpr (Agent::parks) Agent(context, part).park();
    }
    device::sync_warps(warps);
    if constexpr (Agent::prefetches) {
      const unsigned later = tile + pace.ahead;
      if (warp == warps - 1 && later > tile && later < state.tiles) Agent::prefetch(job, state, later);
    }
    Agent(context, warp).publish(warps);
    device::sync_warps(warps);

    const bool goes_on = !pace.ends_block(tile);
    unsigned next = 0;
#pragma unroll 1
    for (;; part = warp) {
      // All later tiles wait for one that has been drawn, so only the last step overlaps the draw.
      if (goes_on && part == 0 && threadIdx.x == 0) next = state.next_tile(draws());
      Agent(context, part).store();
      if (!parks || part == warp) break;
      if constexpr (Agent::parks) Agent(context, warp).unpark();
    }
    if (threadIdx.x == 0) shared.tile = next;
    __syncwarp();
    if (!goes_on) return;
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
