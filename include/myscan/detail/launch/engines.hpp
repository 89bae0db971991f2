// The host's half of each engine: it takes scratch memory, has a plan made, and launches.
#pragma once

#include <myscan/detail/device/job/object_shapes.hpp>
#include <myscan/detail/device/kernels/direct.hpp>
#include <myscan/detail/device/kernels/key_marks.hpp>
#include <myscan/detail/device/kernels/offset_marks.hpp>
#include <myscan/detail/device/kernels/pipeline.hpp>
#include <myscan/detail/device/tile/column_levels.hpp>
#include <myscan/detail/device/tile/row_levels.hpp>
#include <myscan/detail/device/tile/scan_worker.hpp>
#include <myscan/detail/device/tile/select_worker.hpp>
#include <myscan/detail/launch/footprints.hpp>
#include <myscan/detail/launch/queue.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Mode, class In, class Out, class Op, class Init, class Ends, class Totals>
auto make_job(In in, Out out, index_t size, Op op, Init init, Ends ends, Totals totals) {
  return device::job<Mode, In, Out, Op, Init, Ends, Totals>{in, out, size, op, init, ends, totals};
}

template <class Summary>
device::summary_board<Summary> take_board(queue& q, index_t slot_count) {
  using board = device::summary_board<Summary>;
  return {q.scratch.take_tagged<typename board::word>(slot_count * board::slot_words), slot_count, q.scratch.epoch()};
}

/// A single tile needs no memory, and nor do tiles with no slots, which are independent.
template <class Summary>
device::tile_grid<Summary> take_grid(queue& q, index_t tiles, index_t slot_count) {
  q.require_countable(tiles);
  device::tile_grid<Summary> grid{static_cast<unsigned>(tiles), {}, {}};
  if (tiles == 1 || slot_count == 0) return grid;
  grid.tickets = {q.scratch.take_counter()};
  grid.board = launch::take_board<Summary>(q, slot_count);
  return grid;
}

/// `Quick` and `Steady` are one kind of worker, tuned for the direct kernel and for the pipeline.
template <class Quick, class Steady>
job_needs tile_needs(const typename Quick::job_type& job, const typename Quick::grid_type& grid) {
  constexpr int direct_bytes = sizeof(device::direct_memory<Quick>);
  static_assert(direct_bytes <= limits::smallest_shared_memory);
  job_needs needs{kernel_kind::direct, Quick::count_tiles(job, grid), device::direct_threads<Quick>, direct_bytes};
  needs.blocks_per_sm = Quick::blocks_per_sm;
  if (Quick::job_type::listed) needs.resident_blocks = device::direct_blocks<Quick>;
  if constexpr (Steady::pipeline_warps > 0) {
    needs.pipeline_tiles = Steady::count_tiles(job, grid);
    needs.header_bytes = sizeof(typename device::pipeline<Steady>::header);
    needs.stage_bytes = sizeof(typename Steady::stage);
    needs.warp_bytes = sizeof(typename Steady::warp_memory);
    needs.pipeline_warps = Steady::pipeline_warps;
    needs.lead = Steady::lead;
    if constexpr (Steady::job_type::batched) {
      needs.lead = launch::lead_for(job.size, needs.pipeline_tiles * Steady::tile_items);
    }
    needs.output_reads = Steady::output_reads;
    needs.gathers = Steady::gathers;
    if constexpr (Steady::copies_input) {
      const std::size_t row_bytes = Steady::job_type::batched ? job.row_length() * sizeof(*job.in) : 0;
      needs.aligned_source = (reinterpret_cast<std::uintptr_t>(job.in) | row_bytes) % 16 == 0;
    }
    needs.bulk_source = needs.aligned_source && Steady::stages_bytes;
    needs.light = Steady::light;
  }
  return needs;
}

template <template <class, tuned_for> class Worker, class Job>
void launch_tiles(queue& q, const Job& job, typename Worker<Job, tuned_for::latency>::grid_type grid) {
  using quick = Worker<Job, tuned_for::latency>;
  using steady = Worker<Job, tuned_for::throughput>;
  constexpr bool has_pipeline = steady::pipeline_warps > 0;
  job_needs needs = launch::tile_needs<quick, steady>(job, grid);
  if (q.yields) needs.pipeline_tiles = 0;
  q.load(device::direct_kernel<quick>, needs.shared_bytes);
  gpu_offers gpu{needs.tiles > 1 ? q.count_sms() : 1, q.features_beside<Job>(), {}};
  if constexpr (has_pipeline) gpu.pipeline = q.load(device::pipeline_kernel<steady>, INT_MAX);
  if (!q.live()) return;

  const plan chosen = planner(needs, gpu);
  if (chosen.kernel == kernel_kind::direct) {
    q.launch(chosen, device::direct_kernel<quick>, job, grid);
  } else if constexpr (has_pipeline) {
    grid.tiles = static_cast<unsigned>(needs.pipeline_tiles);
    q.launch(chosen, device::pipeline_kernel<steady>, job, grid, chosen.ring);
  }
}

