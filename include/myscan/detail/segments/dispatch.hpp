// What the host does for each kind of segment. An overload of `enqueue_scan` takes a job with no segments and the
// user's description of them, enqueues any earlier kernels, and hands on the job with a segments policy.
#pragma once

#include <myscan/detail/objects/dispatch.hpp>
#include <myscan/detail/segments/counted.hpp>
#include <myscan/detail/segments/few_offsets.hpp>
#include <myscan/detail/segments/key_kernels.hpp>
#include <myscan/detail/segments/list_kernels.hpp>
#include <myscan/detail/segments/offsets.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class Job>
void enqueue_scan(queue& q, const Job& job, none /*segments*/) {
  if (job.size == 0) launch::enqueue_empty_totals(q, job, 1);
  launch::enqueue_job(q, job);
}

// Keys.

inline unsigned* take_bitmap(queue& q, index_t size) {
  return q.scratch.take_plain<unsigned>(device::bitmap_words(size));
}

/// The policy for `size` keys, for which it may enqueue a kernel.
template <class Key, class Keys, class Predicate>
auto segments_of_keys([[maybe_unused]] queue& q, Keys keys, Predicate same, [[maybe_unused]] index_t size) {
  const device::by_keys<Key, Keys, Predicate> compared{{}, keys, same};
  if constexpr (device::is_narrow_key<Key>) {
    return compared;
  } else {
    using shape = device::key_flags_shape<Key>;
    unsigned* const bitmap = launch::take_bitmap(q, size);
    const auto kernel = device::key_flags_kernel<Key, Keys, Predicate>;
    const block_shape blocks = q.load(kernel, {shape::threads, sizeof(typename shape::memory)}).shape;
    q.launch(detail::ceil_div<index_t>(size, shape::block_items), blocks, kernel, compared, size, bitmap);
    return device::by_bitmap{{}, bitmap};
  }
}

/// A reverse scan writes its totals from their end, so it must meet the very segments that were counted beforehand. It
/// takes them from a bitmap, since the predicate need not give the same answers twice.
template <class Job, class Segments, class Count>
void enqueue_counted_first(queue& q, const Job& job, Segments segments, Count count) {
  device::by_bitmap saved{};
  if constexpr (cstd::is_same_v<Segments, device::by_bitmap>) {
    saved = segments;
  } else {
    saved.bitmap = launch::take_bitmap(q, job.size);
  }
  auto* const total = q.scratch.take_plain<index_t>(1);
  const device::counted_segments<Segments, none> all{segments, {}};
  launch::enqueue_zero(q, total);
  q.launch_over(detail::ceil_div<index_t>(job.size, warp_lanes), schedule::key_flag_threads,
                device::count_tails_kernel<device::counted_segments<Segments, none>>, all, job.size, saved.bitmap,
                total);
  const device::from_counted_end<decltype(job.totals.origin)> totals{job.totals.origin, total};
  launch::enqueue_job(q, launch::make_job<typename Job::mode>(
                             job.in, job.out, job.size, job.op, job.init,
                             device::counted_segments<device::by_bitmap, Count>{saved, count}, totals));
}

template <class Job, class Keys, class Predicate, class Count>
void enqueue_scan(queue& q, const Job& job, const key_segments<Keys, Predicate, Count>& given) {
  using mode = typename Job::mode;
  auto count = launch::unwrap(given.count);
  auto segments = launch::segments_of_keys<value_t<Keys>>(q, launch::lower_input<mode>(given.keys, job.size),
                                                          launch::lower_function<mode>(given.same), job.size);
  if (job.size == 0) return launch::enqueue_zero(q, count);
  if constexpr (mode::reverse && Job::has_totals) {
    launch::enqueue_counted_first(q, job, segments, count);
  } else if constexpr (Job::has_totals || is_given<Count>) {
    using counted = device::counted_segments<decltype(segments), decltype(count)>;
    launch::enqueue_job(q, launch::with_segments(job, counted{segments, count}));
  } else {
    launch::enqueue_job(q, launch::with_segments(job, segments));
  }
}

// Offsets.

/// Fills the bitmap and the hints, writes the totals of those empty segments that the scan will not, and scans.
template <class Job>
void enqueue_by_offsets(queue& q, Job job) {
  using acc = typename Job::accumulator;
  using segments = typename Job::segments_type;
  constexpr int warp_tile_items = launch::warp_tile_items_of<Job>();
  const index_t hints =
      device::needs_segment_numbers<Job> ? detail::ceil_div<index_t>(job.size, warp_tile_items) + 1 : 0;
  const index_t vectors = device::bitmap_words(job.size) / 4;
  job.segments.bitmap = launch::take_bitmap(q, job.size);
  job.segments.hints = q.scratch.take_plain<index_t>(hints);
  q.launch_over(detail::larger(vectors, hints), schedule::clear_threads, device::prepare_offsets_kernel<segments>,
                job.segments, vectors, hints, warp_tile_items);
  q.launch_over(detail::ceil_div<index_t>(job.segments.offsets.count, schedule::offsets_per_thread),
                schedule::offset_threads,
                device::offset_flags_kernel<acc, typename Job::op_type, warp_tile_items, device::fits_tiles<acc>,
                                            segments, decltype(job.init), decltype(job.totals)>,
                job.segments, job.init, job.totals);
  launch::enqueue_job(q, job);
}

