// Launches the tile kernel: takes memory for its tile state, and has a plan made.
#pragma once

#include <myscan/detail/device/look_back/tile_state.hpp>
#include <myscan/detail/device/tile/kernel.hpp>
#include <myscan/detail/launch/queue.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Aggregate>
device::descriptor_array<Aggregate> take_descriptors(queue& q, index_t count) {
  const index_t words = count * device::descriptor<Aggregate>::word_count;
  return {q.scratch.take_tagged<device::descriptor_word>(words), count, q.scratch.epoch()};
}

/// A single tile needs no memory, and nor do tiles with no slots, which are independent.
template <class State>
State take_tile_state(queue& q, index_t tiles, index_t slot_count) {
  q.require_countable(tiles);
  State state{};
  state.tiles = static_cast<unsigned>(tiles);
  if (tiles == 1 || slot_count == 0) return state;
  state.next = q.scratch.take_counter();
  state.descriptors = launch::take_descriptors<typename State::aggregate_type>(q, slot_count);
  return state;
}

template <class Agent>
block_fit load_tiles(queue& q, int warps = Agent::parts) {
  using memory = device::tile_memory<Agent>;
  static_assert(memory::bytes_for() <= limits::smallest_shared_memory);
  return q.load(device::tile_kernel<Agent>, {warps * warp_lanes, memory::bytes_for(warps)});
}

/// The items of an average tile.
template <class Agent, class Job>
int mean_tile_items([[maybe_unused]] const Job& job, [[maybe_unused]] index_t tiles) {
  if constexpr (Agent::tile_state::size_known) {
    return static_cast<int>(job.size / detail::larger<index_t>(tiles, 1));
  } else {
    return Agent::tile_items;
  }
}

/// The `state` is that of the agent for latency, whose tiles may be shortened.
template <template <class, tuned_for> class Agent, class Job>
void launch_tiles(queue& q, const Job& job, typename Agent<Job, tuned_for::latency>::tile_state state) {
  using quick = Agent<Job, tuned_for::latency>;
  using steady = Agent<Job, tuned_for::throughput>;
  constexpr bool shortens = quick::warp_bytes < steady::warp_bytes;
  job_needs needs{};
  needs.tiles = steady::count_tiles(job, state);
  needs.tile_bytes = launch::mean_tile_items<steady>(job, needs.tiles) * steady::item_bytes;
  needs.whole = launch::load_tiles<steady>(q);
  needs.parked = steady::parks ? launch::load_tiles<steady>(q, steady::parts / 2) : needs.whole;
  if constexpr (shortens) {
    needs.shortened_tiles = state.tiles;
    needs.shortened = launch::load_tiles<quick>(q);
  }
  needs.ordered = state.next != nullptr;
  needs.size_known = steady::tile_state::size_known;
  needs.yields = q.yields;
  const double bytes_per_cycle = q.bytes_per_cycle();
  if (!q.live()) return;

  const plan chosen = planner(needs, bytes_per_cycle);
  if constexpr (shortens) {
    if (chosen.shortened) {
      return q.launch(chosen.blocks, chosen.shape, device::tile_kernel<quick>, job, state, chosen.pace);
    }
  }
  state.tiles = static_cast<unsigned>(needs.tiles);
  q.launch(chosen.blocks, chosen.shape, device::tile_kernel<steady>, job, state, chosen.pace);
}

/// For a job whose tiles follow each other in one row.
template <template <class, tuned_for> class Agent, class Job>
void enqueue_tiles(queue& q, const Job& job) {
  using state = typename Agent<Job, tuned_for::latency>::tile_state;
  const index_t tiles = Agent<Job, tuned_for::latency>::count_tiles(job, {});
  launch::launch_tiles<Agent>(q, job, launch::take_tile_state<state>(q, tiles, state::count_slots(tiles)));
}

MYSCAN_END_HOST_LAYER
