// What the host does for scans along an axis: it chooses the kernel by the types and the shape.
#pragma once

#include <myscan/detail/axis/agent.hpp>
#include <myscan/detail/axis/batch.hpp>
#include <myscan/detail/axis/column_walk.hpp>
#include <myscan/detail/axis/rows.hpp>
#include <myscan/detail/axis/transposed_view.hpp>
#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/segments/equal_lengths.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Job>
void enqueue_short_rows(queue& q, const Job& job) {
  using memory = device::axis::row_memory<Job>;
  static_assert(memory::most_bytes() <= limits::smallest_shared_memory);
  const index_t length = job.row_length();
  const device::axis::row_packing packing = memory::pack(job, job.size / length, static_cast<int>(length));
  const auto kernel = device::axis::rows_kernel<Job>;
  const block_fit fit = q.load(kernel, {packing.block_warps * warp_lanes, memory::bytes_with(packing.block_bytes())});
  const bool prefetches = job.size >= schedule::least_prefetched_bytes / memory::item_bytes;
  const double bytes_ahead = prefetches ? schedule::row_prefetch_cycles * q.bytes_per_cycle() : 0;
  q.launch(packing.count_blocks(), fit.shape, kernel, job, packing, static_cast<int>(bytes_ahead) / memory::item_bytes);
}

/// Each has tiles of its own.
template <class Job>
void enqueue_long_rows(queue& q, Job job) {
  using agent = device::scan_agent<Job, tuned_for::latency>;
  using state = typename agent::tile_state;
  const index_t rows = job.size / job.row_length();
  const auto tiles = detail::ceil_div<index_t>(job.row_length(), agent::tile_items);
  job.segments.row_tiles = static_cast<unsigned>(tiles);
  launch::launch_tiles<device::scan_agent>(
      q, job, launch::take_tile_state<state>(q, rows * tiles, rows * state::count_slots(tiles)));
}

/// A row's results must not depend on its place. Integers are exact in any order, so their rows can be mere segments,
/// unless there may be gaps between them. Bytes are faster without tail flags, and so are small tensors.
template <class Job>
void enqueue_scan(queue& q, const Job& job, row_segments rows) {
  using acc = typename Job::accumulator;
  constexpr bool as_segments = cstd::is_integral_v<acc> && sizeof(acc) != 1 && !device::is_strided<decltype(job.in)>;
  const device::axis::batch_of_rows batch{{}, rows.length};
  const auto enqueue_batch = [&](auto enqueue) {
    launch::with_stable_init(q, job, [&](const auto& stable) { enqueue(launch::with_segments(stable, batch)); });
  };
  if (job.size == 0) return;
  if constexpr (!device::fits_tiles<acc>) {
    enqueue_batch([&](const auto& own) { launch::enqueue_three_passes(q, own); });
  } else if (rows.length <= device::axis::row_memory<decltype(launch::with_segments(job, batch))>::longest_row &&
             (!as_segments || job.size <= schedule::most_integer_row_items)) {
    enqueue_batch([&](const auto& own) { launch::enqueue_short_rows(q, own); });
  } else if constexpr (as_segments) {
    launch::enqueue_job(q, launch::with_segments(job, device::by_length{{}, rows.length}));
  } else {
    enqueue_batch([&](const auto& own) { launch::enqueue_long_rows(q, own); });
  }
}

/// Says whether this thread's columns get a thread each, where they can. Tests replace it, to reach both kernels.
inline thread_local auto* walks_columns = &schedule::prefers_thread_per_column;

/// Whether an operator returns one of its operands, and computes nothing.
template <class Op>
inline constexpr bool only_compares = false;
template <class Op>
inline constexpr bool only_compares<device::flipped<Op>> = only_compares<Op>;

/// A thread of its own has a column's items and results in registers, where the compiler could fuse an iterator's
/// function with the operator's arithmetic, and change bits. So such iterators stay on tiles, unless there is none.
template <class Job>
void enqueue_narrow_columns(queue& q, const Job& job, column_segments shape) {
  namespace axis = device::axis;
  using in = decltype(job.in);
  constexpr bool is_plain = !calls_user_code<in> && !calls_user_code<decltype(job.out)>;
  if constexpr (!device::is_strided<in> && (is_plain || only_compares<typename Job::op_type>)) {
    using item = typename Job::value_type;
    constexpr bool widens = is_number<item> && sizeof(item) <= 4 && sizeof(typename Job::accumulator) >= 8;
    constexpr axis::tile_limits limits = axis::column_levels<Job>::limits();
    const auto full = axis::full_shape::of(shape.stride, limits);
    if (axis::can_walk_columns(job.size, shape, full) &&
        walks_columns(job.size, shape.length, shape.stride, limits.item_bytes, widens || !is_plain)) {
      const index_t count = job.size / shape.length;
      return q.launch_over(count, schedule::column_threads, axis::column_walk_kernel<Job>, job,
                           static_cast<int>(shape.length), static_cast<unsigned>(shape.stride), full,
                           static_cast<unsigned>(count));
    }
  }
  using agent = axis::column_agent<Job, tuned_for::latency>;
  using state_type = typename agent::tile_state;
  const axis::tiling where = agent::tiles_for(shape, job.size);
  q.require_countable(where.count_block_tiles());
  auto state = launch::take_tile_state<state_type>(q, where.count(), state_type::count_slots(where));
  state.where = where;
  launch::launch_tiles<axis::column_agent>(q, job, state);
}

template <class Job>
void enqueue_columns(queue& q, const Job& job, column_segments shape) {
  if (job.size == 0) return launch::enqueue_empty_totals(q, job, shape.empty_count);
  if constexpr (device::axis::fits_columns<typename Job::accumulator>) {
    if (shape.stride > 1) return launch::enqueue_narrow_columns(q, job, shape);
    launch::enqueue_scan(q, job, row_segments{shape.length});
  } else {
    const device::transposed_view<decltype(job.in)> in{job.in, shape};
    const device::transposed_view<decltype(job.out)> out{job.out, shape};
    launch::enqueue_scan(
        q, launch::make_job<typename Job::mode>(in, out, job.size, job.op, job.init, job.segments, job.totals),
        row_segments{shape.length});
  }
}

template <class Job>
void enqueue_scan(queue& q, const Job& job, column_segments shape) {
  launch::with_stable_init(q, job, [&](const auto& stable) { launch::enqueue_columns(q, stable, shape); });
}

MYSCAN_END_HOST_LAYER