template <class Job, class Offsets>
void enqueue_scan(queue& q, const Job& job, const offset_segments<Offsets>& given) {
  auto offsets = launch::lower_input<typename Job::mode>(given.offsets, given.count + 1);
  using ordered = device::ordered_offsets<decltype(offsets), Job::mode::reverse>;
  const device::by_offsets<ordered> segments{{}, ordered{offsets, given.count, job.size}, nullptr, nullptr};
  const auto enqueue = [&](const auto& own) { launch::enqueue_by_offsets(q, launch::with_segments(own, segments)); };
  if constexpr (device::fits_tiles<typename Job::accumulator> && !Job::has_totals &&
                !is_init_sequence<decltype(job.init)>) {
    if (given.count <= schedule::most_searched_segments && job.size <= schedule::most_searched_items) {
      return launch::enqueue_job(q, launch::with_segments(job, device::by_few_offsets<ordered>{{}, segments.offsets}));
    }
  }
  if constexpr (Job::has_totals) {
    launch::with_stable_init(q, job, enqueue);  // it is the total of each empty segment
  } else {
    enqueue(job);
  }
}

// Lists, whose number of items only the device knows.

/// Lists the segments for warp tiles of `warp_tile_items`, and zeroes the tile state.
template <class Segments>
device::segment_list enqueue_list(queue& q, const Segments& segments, int warp_tile_items, uint4* tile_state,
                                  int vectors) {
  namespace listing = device::listing;
  const index_t count = detail::smaller<index_t>(detail::ceil_div<index_t>(segments.count, schedule::smallest_share),
                                                 schedule::most_shares);
  const listing::shares shares{
      static_cast<int>(count),
      detail::round_up<index_t>(detail::ceil_div(segments.count, count * listing::warps), warp_lanes),
      q.scratch.take_plain<listing::share_aggregate>(count)};
  const index_t hint_room = count > 1 ? segments.count / schedule::segments_per_hint : 1;

  device::segment_list list{};
  list.header = q.scratch.take_plain<device::list_header>(1);
  list.offsets = q.scratch.take_plain<index_t>(segments.count + 1);
  list.shifts[device::input_side] = q.scratch.take_plain<index_t>(segments.count);
  list.shifts[device::output_side] =
      Segments::has_targets ? q.scratch.take_plain<index_t>(segments.count) : list.shifts[device::input_side];
  list.hints = q.scratch.take_plain<index_t>(hint_room + 1);

  q.load(listing::count_kernel<Segments>);
  if (count > 1) q.launch(shares.count, {listing::threads}, listing::count_kernel<Segments>, segments, shares);
  q.launch(detail::larger(shares.count, vectors / schedule::cleared_vectors), {listing::threads},
           listing::list_kernel<Segments>, segments, shares, list, hint_room, warp_tile_items, tile_state, vectors);
  return list;
}

/// Lists the `segments` of a job `by_list`, and launches its tiles.
template <template <class, tuned_for> class Agent, class Job, class Segments>
void enqueue_listed_tiles(queue& q, Job job, const Segments& segments) {
  using state = typename Agent<Job, tuned_for::latency>::tile_state;
  constexpr int vectors = state::bytes / sizeof(uint4);
  auto* const memory = q.scratch.take_plain<uint4>(vectors);
  job.segments.list = launch::enqueue_list(q, segments, launch::warp_tile_items_of<Job>(), memory, vectors);
  if (q.live()) launch::launch_tiles<Agent>(q, job, state(memory));
}

template <class Offset, class Begins, class Ends, class Targets>
auto lower_segments(const listed_segments<Offset, Begins, Ends, Targets>& given) {
  auto begins = launch::lower_source(given.begins);
  auto ends = launch::lower_source(given.ends);
  auto targets = launch::lower_source(given.targets);
  return listed_segments<Offset, decltype(begins), decltype(ends), decltype(targets)>{begins, ends, targets,
                                                                                      given.count};
}

template <class Job, class Segments>
void enqueue_listed(queue& q, const Job& job, const Segments& segments) {
  if constexpr (device::fits_tiles<typename Job::accumulator>) {
    launch::enqueue_listed_tiles<device::scan_agent>(q, launch::with_segments(job, device::by_list{}), segments);
  } else {
    launch::enqueue_whole_segments(q, job, segments);
  }
}

template <class Job, class Offset, class Begins, class Ends, class Targets>
void enqueue_scan(queue& q, const Job& job, const listed_segments<Offset, Begins, Ends, Targets>& given) {
  if (given.count == 0) return;
  const auto segments = launch::lower_segments(given);
  launch::with_stable_init(q, job, [&](const auto& stable) { launch::enqueue_listed(q, stable, segments); });
}

MYSCAN_END_HOST_LAYER
