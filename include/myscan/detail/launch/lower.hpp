// Turns a problem into a job, and chooses the kernels for it.
#pragma once

#include <atomic>

#include <myscan/detail/device/job/views.hpp>
#include <myscan/detail/device/kernels/columns.hpp>
#include <myscan/detail/device/kernels/direct.hpp>
#include <myscan/detail/device/kernels/offset_marks.hpp>
#include <myscan/detail/device/kernels/pipeline.hpp>
#include <myscan/detail/device/kernels/three_pass.hpp>
#include <myscan/detail/model/functions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

template <class Job>
MYSCAN_NOINLINE void enqueue_tiles(queue& q, const Job& job) {
  const index_t tiles = ceil_div<index_t>(job.size, tile_layout<Job>::items);
  const tile_grid<typename Job::summary_type> grid(q, tiles);
  if (!q.live()) return;

  // Launches still check their limits: two shared libraries may share this variable but not their kernels.
  static std::atomic<unsigned long long> prepared_in{no_context};
  q.once_per_context(prepared_in, [&] {
    q.allow_shared_bytes(direct_kernel<Job>, sizeof(direct_memory<Job>));
    q.allow_shared_bytes(pipeline_kernel<Job>, q.device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  });

  const int sms = tiles == 1 ? 1 : q.device_attribute(cudaDevAttrMultiProcessorCount);
  const index_t direct_blocks = index_t{sms} * direct_blocks_per_sm<Job>;
  if (tiles > direct_blocks && gpu::launch_pipeline(q, job, grid, sms)) return;
  gpu::launch_direct(q, job, grid, smaller(tiles, direct_blocks));
}

template <class Job>
void enqueue_job(queue& q, const Job& job) {
  if (job.size == 0) return;
  if constexpr (fits_tiles<typename Job::accumulator>) {
    gpu::enqueue_tiles(q, job);
  } else {
    three_pass::enqueue(q, job);
  }
}

template <class Acc, class Target, class Init>
__global__ void write_init_kernel(Target target, Init init) {
  write_empty_total<Acc>(target, 0, init);
}

template <class Acc, class Init>
__global__ void copy_init_kernel(Acc* copy, Init init) {
  ::new (static_cast<void*>(copy)) Acc(read_init<Acc>(init));
}

/// The init as kernels read it. If `Overwritten`, a total may replace it while some of them have yet to, so they
/// read a copy.
template <class Acc, bool Overwritten, class Init>
auto lower_init([[maybe_unused]] queue& q, const Init& init) {
  if constexpr (!is_init_iterator<Init>) {
    return init;
  } else if constexpr (Overwritten) {
    Acc* const copy = q.take_plain<Acc>(1);
    q.launch(copy_init_kernel<Acc, Init>, {1, 1}, copy, init);
    return init_iterator<const Acc*>{copy};
  } else {
    return init;
  }
}

template <class Mode, class In, class Transform>
auto lower_input(In first, index_t size, [[maybe_unused]] const Transform& transform) {
  auto in = gpu::in_scan_order<Mode::reverse>(first, size);
  if constexpr (is_given<Transform>) {
    auto f = detail::device_callable(transform);
    return transformed_view<value_t<In>, typename Mode::value_type, decltype(in), decltype(f)>{in, f};
  } else if constexpr (std::is_pointer_v<decltype(in)>) {
    return static_cast<const std::remove_pointer_t<decltype(in)>*>(in);  // one kernel for both kinds of pointer
  } else {
    return in;
  }
}

/// Describes all the work for a problem of `size` items to the queue.
template <class Mode, class In, class Out, class Op, class Init, class Segments, class Totals, class Transform>
void enqueue(queue& q, const problem<Mode, In, Out, Op, Init, Segments, Totals, Transform>& p, index_t size) {
  using acc = typename Mode::accumulator;
  constexpr bool reverse = Mode::reverse;
  static_assert(sizeof(acc) <= tuning::largest_type,
                "myscan scans values of up to 4096 bytes on the GPU, because every thread keeps several in local "
                "memory. Scan the members as separate arrays, or with myscan::along.");

  const auto in = gpu::lower_input<Mode>(p.first, size, p.transform);
  const auto out = gpu::in_scan_order<reverse>(p.out, size);
  const auto op = gpu::with_operands_in_order<reverse>(detail::device_callable(p.op));
  // A tile kernel reads the init before it publishes anything, so only a single total is sure to come after all reads.
  constexpr bool init_at_risk = is_given<Totals> && (is_given<Segments> || !fits_tiles<acc>);
  const auto init = gpu::lower_init<acc, init_at_risk>(q, p.init);
  const auto totals = gpu::in_scan_order<reverse>(p.totals, detail::count_segments(p.segments, size));
  const auto job_with = [&](auto ends) { return gpu::make_job<Mode>(in, out, size, op, init, ends, totals); };

  if constexpr (!is_given<Segments>) {
    if constexpr (is_given<Totals>) {
      using totals_type = std::remove_const_t<decltype(totals)>;
      using init_type = std::remove_const_t<decltype(init)>;
      if (size == 0) q.launch(write_init_kernel<acc, totals_type, init_type>, {1, 1}, totals, init);
    }
    gpu::enqueue_job(q, job_with(none{}));
  } else if constexpr (is_instance_of<key_segments, Segments>) {
    auto keys = gpu::lower_input<Mode>(p.segments.keys, size, none{});
    auto same = gpu::with_operands_in_order<reverse>(detail::device_callable(p.segments.same));
    using ends_type = key_ends<value_t<decltype(p.segments.keys)>, decltype(keys), decltype(same)>;
    gpu::enqueue_job(q, job_with(ends_type{keys, same}));
  } else if constexpr (is_instance_of<offset_segments, Segments>) {
    auto offsets = gpu::lower_input<Mode>(p.segments.offsets, p.segments.count + 1, none{});
    const ordered_offsets<decltype(offsets), reverse> ordered{offsets, p.segments.count, size};
    gpu::enqueue_job(q, job_with(gpu::mark_offsets<acc>(q, ordered, init, totals)));
  } else if constexpr (std::is_same_v<Segments, row_segments>) {
    gpu::enqueue_job(q, job_with(row_ends{p.segments.length}));
  } else if constexpr (columns::fits<acc>) {
    if (p.segments.stride == 1) {
      gpu::enqueue_job(q, job_with(row_ends{p.segments.length}));
    } else if (size > 0) {
      columns::enqueue(q, job_with(none{}), p.segments);
    }
  } else {
    const transposed_view<std::remove_const_t<decltype(in)>> rows_in{in, p.segments};
    const transposed_view<std::remove_const_t<decltype(out)>> rows_out{out, p.segments};
    gpu::enqueue_job(q, gpu::make_job<Mode>(rows_in, rows_out, size, op, init, row_ends{p.segments.length}, totals));
  }
}

/// The scratch memory that a problem needs. It depends on no device, and never shrinks as the input grows.
template <class Problem>
scratch_size scratch_for(const Problem& p, index_t size) {
  queue measuring;
  gpu::enqueue(measuring, p, size);
  return measuring.taken();
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
