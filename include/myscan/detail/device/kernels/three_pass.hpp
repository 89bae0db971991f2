// The three-pass engine, for accumulators that tiles cannot hold: reduce runs of items, scan the runs' summaries, and
// scan the runs. No block waits for another, and values move only by their own copy operations.
//
// The summaries are scanned the same way, level by level. That fixes the order of operations by position.
#pragma once

#include <new>

#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/launch/queue.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu::three_pass {

inline constexpr int run_items = 32;
inline constexpr int threads = 64;

/// One summary per run of the level below. The last run precedes nothing, so its summary is never made.
template <class Acc>
struct level {
  Acc* values;
  unsigned* flags;
  index_t count;

  static level take(queue& q, index_t count) {
    return {q.take_plain<Acc>(count), q.take_plain<unsigned>(count), count};
  }
};

// Compiled once each: inlined copies of large types make compilation crawl.

template <class T, class Op>
__device__ __noinline__ void join_into(T& result, Op& op, T& left, T& right) {
  result = static_cast<T>(op(left, right));
}

template <class T>
__device__ __noinline__ void construct(T* place, const T& value) {
  ::new (static_cast<void*>(place)) T(value);
}

template <class T>
__device__ __noinline__ void assign(T& target, const T& value) {
  target = value;
}

/// Extends `value` by the adjacent `next`, unless a segment boundary lies between them.
template <class T, class Op>
MYSCAN_DEVICE void extend(Op& op, T& value, T& next, bool joins) {
  if (joins) {
    join_into(value, op, value, next);
  } else {
    assign(value, next);
  }
}

MYSCAN_DEVICE index_t thread_index() { return index_t{blockIdx.x} * threads + threadIdx.x; }

/// Saves the tails as well, since the last pass may overwrite the keys.
template <class Job>
__global__ __launch_bounds__(threads) void reduce_items(Job job, [[maybe_unused]] unsigned* saved_tails,
                                                        level<typename Job::accumulator> runs) {
  using acc = typename Job::accumulator;
  const index_t run = thread_index();
  unsigned tails = 0;
  if constexpr (Job::segmented) {
    const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
    const index_t chunk = (run - lane) * run_items;
    if (chunk >= job.size) return;
    tails = job.ends.template run_tails<run_items>(chunk, job.size, lane);
    if (run <= runs.count) saved_tails[run] = tails;
  }
  if (run >= runs.count) return;

  auto in = job.in + run * run_items;
  acc value = read_as<acc, typename Job::value_type>(in, 0);
#pragma unroll 1
  for (int i = 1; i < run_items; ++i) {
    acc item = read_as<acc, typename Job::value_type>(in, i);
    extend(job.op, value, item, (tails >> (i - 1) & 1) == 0);
  }
  construct(runs.values + run, value);
  runs.flags[run] = flags_of_run(tails, run_items);
}

/// Scans each run of summaries in place, and copies its last prefix up.
template <class Acc, class Op>
__global__ __launch_bounds__(threads) void scan_runs(Op op, level<Acc> below, level<Acc> above) {
  const index_t run = thread_index();
  const index_t end = smaller((run + 1) * run_items, below.count);
#pragma unroll 1
  for (index_t i = run * run_items + 1; i < end; ++i) {
    if (values_join(below.flags[i - 1], below.flags[i])) {
      join_into(below.values[i], op, below.values[i - 1], below.values[i]);
    }
    below.flags[i] = combine_flags(below.flags[i - 1], below.flags[i]);
  }
  if (run < above.count) {
    construct(above.values + run, below.values[end - 1]);
    above.flags[run] = below.flags[end - 1];
  }
}

/// Extends the prefixes within runs to prefixes of the whole level.
template <class Acc, class Op>
__global__ __launch_bounds__(threads) void add_prefixes(Op op, level<Acc> below, level<Acc> above) {
  const index_t i = thread_index() + run_items;
  if (i >= below.count) return;
  const index_t before = i / run_items - 1;
  if (values_join(above.flags[before], below.flags[i])) {
    join_into(below.values[i], op, above.values[before], below.values[i]);
  }
  below.flags[i] = combine_flags(above.flags[before], below.flags[i]);
}

template <class Job>
__global__ __launch_bounds__(threads) void scan_items(Job job, const unsigned* saved_tails,
                                                      level<typename Job::accumulator> runs) {
  using acc = typename Job::accumulator;
  const index_t run = thread_index();
  const int count = items_within(job.size, run * run_items, run_items);
  if (count == 0) return;
  auto in = job.in + run * run_items;
  auto out = job.out + run * run_items;
  const unsigned tails = Job::segmented ? saved_tails[run] : 0;
  totals_writer<Job> totals(job, run * run_items, tails);

  bool open = run > 0 && (runs.flags[run - 1] & summary_flag::closed) == 0;
  acc sum = [&] {
    if constexpr (Job::has_init) {
      return read_init<acc>(job.init);
    } else {
      return open ? runs.values[run - 1] : read_as<acc, typename Job::value_type>(in, 0);
    }
  }();
  if (Job::has_init && open) join_into(sum, job.op, sum, runs.values[run - 1]);

#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    acc item = read_as<acc, typename Job::value_type>(in, i);
    if constexpr (Job::mode::exclusive) out[i] = sum;
    extend(job.op, sum, item, Job::has_init || open);
    if constexpr (!Job::mode::exclusive) out[i] = sum;
    open = (tails >> i & 1) == 0;
    if (Job::segmented && !open) {
      totals.end_segment(i, sum);
      if constexpr (Job::has_init) assign(sum, read_init<acc>(job.init));
    }
  }
  totals.end_run(count, sum);
}

inline launch_shape threads_for(index_t count) { return {ceil_div<index_t>(count, threads), threads}; }

/// Replaces each summary with the prefix that ends at it.
template <class Acc, class Op>
void scan_level(queue& q, const Op& op, level<Acc> below) {
  if (below.count <= 1) return;
  const index_t runs = ceil_div<index_t>(below.count, run_items);
  const auto above = level<Acc>::take(q, runs - 1);
  q.launch(scan_runs<Acc, Op>, threads_for(runs), op, below, above);
  if (runs == 1) return;
  three_pass::scan_level(q, op, above);
  q.launch(add_prefixes<Acc, Op>, threads_for(below.count - run_items), op, below, above);
}

template <class Job>
void enqueue(queue& q, const Job& job) {
  const index_t count = ceil_div<index_t>(job.size, run_items);
  auto* const tails = q.take_plain<unsigned>(Job::segmented ? count : 0);
  const auto runs = level<typename Job::accumulator>::take(q, count - 1);
  if (Job::segmented || count > 1) q.launch(reduce_items<Job>, threads_for(count), job, tails, runs);
  three_pass::scan_level(q, job.op, runs);
  q.launch(scan_items<Job>, threads_for(count), job, tails, runs);
}

}  // namespace detail::gpu::three_pass
MYSCAN_END_NAMESPACE