template <template <class, tuned_for> class Worker, class Job>
void enqueue_tiles(queue& q, const Job& job) {
  using summary = device::counted_summary_t<Job>;
  const index_t tiles = Worker<Job, tuned_for::latency>::count_tiles(job, {});
  const device::board_layout<index_t> layout(tiles, sizeof(typename summary::value_type));
  launch::launch_tiles<Worker>(q, job, launch::take_grid<summary>(q, tiles, layout.slot_count()));
}

template <class Item, class In, class Marks, class Out, class Second, class Count>
void enqueue_selection(queue& q, In in, index_t size, Marks marks, Out out, Second second, Count count) {
  launch::enqueue_tiles<device::select_worker>(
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

template <template <class, tuned_for> class Worker, class Job>
void enqueue_patches(queue& q, const Job& job, column_segments shape) {
  using worker = Worker<Job, tuned_for::latency>;
  const device::column_tiles where = worker::tiles_for(shape, job.size);
  q.require_countable(where.count_bands());
  launch::launch_tiles<Worker>(
      q, job, {launch::take_grid<typename Job::summary_type>(q, where.count(), worker::count_slots(where)), where});
}

/// Rows of up to half a tile share tiles, and each longer one has its own.
template <class Job>
void enqueue_batch(queue& q, Job job) {
  constexpr int tile_items = device::scan_worker<Job, tuned_for::latency>::tile_items;
  const index_t length = job.ends.length;
  if (length <= tile_items / 2) return launch::enqueue_patches<device::row_worker>(q, job, {length, 1});
  const index_t rows = job.size / length;
  const auto tiles = detail::ceil_div<index_t>(length, tile_items);
  const device::board_layout<index_t> layout(tiles, sizeof(typename Job::summary_type::value_type));
  job.ends.tiles = static_cast<unsigned>(tiles);
  job.ends.slot_count = tiles <= warp_lanes ? tiles : layout.slot_count();  // a single group is never closed
  launch::launch_tiles<device::scan_worker>(
      q, job, launch::take_grid<typename Job::summary_type>(q, rows * tiles, rows * job.ends.slot_count));
}

/// Ends the life of objects that kernels have constructed in scratch memory.
template <class T>
void destroy([[maybe_unused]] queue& q, [[maybe_unused]] T* objects, [[maybe_unused]] index_t count) {
  if constexpr (!cstd::is_trivially_destructible_v<T>) {
    q.launch_over(count, schedule::init_threads, device::destroy_kernel<T>, objects, count);
  }
}

inline device::bit_ends take_bits(queue& q, index_t size) {
  return {q.scratch.take_plain<unsigned>(device::mark_words(size))};
}

/// The ends of the segments of `size` keys, for which it may enqueue a kernel.
template <class Key, class Keys, class Predicate>
auto find_ends([[maybe_unused]] queue& q, Keys keys, Predicate same, [[maybe_unused]] index_t size) {
  const device::key_ends<Key, Keys, Predicate> compared{keys, same};
  if constexpr (device::is_narrow_key<Key>) {
    return compared;
  } else {
    using shape = device::key_marks_shape<Key>;
    const device::bit_ends bits = launch::take_bits(q, size);
    const auto kernel = device::key_marks_kernel<Key, Keys, Predicate>;
    constexpr int shared_bytes = sizeof(typename shape::memory);
    q.load(kernel, shared_bytes);
    q.launch(detail::ceil_div<index_t>(size, shape::block_items), shape::threads, shared_bytes, kernel, compared, size,
             bits.marks);
    return bits;
  }
}

/// Scratch memory for the segment ends of a job, which `enqueue_marks` then fills in.
template <class OrderedOffsets>
device::marked_ends<OrderedOffsets> take_marks(queue& q, OrderedOffsets offsets) {
  return {launch::take_bits(q, offsets.size), offsets, nullptr};
}

/// Turns offsets into segment ends, and writes the totals of those empty segments that the scan will not.
template <class Job>
void enqueue_marks(queue& q, Job& job) {
  using acc = typename Job::accumulator;
  constexpr bool walks = device::fits_tiles<acc>;
  constexpr int chunk_items = [] {
    if constexpr (walks) {
      return device::tile_layout<Job, tuned_for::throughput>::chunk_items;
    } else {
      return device::three_pass::shape<acc>::chunk_items;
    }
  }();
  auto& ends = job.ends;
  const index_t hints = Job::numbers_segments ? detail::ceil_div<index_t>(job.size, chunk_items) + 1 : 0;
  ends.hints = q.scratch.take_plain<index_t>(hints);
  const index_t vectors = device::mark_words(job.size) / 4;
  q.launch_over(detail::larger(vectors, hints), schedule::clear_threads,
                device::prepare_marks_kernel<decltype(job.ends)>, ends, vectors, hints, chunk_items);
  q.launch_over(detail::ceil_div<index_t>(ends.offsets.count, schedule::marks_per_thread), schedule::mark_threads,
                device::mark_kernel<acc, typename Job::op_type, chunk_items, walks, decltype(job.ends),
                                    decltype(job.init), decltype(job.totals)>,
                ends, job.init, job.totals);
}

MYSCAN_END_HOST_LAYER
