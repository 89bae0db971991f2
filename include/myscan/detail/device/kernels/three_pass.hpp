// The three-pass engine, for accumulators that tiles cannot hold: reduce runs of items, scan the runs' summaries, and
// scan the runs. No block waits for another, and values move only by their own copy operations.
//
// The summaries are scanned the same way, level by level. That fixes the order of operations by position.
#pragma once

#include <myscan/detail/device/job/job.hpp>
#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/device/job/totals.hpp>
#include <myscan/detail/device/warp/objects.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::three_pass {

inline constexpr int run_items = order::three_pass_run_items;
inline constexpr int chunk_items = run_items * warp_lanes;
inline constexpr int threads = schedule::three_pass_threads;

/// One summary per run of the level below. The last run precedes nothing, so its summary is never made.
template <class Acc>
struct level {
  Acc* values;
  unsigned* flags;
  index_t count;  // in each row
  index_t rows;   // more than one only in a batch

  MYSCAN_DEVICE level of_row(index_t row) const { return {values + row * count, flags + row * count, count, 1}; }
};

MYSCAN_DEVICE index_t thread_index() { return index_t{blockIdx.x} * threads + threadIdx.x; }

/// The calling thread, where each row has `row_threads`. Those left over count on in the last row.
struct thread_place {
  index_t row;
  index_t own;

  MYSCAN_DEVICE thread_place(index_t rows, index_t row_threads)
      : row(rows > 1 ? detail::smaller(three_pass::thread_index() / row_threads, rows - 1) : 0),
        own(three_pass::thread_index() - row * row_threads) {}
};

template <class T, class Op>
MYSCAN_DEVICE void prepend(Op& op, const T& earlier, T& value, T* spare) {
  const objects::variable<T> left(spare, three_pass::thread_index(), 0,
                                  [&](T* place) { objects::construct(place, earlier); });
  objects::join_into(value, op, *left, value);
}

/// Extends `value` by the adjacent `next`, unless a segment boundary lies between them.
template <class T, class Op>
MYSCAN_DEVICE void extend(Op& op, T& value, T& next, bool joins) {
  if (joins) {
    objects::join_into(value, op, value, next);
  } else {
    objects::assign(value, next);
  }
}

/// Saves the tails as well, since the last pass may overwrite the keys.
template <class Job>
__global__ __launch_bounds__(threads) void reduce_items(Job job, [[maybe_unused]] unsigned* saved_tails,
                                                        level<typename Job::accumulator> all,
                                                        typename Job::accumulator* spare) {
  using acc = typename Job::accumulator;
  const thread_place thread(all.rows, all.count + 1);
  const index_t row = thread.row;
  const index_t run = thread.own;
  const level<acc> runs = all.of_row(row);
  job.settle();
  unsigned tails = 0;
  if constexpr (Job::segmented) {
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    const index_t chunk = (run - lane) * run_items;
    if (chunk < job.size) tails = job.ends.template run_tails<run_items>(chunk, job.size, lane);
    if (run <= runs.count) saved_tails[run] = tails;
  }
  if (run >= runs.count) return;
  if (Job::sliced && (run + 1) * run_items >= job.size) {
    // The host counted on this run, but a slice leaves it nothing to precede. The flags keep it from the operator.
    objects::construct_item<typename Job::value_type>(runs.values + run, job.in, 0);
    runs.flags[run] = summary_flag::restarts | summary_flag::closed;
    return;
  }

  auto in = job.in + job.position_of(row * job.row_length() + run * run_items);
  auto op = job.op;  // a reference into the job would put all of it on the stack
  const objects::variable<acc> value(spare, three_pass::thread_index(), 0, [&](acc* place) {
    objects::construct_item<typename Job::value_type>(place, in, 0);
  });
#pragma unroll 1
  for (int i = 1; i < run_items; ++i) {
    const objects::variable<acc> item(spare, three_pass::thread_index(), 1, [&](acc* place) {
      objects::construct_item<typename Job::value_type>(place, in, i);
    });
    three_pass::extend(op, *value, *item, (tails >> (i - 1) & 1) == 0);
  }
  objects::construct(runs.values + run, *value);
  runs.flags[run] = device::flags_of_run(tails, run_items);
}

/// How many segments end in a run.
struct count_tails {
  MYSCAN_DEVICE int operator()(unsigned tails) const { return __popc(tails); }
};

