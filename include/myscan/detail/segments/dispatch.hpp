// The host's half of a scan of listed segments, whose number of items only the device knows.
#pragma once

#include <myscan/detail/objects/dispatch.hpp>
#include <myscan/detail/scan/dispatch.hpp>
#include <myscan/detail/segments/list_kernels.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// Lists the segments for warp tiles of `warp_tile_items`, and zeroes `board`.
template <class Segments>
device::segment_list enqueue_list(queue& q, const Segments& segments, int warp_tile_items, uint4* board, int vectors) {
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
  q.load(listing::hint_kernel<device::segment_list>);
  if (count > 1) q.launch(shares.count, {listing::threads}, listing::count_kernel<Segments>, segments, shares);
  q.launch(detail::larger(shares.count, vectors / schedule::smallest_share), {listing::threads},
           listing::list_kernel<Segments>, segments, shares, list, hint_room, warp_tile_items, board, vectors);
  if (count > 1) {
    q.launch(shares.count, {listing::threads}, listing::hint_kernel<device::segment_list>, list, warp_tile_items);
  }
  return list;
}

template <class Job, class Segments>
void enqueue_listed(queue& q, Job job, const Segments& segments) {
  using acc = typename Job::accumulator;
  if (segments.count == 0) return;
  if constexpr (device::fits_tiles<acc>) {
    using agent = device::scan_agent<Job, tuned_for::throughput>;
    using board = decltype(agent::grid_type::board);
    using tickets = decltype(agent::grid_type::tickets);
    const int slot_count = device::laps::layout::slot_count();
    const int vectors =
        (tickets::bytes + slot_count * board::slot_words * sizeof(typename board::word)) / sizeof(uint4);
    auto* const memory = q.scratch.take_plain<uint4>(vectors);
    const int warp_tile_items = device::tile_layout<Job, tuned_for::throughput>::warp_tile_items;
    job.size = index_t{1} << 36;  // only for the plan, which goes by the size of a full tile
    job.ends.list = launch::enqueue_list(q, segments, warp_tile_items, memory, vectors);
    if (!q.live()) return;

    auto* const words = reinterpret_cast<typename board::word*>(memory + tickets::bytes / sizeof(uint4));
    launch::launch_tiles<device::scan_agent>(q, job,
                                             {0, {reinterpret_cast<unsigned*>(memory)}, board(words, slot_count, 1)});
  } else {
    launch::enqueue_whole_segments(q, job, segments);
  }
}

MYSCAN_END_HOST_LAYER
