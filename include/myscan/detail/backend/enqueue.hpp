// Turns a problem into a job, and hands that to the dispatch of its kind of segment.
#pragma once

#include <myscan/detail/axis/dispatch.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// Describes all the work for a problem to the queue.
template <class Mode, class... Members>
void enqueue(queue& q, const problem<Mode, Members...>& p) {
  const index_t size = p.size();
  const index_t segments = detail::count_segments(p.segments, size);
  const auto job_with = [&](auto init) {
    return launch::make_job<Mode>(launch::lower_input<Mode>(p.first, size, p.transform),
                                  launch::in_scan_order<Mode::reverse>(p.out, size), size,
                                  launch::lower_function<Mode>(p.op), init, device::single_segment{},
                                  launch::in_scan_order<Mode::reverse>(p.totals, segments));
  };
  const auto scan = [&](const auto& job) { launch::enqueue_scan(q, job, p.segments); };

  if constexpr (is_init_sequence<decltype(p.init)>) {
    auto source = launch::lower_input<Mode>(p.init.source, segments);
    const auto job = job_with(init_sequence<decltype(source), typename decltype(p.init)::value_type>(source));
    if constexpr (is_given<decltype(p.totals)>) {
      // A segment's total may replace its init, while other threads have yet to read that.
      launch::with_copied_inits<init_sequence<const typename Mode::accumulator*>>(q, job, segments, scan);
    } else {
      scan(job);
    }
  } else {
    scan(job_with(p.init));
  }
}

MYSCAN_END_HOST_LAYER
