// Turns begin and end offsets into the list of listed.hpp. These kernels split their work by segments. Each block
// counts the items in its *share* of them, then lists that share from where the earlier ones end.
#pragma once

#include <myscan/detail/segments/arithmetic.hpp>
#include <myscan/detail/segments/listed.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::listing {

inline constexpr int threads = schedule::listing_threads;
inline constexpr int warps = threads / warp_lanes;
inline constexpr int batch = schedule::listing_batch;

/// What some segments hold.
struct census {
  index_t items;
  index_t filled;  // segments that have items

  MYSCAN_DEVICE census operator+(const census& other) const { return {items + other.items, filled + other.filled}; }
};

struct share_aggregate {
  census before_warp[warps];
  census all;
  bool packed;  // whether each segment ends where the next starts, in the input and in the output
};

struct shares {
  int count;
  index_t warp_segments;        // that each warp of a share takes
  share_aggregate* aggregates;  // unused if there is one share
};

/// Sums what each thread has counted.
MYSCAN_DEVICE void add_up(share_aggregate& result, const census& own, bool packed) {
  using sum = aggregate<census, false>;
  __shared__ block_scan<sum, warps> scan;
  cstd::plus<> plus;
  const int warp = device::warp_index();
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  scan.scan_warp_tile(plus, warp, sum{own}, lane, true, warp_lanes - 1);
  packed = __syncthreads_and(static_cast<int>(packed)) != 0;
  if (warp == 0) {
    const census up_to = scan.scan_totals<sum>(plus, warps, lane).value;
    if (lane < warps) result.before_warp[(lane + 1) % warps] = lane + 1 < warps ? up_to : census{};
    if (lane == warps - 1) {
      result.all = up_to;
      result.packed = packed;
    }
  }
  __syncthreads();
}

/// The segments that a warp takes.
struct warp_range {
  index_t first;
  index_t end;

  MYSCAN_DEVICE warp_range(const shares& all, index_t count)
      : first((index_t{blockIdx.x} * warps + device::warp_index()) * all.warp_segments),
        end(detail::smaller(first + all.warp_segments, count)) {}
};

template <class Segments>
MYSCAN_DEVICE void count_share(share_aggregate& result, Segments& segments, const shares& all) {
  const warp_range own(all, segments.count);
  // This loop is limited by arithmetic, so it counts in 32 bits, and leaves the last segment, which has no successor,
  // for later.
  const int count = detail::items_within(detail::smaller(own.end, segments.count - 1), own.first, INT_MAX - warp_lanes);
  index_t items = 0;
  int filled = 0;
  bool packed = true;
  const auto take = [&](const listed_segment& segment) {
    items += segment.length;
    filled += segment.length > 0 ? 1 : 0;
  };
#pragma unroll batch
  for (auto i = static_cast<int>(threadIdx.x % warp_lanes); i < count; i += warp_lanes) {
    const listed_segment segment = segments.at(own.first + i);
    take(segment);
    packed &= segment.precedes(segments.at(own.first + i + 1));
  }
  if (threadIdx.x % warp_lanes == 0 && own.first + count < own.end) take(segments.at(own.end - 1));
  listing::add_up(result, {items, filled}, packed);
}

template <class Segments>
__global__ __launch_bounds__(threads) void count_kernel(Segments segments, shares all) {
  listing::count_share(all.aggregates[blockIdx.x], segments, all);
}

/// Writes the hints that point into the lanes' segments, which lie from `start` up to `end` and have these `place`s. A
/// hint stands for `span` items. The whole warp writes those of a long segment.
MYSCAN_DEVICE void write_hints(index_t* hints, index_t span, index_t start, index_t end, index_t place, int lane) {
  const index_t last = start < end ? (end - 1) / span : -1;
  const index_t reach = start < end ? last * span - start : -1;
  if (reach >= 0) hints[last] = place;
  for (unsigned lanes = __ballot_sync(all_lanes, reach >= span); lanes != 0; lanes &= lanes - 1) {
    const int owner = __ffs(static_cast<int>(lanes)) - 1;
    const index_t first = detail::ceil_div(device::shuffle(start, owner), span);
    const index_t stop = device::shuffle(last, owner);
    const index_t number = device::shuffle(place, owner);
    for (index_t hint = first + lane; hint < stop; hint += warp_lanes) hints[hint] = number;
  }
}

