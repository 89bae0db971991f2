// What the host does for scans along an axis: it chooses the kernel by the types and the shape.
#pragma once

#include <myscan/detail/axis/batch.hpp>
#include <myscan/detail/axis/column_levels.hpp>
#include <myscan/detail/axis/row_levels.hpp>
#include <myscan/detail/axis/transposed_view.hpp>
#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/segments/equal_lengths.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <template <class, tuned_for> class Agent, class Job>
void enqueue_axis(queue& q, const Job& job, column_segments shape) {
  using agent = Agent<Job, tuned_for::latency>;
  using state_type = typename agent::tile_state;
  const device::axis::tiling where = agent::tiles_for(shape, job.size);
  q.require_countable(where.count_block_tiles());
  auto state = launch::take_tile_state<state_type>(q, where.count(), state_type::count_slots(where));
  state.where = where;
  launch::launch_tiles<Agent>(q, job, state);
}

/// Rows of up to half a tile share tiles, and each longer one has its own.
template <class Job>
void enqueue_batch(queue& q, Job job) {
  using agent = device::scan_agent<Job, tuned_for::latency>;
  using state = typename agent::tile_state;
  const index_t length = job.segments.length;
  if (length <= agent::tile_items / 2) return launch::enqueue_axis<device::axis::row_agent>(q, job, {length, 1});
  const index_t rows = job.size / length;
  const auto tiles = detail::ceil_div<index_t>(length, agent::tile_items);
  job.segments.row_tiles = static_cast<unsigned>(tiles);
  launch::launch_tiles<device::scan_agent>(
      q, job, launch::take_tile_state<state>(q, rows * tiles, rows * state::count_slots(tiles)));
}

/// A row's results must not depend on its place. Integers are exact in any order, so their rows can be mere segments,
/// unless there may be gaps between them. Bytes are faster without tail flags.
template <class Job>
void enqueue_scan(queue& q, const Job& job, row_segments rows) {
  using acc = typename Job::accumulator;
  if (job.size == 0) return;
  if constexpr (cstd::is_integral_v<acc> && sizeof(acc) != 1 && !device::is_strided<decltype(job.in)>) {
    launch::enqueue_job(q, launch::with_segments(job, device::by_length{{}, rows.length}));
  } else {
    launch::with_stable_init(q, job, [&](const auto& stable) {
      const auto batch = launch::with_segments(stable, device::axis::batch_of_rows{{}, rows.length});
      if constexpr (device::fits_tiles<acc>) {
        launch::enqueue_batch(q, batch);
      } else {
        launch::enqueue_three_passes(q, batch);
      }
    });
  }
}

template <class Job>
void enqueue_columns(queue& q, const Job& job, column_segments shape) {
  if (job.size == 0) return launch::enqueue_empty_totals(q, job, shape.empty_count);
  if constexpr (device::axis::fits_columns<typename Job::accumulator>) {
    if (shape.stride > 1) return launch::enqueue_axis<device::axis::column_agent>(q, job, shape);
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
