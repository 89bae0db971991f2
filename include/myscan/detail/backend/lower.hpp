// Turns a problem into a job, and hands that to the engine for its types.
#pragma once

#include <myscan/detail/axis/transposed_view.hpp>
#include <myscan/detail/launch/equivalents.hpp>
#include <myscan/detail/launch/unwrap.hpp>
#include <myscan/detail/model/iterators.hpp>
#include <myscan/detail/objects/dispatch.hpp>
#include <myscan/detail/scan/dispatch.hpp>
#include <myscan/detail/segments/dispatch.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Job>
void enqueue_job(queue& q, const Job& job) {
  if (job.size == 0) return;
  if constexpr (!device::fits_tiles<typename Job::accumulator>) {
    launch::enqueue_three_passes(q, job);
  } else if constexpr (Job::batched) {
    launch::enqueue_batch(q, job);
  } else {
    launch::enqueue_tiles<device::scan_agent>(q, job);
  }
}

/// A row must not depend on its place. Integers are exact in any order, so their rows can be mere segments,
/// unless there may be gaps between them. Bytes are faster without tails.
template <class Acc, class In>
using rows_of =
    cstd::conditional_t<cstd::is_integral_v<Acc> && !is_instance_of<strided_iterator, In> && sizeof(Acc) != 1,
                        device::by_length, device::batch_of_rows>;

template <class Mode, class In, class Transform>
auto lower_input(In first, index_t size, [[maybe_unused]] const Transform& transform) {
  if constexpr (is_given<Transform>) {
    auto in = launch::in_scan_order<Mode::reverse>(first, size);
    auto f = launch::device_callable(transform);
    return device::transformed_view<value_t<In>, typename Mode::value_type, decltype(in), decltype(f)>{in, f};
  } else {
    return launch::in_scan_order<Mode::reverse>(launch::for_reading(first), size);
  }
}

template <class Mode, class F>
auto lower_function(const F& f) {
  if constexpr (Mode::reverse) {
    return device::flipped<decltype(launch::device_callable(f))>{launch::device_callable(f)};
  } else {
    return launch::device_callable(f);
  }
}

template <class Problem>
auto lower_init(const Problem& p) {
  if constexpr (is_init_sequence<decltype(p.init)>) {
    const index_t count = detail::count_segments(p.segments, p.size());
    auto source = launch::lower_input<typename Problem::mode>(p.init.source, count, none{});
    return init_sequence<decltype(source), typename decltype(p.init)::value_type>(source);
  } else {
    return p.init;
  }
}

/// Marks the ends of `size` items' segments in a bitmap, and writes how many there are to `count`.
template <class Segments>
device::by_bitmap count_ends(queue& q, Segments ends, index_t size, index_t* count) {
  const thrust::counting_iterator<unsigned> items(0);
  const device::counted_segments<Segments, none> marks{ends, {}};
  if constexpr (cstd::is_same_v<Segments, device::by_bitmap>) {
    launch::enqueue_selection<unsigned>(q, items, size, marks, none{}, none{}, count);
    return ends;
  } else {
    const device::by_bitmap bits = launch::take_bits(q, size);
    launch::enqueue_selection<unsigned>(q, items, size, marks, none{}, bits, count);
    return bits;
  }
}

