// Launches the three passes, and chooses between them and tiles.
#pragma once

#include <myscan/detail/objects/kernels.hpp>
#include <myscan/detail/objects/whole_segments.hpp>
#include <myscan/detail/scan/dispatch.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// Launches the kernels of a job, in blocks that have slots.
template <class Job>
class pass_launcher {
  using acc = typename Job::accumulator;
  using block_type = device::objects::block_slots<acc>;

 public:
  pass_launcher(queue& q, index_t most_threads) : q_(q) {
    const auto threads = detail::round_up<index_t>(most_threads, block_type::threads);
    block_.spare.values = q.scratch.take_plain<acc>(threads * block_.spare.thread_values);
  }

  template <class... Parameters, class... Args>
  void operator()(index_t threads, void (*kernel)(Parameters...), const Args&... args) const {
    const block_shape shape = q_.load(kernel, {block_type::threads, sizeof(typename block_type::memory)}).shape;
    q_.launch(detail::ceil_div<index_t>(threads, block_type::threads), shape, kernel, args..., block_);
  }

 private:
  queue& q_;
  block_type block_{};
};

template <class Job>
void enqueue_three_passes(queue& q, const Job& job) {
  namespace objects = device::objects;
  using acc = typename Job::accumulator;
  using shape = objects::shape<acc>;
  const index_t rows = job.size / job.row_length();
  const index_t thread_count = detail::ceil_div<index_t>(job.row_length(), shape::thread_items);
  const index_t tiles = detail::ceil_div<index_t>(thread_count, shape::threads);
  const objects::level<shape::threads> lowest{rows, tiles - 1};
  const objects::aggregates<acc> all{lowest, q.scratch.take_plain<acc>(lowest.total()),
                                     q.scratch.take_plain<unsigned>(lowest.total())};
  auto* const tails = q.scratch.take_plain<unsigned>(Job::segmented ? tiles * shape::threads : 0);
  auto* const earlier = q.scratch.take_plain<index_t>(Job::segments_type::counted ? thread_count : 0);
  const pass_launcher<Job> launch_pass(q, rows * shape::threads_for(thread_count));

  launch_pass((Job::segmented ? tiles : rows * lowest.count) * shape::threads, objects::reduce_items<Job>, job, tails,
              all);
  for (objects::aggregates<acc> rest = all; rest.lowest.count > 1; rest.lowest = rest.lowest.above()) {
    launch_pass(rows * shape::threads_for(rest.lowest.count), objects::scan_groups<acc, typename Job::op_type>, job.op,
                rest);
  }
  if constexpr (Job::segments_type::counted) {
    const device::transformed_view<unsigned, index_t, const unsigned*, objects::count_tails> ending{tails, {}};
    launch::enqueue_tiles<device::scan_agent>(
        q, launch::make_job<scan_mode<index_t, index_t, scan_kind::exclusive>>(
               ending, earlier, thread_count, cstd::plus<>{}, init_value<index_t>(0), device::single_segment{},
               job.segments.count));
  }
  launch_pass(rows * shape::threads_for(thread_count), objects::scan_items<Job>, job, tails, earlier, all);
  if constexpr (!cstd::is_trivially_destructible_v<acc>) {
    q.launch_over(lowest.total(), shape::threads, objects::destroy_aggregates<acc>, all, lowest.total());
  }
}

template <class Job, class Segments>
void enqueue_whole_segments(queue& q, const Job& job, const Segments& segments) {
  using acc = typename Job::accumulator;
  constexpr int threads = device::objects::shape<acc>::threads;
  constexpr int most_blocks = device::objects::stays_on_chip<acc> ? INT_MAX : schedule::most_spare_threads / threads;
  const index_t all_threads = detail::smaller<index_t>(segments.count, most_blocks) * threads;
  pass_launcher<Job>(q, all_threads)(all_threads, device::objects::scan_segments<Job, Segments>, job, segments);
}

/// Scans one row on tiles, or with three passes if its accumulators do not fit tiles.
template <class Job>
void enqueue_job(queue& q, const Job& job) {
  if (job.size == 0) return;
  if constexpr (device::fits_tiles<typename Job::accumulator>) {
    launch::enqueue_tiles<device::scan_agent>(q, job);
  } else {
    launch::with_stable_init(q, job, [&](const auto& stable) { launch::enqueue_three_passes(q, stable); });
  }
}

/// The items of a warp tile in the kernels that `enqueue_job` chooses.
template <class Job>
constexpr int warp_tile_items_of() {
  if constexpr (device::fits_tiles<typename Job::accumulator>) {
    return device::scan_layout<Job, tuned_for::throughput>::warp_tile_items;
  } else {
    return device::objects::shape<typename Job::accumulator>::warp_tile_items;
  }
}

MYSCAN_END_HOST_LAYER