/// Scans each run of summaries in place, and copies its last prefix up.
template <class Acc, class Op>
__global__ __launch_bounds__(threads) void scan_runs(Op op, level<Acc> below, level<Acc> above, Acc* spare) {
  const auto [row, run] = thread_place(below.rows, above.count + 1);
  below = below.of_row(row);
  above = above.of_row(row);
  const index_t end = detail::smaller((run + 1) * run_items, below.count);
#pragma unroll 1
  for (index_t i = run * run_items + 1; i < end; ++i) {
    if (device::values_join(below.flags[i - 1], below.flags[i])) {
      three_pass::prepend(op, below.values[i - 1], below.values[i], spare);
    }
    below.flags[i] = device::combine_flags(below.flags[i - 1], below.flags[i]);
  }
  if (run < above.count) {
    objects::construct(above.values + run, below.values[end - 1]);
    above.flags[run] = below.flags[end - 1];
  }
}

/// Extends the prefixes within runs to prefixes of the whole level.
template <class Acc, class Op>
__global__ __launch_bounds__(threads) void add_prefixes(Op op, level<Acc> below, level<Acc> above, Acc* spare) {
  const auto [row, own] = thread_place(below.rows, below.count - run_items);
  below = below.of_row(row);
  above = above.of_row(row);
  const index_t i = own + run_items;
  if (i >= below.count) return;
  const index_t before = i / run_items - 1;
  if (device::values_join(above.flags[before], below.flags[i])) {
    three_pass::prepend(op, above.values[before], below.values[i], spare);
  }
  below.flags[i] = device::combine_flags(above.flags[before], below.flags[i]);
}

/// If the job counts its segments, `earlier` has how many end before each run.
template <class Job>
__global__ __launch_bounds__(threads) void scan_items(Job job, const unsigned* saved_tails,
                                                      [[maybe_unused]] const index_t* earlier,
                                                      level<typename Job::accumulator> all,
                                                      typename Job::accumulator* spare) {
  using acc = typename Job::accumulator;
  const thread_place thread(all.rows, all.count + 1);
  const index_t row = thread.row;
  const index_t run = thread.own;
  const level<acc> runs = all.of_row(row);
  job.settle();
  const int count = detail::items_within(job.row_length(), run * run_items, run_items);
  if (count == 0) return;
  auto in = job.in + job.position_of(row * job.row_length() + run * run_items);
  auto out = job.out + job.position_of(row * job.row_length() + run * run_items);
  const unsigned tails = Job::segmented ? saved_tails[run] : 0;

  bool open = run > 0 && (runs.flags[run - 1] & summary_flag::closed) == 0;
  auto op = job.op;
  const auto segment_of = [&]([[maybe_unused]] int i) {
    if constexpr (Job::counts) {
      return earlier[run] + __popc(tails & ((1U << i) - 1));
    } else if constexpr (Job::numbers_segments) {
      const index_t item = run * run_items + i;
      return job.ends.segment_of(item,
                                 job.ends.template ending_in<chunk_items>(item - item % chunk_items, chunk_items));
    } else {
      return row;
    }
  };
  const auto construct_init = [&]([[maybe_unused]] acc* place, [[maybe_unused]] int i) {
    if constexpr (Job::has_init) ::new (static_cast<void*>(place)) acc(device::init_of<acc>(job.init, segment_of(i)));
  };
  const objects::variable<acc> running(spare, three_pass::thread_index(), 0, [&](acc* place) {
    if (Job::has_init) {
      construct_init(place, 0);
    } else if (open) {
      objects::construct(place, runs.values[run - 1]);
    } else {
      objects::construct_item<typename Job::value_type>(place, in, 0);
    }
  });
  acc& sum = *running;
  if (Job::has_init && open) objects::join_into(sum, op, sum, runs.values[run - 1]);

#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    const objects::variable<acc> item(spare, three_pass::thread_index(), 1, [&](acc* place) {
      objects::construct_item<typename Job::value_type>(place, in, i);
    });
    if constexpr (Job::exclusive) objects::write(out, i, sum);
    three_pass::extend(op, sum, *item, Job::has_init || open);
    if constexpr (!Job::exclusive) objects::write(out, i, sum);
    open = (tails >> i & 1) == 0;
    if (Job::segmented && !open) {
      if constexpr (Job::has_segment_totals) objects::write(job.totals, segment_of(i), sum);
      if (Job::has_init && i + 1 < count) {
        sum.~acc();
        construct_init(__builtin_addressof(sum), i + 1);
      }
    }
  }
  if constexpr (Job::has_totals && !Job::segmented) {
    if (run * run_items + count == job.row_length()) objects::write(job.totals, row, sum);
  }
}

}  // namespace detail::device::three_pass
MYSCAN_END_NAMESPACE
