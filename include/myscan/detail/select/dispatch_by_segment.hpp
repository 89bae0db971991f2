// What the host does for a segmented reduction.
#pragma once

#include <myscan/detail/segments/dispatch.hpp>
#include <myscan/detail/segments/equal_lengths.hpp>
#include <myscan/detail/select/segment_agent.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class In, class Out, class Op, class Start, class Segments>
auto make_reduction(In in, index_t size, Out out, Op op, Start start, Segments segments, index_t count,
                    const index_t* numbers = nullptr) {
  using mode = scan_mode<value_t<In>, value_t<In>, scan_kind::inclusive>;
  auto scan =
      launch::make_job<mode>(launch::lower_source(in), none{}, size, launch::device_callable(op), none{}, segments);
  return device::segment_reduction<decltype(scan), Start, Out>{scan, start, out, numbers, count};
}

/// Reduces each of the `count` segments of an input of accumulators to an item of `target`.
template <class In, class Out, class Op, class Start, class... Members>
void enqueue_totals(queue& q, In in, Out target, Op op, Start start, const listed_segments<Members...>& given,
                    index_t count) {
  auto out = launch::unwrap(target);
  const auto listed = launch::lower_segments(given);
  auto* const numbers = q.scratch.take_plain<index_t>(count);
  launch::enqueue_listed_tiles<device::segment_agent>(
      q, launch::make_reduction(in, 0, out, op, start, device::by_list{}, count, numbers),
      device::reduced_segments<cstd::remove_const_t<decltype(listed)>, Start, decltype(out)>{listed, start, out,
                                                                                             numbers});
}

template <class In, class Out, class Op, class Start>
void enqueue_totals(queue& q, In in, Out target, Op op, Start start, row_segments rows, index_t count) {
  auto out = launch::unwrap(target);
  if (rows.length == 0) {
    return q.launch_over(count, schedule::init_threads,
                         device::empty_totals_kernel<typename Start::value_type, none, decltype(out), Start>, out,
                         start, count);
  }
  launch::enqueue_tiles<device::segment_agent>(
      q, launch::make_reduction(in, count * rows.length, out, op, start, device::by_length{{}, rows.length}, count));
}

MYSCAN_END_HOST_LAYER
