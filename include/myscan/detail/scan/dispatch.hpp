// What the host does for every kind of scan: it makes jobs, copies inits, and writes the totals of empty inputs.
#pragma once

#include <myscan/detail/launch/lower.hpp>
#include <myscan/detail/launch/tiles.hpp>
#include <myscan/detail/scan/agent.hpp>
#include <myscan/detail/scan/small_kernels.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Mode, class In, class Out, class Op, class Init = none, class Segments = device::single_segment,
          class Totals = none>
auto make_job(In in, Out out, index_t size, Op op, Init init = {}, Segments segments = {}, Totals totals = {}) {
  return device::scan_job<Mode, In, Out, Op, Init, Segments, Totals>{in, out, size, op, init, segments, totals};
}

template <class Job, class Segments>
auto with_segments(const Job& job, Segments segments) {
  return launch::make_job<typename Job::mode>(job.in, job.out, job.size, job.op, job.init, segments, job.totals);
}

/// Calls `f(job)` with an init of type `Copies`, which reads the `count` copies that a kernel makes of the job's.
template <class Copies, class Job, class F>
void with_copied_inits(queue& q, const Job& job, index_t count, const F& f) {
  using acc = typename Job::accumulator;
  acc* const copies = q.scratch.take_plain<acc>(count);
  q.launch_over(count, schedule::init_threads, device::copy_init_kernel<acc, decltype(job.init)>, copies, job.init,
                count);
  f(launch::make_job<typename Job::mode>(job.in, job.out, job.size, job.op, Copies(copies), job.segments, job.totals));
  if constexpr (!cstd::is_trivially_destructible_v<acc>) {
    q.launch_over(count, schedule::init_threads, device::destroy_kernel<acc>, copies, count);
  }
}

/// Calls `f(job)` with an init that no result can replace. Whoever launches kernels that read the init more than once
/// goes through this.
template <class Job, class F>
void with_stable_init([[maybe_unused]] queue& q, const Job& job, const F& f) {
  if constexpr (is_in_memory<decltype(job.init)>) {
    launch::with_copied_inits<init_iterator<const typename Job::accumulator*, cstd::true_type>>(q, job, 1, f);
  } else {
    f(job);
  }
}

/// Writes the totals of `count` segments with no items, if the job has a place for them.
template <class Job>
void enqueue_empty_totals([[maybe_unused]] queue& q, [[maybe_unused]] const Job& job, [[maybe_unused]] index_t count) {
  if constexpr (Job::has_totals) {
    q.launch_over(count, schedule::init_threads,
                  device::empty_totals_kernel<typename Job::accumulator, typename Job::op_type, decltype(job.totals),
                                              decltype(job.init)>,
                  job.totals, job.init, count);
  }
}

/// Writes so many `counts` of zero, if there is a place for them.
template <class Count>
void enqueue_zero([[maybe_unused]] queue& q, [[maybe_unused]] Count count, [[maybe_unused]] int counts = 1) {
  if constexpr (is_given<Count>) {
    q.launch_over(counts, schedule::init_threads, device::empty_totals_kernel<index_t, cstd::plus<>, Count, none>,
                  count, none{}, counts);
  }
}

MYSCAN_END_HOST_LAYER
