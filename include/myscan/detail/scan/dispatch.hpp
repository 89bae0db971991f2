// The host's half of each engine: it takes scratch memory, has a plan made, and launches.
#pragma once

#include <myscan/detail/axis/column_levels.hpp>
#include <myscan/detail/axis/row_levels.hpp>
#include <myscan/detail/device/tile/kernel.hpp>
#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/launch/queue.hpp>
#include <myscan/detail/objects/shape.hpp>
#include <myscan/detail/scan/agent.hpp>
#include <myscan/detail/segments/key_kernels.hpp>
#include <myscan/detail/segments/offsets.hpp>
#include <myscan/detail/select/agent.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals>
auto make_job(In in, Out out, index_t size, Op op, Init init, Segments ends, Totals totals) {
  return device::job<Mode, In, Out, Op, Init, Segments, Totals>{in, out, size, op, init, ends, totals};
}

template <class Aggregate>
device::descriptor_array<Aggregate> take_descriptors(queue& q, index_t slot_count) {
  using board = device::descriptor_array<Aggregate>;
  return {q.scratch.take_tagged<typename board::word>(slot_count * board::slot_words), slot_count, q.scratch.epoch()};
}

/// A single tile needs no memory, and nor do tiles with no slots, which are independent.
template <class Aggregate>
device::tile_grid<Aggregate> take_grid(queue& q, index_t tiles, index_t slot_count) {
  q.require_countable(tiles);
  device::tile_grid<Aggregate> grid{static_cast<unsigned>(tiles), {}, {}};
  if (tiles == 1 || slot_count == 0) return grid;
  grid.tickets = {q.scratch.take_counter()};
  grid.board = launch::take_descriptors<Aggregate>(q, slot_count);
  return grid;
}

template <class Agent>
block_fit load_tiles(queue& q, int warps = Agent::parts) {
  using memory = device::tile_memory<Agent>;
  static_assert(memory::bytes_for() <= limits::smallest_shared_memory);
  return q.load(device::tile_kernel<Agent>, {warps * warp_lanes, memory::bytes_for(warps)});
}

/// The `grid` is that of the agent for latency, whose tiles may be shortened.
template <template <class, tuned_for> class Agent, class Job>
void launch_tiles(queue& q, const Job& job, typename Agent<Job, tuned_for::latency>::grid_type grid) {
  using quick = Agent<Job, tuned_for::latency>;
  using steady = Agent<Job, tuned_for::throughput>;
  constexpr bool shortens = quick::warp_bytes < steady::warp_bytes && !Job::listed;
  job_needs needs{};
  needs.tiles = steady::count_tiles(job, grid);
  needs.tile_bytes = static_cast<int>(job.size / detail::larger<index_t>(needs.tiles, 1) * steady::item_bytes);
  needs.whole = launch::load_tiles<steady>(q);
  needs.parked = steady::parks ? launch::load_tiles<steady>(q, steady::parts / 2) : needs.whole;
  if constexpr (shortens) {
    needs.shortened_tiles = grid.tiles;
    needs.shortened = launch::load_tiles<quick>(q);
  }
  needs.ordered = grid.tickets.next != nullptr;
  needs.counted = !Job::listed;
  needs.yields = q.yields;
  const double bytes_per_cycle = q.bytes_per_cycle();
  if (!q.live()) return;

  const plan chosen = planner(needs, bytes_per_cycle);
  if constexpr (shortens) {
    if (chosen.shortened)
      return q.launch(chosen.blocks, chosen.shape, device::tile_kernel<quick>, job, grid, chosen.pace);
  }
  grid.tiles = static_cast<unsigned>(needs.tiles);
  q.launch(chosen.blocks, chosen.shape, device::tile_kernel<steady>, job, grid, chosen.pace);
}

template <template <class, tuned_for> class Agent, class Job>
void enqueue_tiles(queue& q, const Job& job) {
  using aggregate = device::counted_aggregate_t<Job>;
  const index_t tiles = Agent<Job, tuned_for::latency>::count_tiles(job, {});
  const device::flat_slots<index_t> layout(tiles);
  launch::launch_tiles<Agent>(q, job, launch::take_grid<aggregate>(q, tiles, layout.slot_count()));
}

template <class Item, class In, class Marks, class Out, class Second, class Count>
void enqueue_selection(queue& q, In in, index_t size, Marks marks, Out out, Second second, Count count) {
  launch::enqueue_tiles<device::select_agent>(
      q, device::selection_job<Item, In, Out, Second, Marks, Count>{{in, out, size, {}, {}, marks, count}, second});
}

/// Writes the totals of `count` segments with no items, if there is a place for them.
template <class Acc, class Op, class Totals, class Init>
void enqueue_empty_totals([[maybe_unused]] queue& q, [[maybe_unused]] Totals totals, [[maybe_unused]] Init init,
                          [[maybe_unused]] index_t count) {
  if constexpr (is_given<Totals>) {
    q.launch_over(count, schedule::init_threads, device::empty_totals_kernel<Acc, Op, Totals, Init>, totals, init,
                  count);
  }
}