/// Lists a warp's segments. Packed ones need neither shifts nor a scan, since their own offsets say where they are.
/// With no `span` there are no hints to write.
template <bool Packed, class Segments>
MYSCAN_DEVICE void list_range(Segments& segments, const warp_range& own, census before, const segment_list& list,
                              index_t span) {
  constexpr int rows = Packed ? batch : schedule::scattered_listing_batch;
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  const index_t origin = segments.at(0).source;
#pragma unroll 1
  for (index_t first = own.first; first < own.end; first += rows * warp_lanes) {
    const int last = detail::items_within(own.end, first, rows * warp_lanes) - 1;
    listed_segment loaded[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row)
      loaded[row] = segments.at(first + detail::smaller(row * warp_lanes + lane, last));
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const listed_segment& segment = loaded[row];
      const index_t length = row * warp_lanes + lane <= last ? segment.length : 0;
      const unsigned filled = __ballot_sync(all_lanes, length > 0);
      const index_t place = before.filled + __popc(filled & ((1U << lane) - 1));
      before.filled += __popc(filled);
      index_t end = segment.source + length - origin;
      if constexpr (!Packed) {
        cstd::plus<> plus;
        end = before.items + device::scan_lanes(plus, aggregate<index_t, false>{length}, lane, true).value;
        before.items = device::shuffle(end, warp_lanes - 1);
      }
      if (row * warp_lanes + lane <= last) segments.note(first + row * warp_lanes + lane, place, length == 0);
      if (span > 0) listing::write_hints(list.hints, span, end - length, end, place, lane);
      if (length == 0) continue;
      list.offsets[place + 1] = end;
      if (!Packed) list.shifts[input_side][place] = segment.source + length - end;
      if (!Packed && Segments::has_targets) list.shifts[output_side][place] = segment.target + length - end;
    }
  }
}

/// Also zeroes the scan's tile state, with blocks beyond the shares if that is large.
template <class Segments>
__global__ __launch_bounds__(threads) void list_kernel(Segments segments, shares all, segment_list list,
                                                       index_t hint_room, int warp_tile_items, uint4* tile_state,
                                                       int vectors) {
  const auto share = static_cast<int>(blockIdx.x);
  for (index_t i = blockIdx.x * threads + threadIdx.x; i < vectors; i += index_t{gridDim.x} * threads)
    tile_state[i] = {};
  if (share >= all.count) return;

  __shared__ share_aggregate found;
  census before{};
  if (all.count == 1) {
    listing::count_share(found, segments, all);
    before = found.before_warp[device::warp_index()];
  } else {
    __shared__ share_aggregate earlier;
    census total{};
    bool packed = true;
    for (auto other = static_cast<int>(threadIdx.x); other < all.count; other += threads) {
      total = total + all.aggregates[other].all;
      if (other < share) before = before + all.aggregates[other].all;
      packed &= all.aggregates[other].packed;
    }
    listing::add_up(earlier, before, true);
    listing::add_up(found, total, packed);
    before = earlier.all + all.aggregates[share].before_warp[device::warp_index()];
  }

  const int hint_shift = device::hint_shift_for(detail::ceil_div<index_t>(found.all.items, warp_tile_items), hint_room);
  const index_t span = index_t{warp_tile_items} << hint_shift;
  if (share == 0 && threadIdx.x == 0) {
    const listed_segment head = segments.at(0);
    *list.header = {found.all.items, found.all.filled, {head.source, head.target}, hint_shift, found.packed};
    if (hint_room == 1) list.hints[0] = 0;
    list.hints[detail::ceil_div(found.all.items, span)] = found.all.filled - 1;
  }
  if (found.packed) {
    listing::list_range<true>(segments, {all, segments.count}, before, list, hint_room > 1 ? span : 0);
  } else {
    listing::list_range<false>(segments, {all, segments.count}, before, list, hint_room > 1 ? span : 0);
  }
}

}  // namespace detail::device::listing
MYSCAN_END_NAMESPACE