/// Enqueues a problem, with `init` in place of its own.
template <class Problem, class Init>
void enqueue_from(queue& q, const Problem& p, Init init) {
  using mode = typename Problem::mode;
  using acc = typename mode::accumulator;
  using segments = decltype(p.segments);
  using rows = rows_of<acc, decltype(p.first)>;
  const index_t size = p.size();
  auto in = launch::lower_input<mode>(p.first, size, p.transform);
  auto out = launch::in_scan_order<mode::reverse>(p.out, size);
  auto op = launch::lower_function<mode>(p.op);
  const index_t segment_count = detail::count_segments(p.segments, size);
  auto totals = launch::in_scan_order<mode::reverse>(p.totals, segment_count);
  const auto job_with = [&](auto ends) { return launch::make_job<mode>(in, out, size, op, init, ends, totals); };

  if constexpr (is_one_of<segments, none, column_segments>) {
    if (size == 0) return launch::enqueue_empty_totals<acc, decltype(op)>(q, totals, init, segment_count);
  }
  if constexpr (!is_given<segments>) {
    launch::enqueue_job(q, job_with(none{}));
  } else if constexpr (is_instance_of<key_segments, segments>) {
    auto keys = launch::lower_input<mode>(p.segments.keys, size, none{});
    auto same = launch::lower_function<mode>(p.segments.same);
    auto tails = launch::find_ends<value_t<decltype(p.segments.keys)>>(q, keys, same, size);
    if constexpr (is_given<decltype(totals)> || writes_count<segments>) {
      auto count = launch::unwrap(p.segments.count);
      if (size == 0) return launch::enqueue_zero(q, count);
      auto first_total = launch::unwrap(p.totals);
      const auto scan_with = [&](auto ends, auto found) {
        const device::counted_segments<decltype(ends), decltype(count)> counted{ends, count};
        launch::enqueue_job(q, launch::make_job<mode>(in, out, size, op, init, counted, found));
      };
      if constexpr (mode::reverse && is_given<decltype(totals)>) {
        // The totals are written from their end, so the scan must meet the very segments that were counted. It takes
        // them from the bitmap, since the predicate need not give the same answers twice.
        auto* const total_count = q.scratch.take_plain<index_t>(1);
        scan_with(launch::count_ends(q, tails, size, total_count),
                  device::counted_back_view<decltype(first_total)>{first_total, total_count});
      } else {
        scan_with(tails, first_total);
      }
    } else {
      launch::enqueue_job(q, job_with(tails));
    }
  } else if constexpr (is_instance_of<offset_segments, segments>) {
    auto offsets = launch::lower_input<mode>(p.segments.offsets, p.segments.count + 1, none{});
    const device::ordered_offsets<decltype(offsets), mode::reverse> ordered{offsets, p.segments.count, size};
    auto job = job_with(launch::take_marks(q, ordered));
    launch::enqueue_marks(q, job);
    launch::enqueue_job(q, job);
  } else if constexpr (is_instance_of<listed_segments, segments>) {
    auto begins = launch::lower_input<mode>(p.segments.begins, 0, none{});
    auto ends = launch::lower_input<mode>(p.segments.ends, 0, none{});
    auto targets = launch::lower_input<mode>(p.segments.targets, 0, none{});
    using lowered = listed_segments<typename segments::offset, decltype(begins), decltype(ends), decltype(targets)>;
    launch::enqueue_listed(q, job_with(device::by_list{}), lowered{begins, ends, targets, p.segments.count});
  } else if constexpr (cstd::is_same_v<segments, row_segments>) {
    launch::enqueue_job(q, job_with(rows{p.segments.length}));
  } else if constexpr (device::axis::fits_columns<acc>) {
    if (p.segments.stride == 1) {
      launch::enqueue_job(q, job_with(rows{p.segments.length}));
    } else {
      launch::enqueue_axis<device::axis::column_agent>(q, job_with(none{}), p.segments);
    }
  } else {
    const device::transposed_view<decltype(in)> rows_in{in, p.segments};
    const device::transposed_view<decltype(out)> rows_out{out, p.segments};
    launch::enqueue_job(q, launch::make_job<mode>(rows_in, rows_out, size, op, init, rows{p.segments.length}, totals));
  }
}

/// Describes all the work for a problem to the queue.
template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
void enqueue(queue& q, const problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>& p) {
  using acc = typename Mode::accumulator;
  // Results may replace an init in memory. Tiles read it once, before any result; other kernels need a copy.
  constexpr bool has_one_first_tile =
      !cstd::is_same_v<Segments, column_segments> &&
      (!cstd::is_same_v<Segments, row_segments> || cstd::is_same_v<rows_of<acc, In>, device::by_length>);
  constexpr bool only_tiles_read_init = device::fits_tiles<acc> && has_one_first_tile &&
                                        !is_instance_of<listed_segments, Segments> &&
                                        !(is_instance_of<offset_segments, Segments> && is_given<Totals>);
  constexpr bool each = is_init_sequence<Init>;
  const auto init = launch::lower_init(p);
  if constexpr (each ? is_given<Totals> : is_in_memory<Init> && !only_tiles_read_init) {
    using copied = cstd::conditional_t<each, init_sequence<const acc*>, init_iterator<const acc*, cstd::true_type>>;
    const index_t count = each ? detail::count_segments(p.segments, p.size()) : 1;
    acc* const copies = q.scratch.take_plain<acc>(count);
    q.launch_over(count, schedule::init_threads, device::copy_init_kernel<acc, cstd::decay_t<decltype(init)>>, copies,
                  init, count);
    launch::enqueue_from(q, p, copied(copies));
    launch::destroy(q, copies, count);
  } else {
    launch::enqueue_from(q, p, init);
  }
}

MYSCAN_END_HOST_LAYER