/// The same for the count of an empty input.
template <class Count>
void enqueue_zero(queue& q, Count count) {
  launch::enqueue_empty_totals<index_t, cstd::plus<>>(q, count, none{}, 1);
}

template <template <class, tuned_for> class Agent, class Job>
void enqueue_axis(queue& q, const Job& job, column_segments shape) {
  using agent = Agent<Job, tuned_for::latency>;
  const device::axis::tiling where = agent::tiles_for(shape, job.size);
  q.require_countable(where.count_block_tiles());
  launch::launch_tiles<Agent>(
      q, job, {launch::take_grid<typename Job::aggregate_type>(q, where.count(), agent::count_slots(where)), where});
}

/// Rows of up to half a tile share tiles, and each longer one has its own.
template <class Job>
void enqueue_batch(queue& q, Job job) {
  constexpr int tile_items = device::scan_agent<Job, tuned_for::latency>::tile_items;
  const index_t length = job.ends.length;
  if (length <= tile_items / 2) return launch::enqueue_axis<device::axis::row_agent>(q, job, {length, 1});
  const index_t rows = job.size / length;
  const auto tiles = detail::ceil_div<index_t>(length, tile_items);
  const device::flat_slots<index_t> layout(tiles);
  job.ends.tiles = static_cast<unsigned>(tiles);
  job.ends.slot_count = tiles <= warp_lanes ? tiles : layout.slot_count();  // a single group is never closed
  launch::launch_tiles<device::scan_agent>(
      q, job, launch::take_grid<typename Job::aggregate_type>(q, rows * tiles, rows * job.ends.slot_count));
}

/// Ends the life of objects that kernels have constructed in scratch memory.
template <class T>
void destroy([[maybe_unused]] queue& q, [[maybe_unused]] T* objects, [[maybe_unused]] index_t count) {
  if constexpr (!cstd::is_trivially_destructible_v<T>) {
    q.launch_over(count, schedule::init_threads, device::destroy_kernel<T>, objects, count);
  }
}

inline device::by_bitmap take_bits(queue& q, index_t size) {
  return {q.scratch.take_plain<unsigned>(device::bitmap_words(size))};
}

/// The ends of the segments of `size` keys, for which it may enqueue a kernel.
template <class Key, class Keys, class Predicate>
auto find_ends([[maybe_unused]] queue& q, Keys keys, Predicate same, [[maybe_unused]] index_t size) {
  const device::by_keys<Key, Keys, Predicate> compared{keys, same};
  if constexpr (device::is_narrow_key<Key>) {
    return compared;
  } else {
    using shape = device::key_flags_shape<Key>;
    const device::by_bitmap bits = launch::take_bits(q, size);
    const auto kernel = device::key_flags_kernel<Key, Keys, Predicate>;
    const block_shape blocks = q.load(kernel, {shape::threads, sizeof(typename shape::memory)}).shape;
    q.launch(detail::ceil_div<index_t>(size, shape::block_items), blocks, kernel, compared, size, bits.marks);
    return bits;
  }
}

/// Scratch memory for the segment ends of a job, which `enqueue_marks` then fills in.
template <class OrderedOffsets>
device::by_offsets<OrderedOffsets> take_marks(queue& q, OrderedOffsets offsets) {
  return {launch::take_bits(q, offsets.size), offsets, nullptr};
}

/// Turns offsets into segment ends, and writes the totals of those empty segments that the scan will not.
template <class Job>
void enqueue_marks(queue& q, Job& job) {
  using acc = typename Job::accumulator;
  constexpr bool walks = device::fits_tiles<acc>;
  constexpr int warp_tile_items = [] {
    if constexpr (walks) {
      return device::tile_layout<Job, tuned_for::throughput>::warp_tile_items;
    } else {
      return device::objects::shape<acc>::warp_tile_items;
    }
  }();
  auto& ends = job.ends;
  const index_t hints = Job::numbers_segments ? detail::ceil_div<index_t>(job.size, warp_tile_items) + 1 : 0;
  ends.hints = q.scratch.take_plain<index_t>(hints);
  const index_t vectors = device::bitmap_words(job.size) / 4;
  q.launch_over(detail::larger(vectors, hints), schedule::clear_threads,
                device::prepare_offsets_kernel<decltype(job.ends)>, ends, vectors, hints, warp_tile_items);
  q.launch_over(detail::ceil_div<index_t>(ends.offsets.count, schedule::offsets_per_thread), schedule::offset_threads,
                device::offset_flags_kernel<acc, typename Job::op_type, warp_tile_items, walks, decltype(job.ends),
                                            decltype(job.init), decltype(job.totals)>,
                ends, job.init, job.totals);
}

MYSCAN_END_HOST_LAYER
