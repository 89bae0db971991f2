// How a warp finds the tails in its warp tile from the ends of segments. Segment s ends before item `offsets[s + 1]`.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Given that the segment of `item` is one of `low` to `high`, returns one that is less than 32 before it.
template <class Offsets>
MYSCAN_DEVICE index_t narrow_down(Offsets& offsets, index_t low, index_t high, index_t item, int lane) {
  while (high - low >= warp_lanes) {
    const index_t step = (high - low) / warp_lanes + 1;
    const index_t end = offsets[detail::smaller(low + (lane + 1) * step, high + 1)];
    low = detail::smaller(low + step * __popc(__ballot_sync(all_lanes, end <= item)), high);
    high = detail::smaller(low + step - 1, high);
  }
  return low;
}

/// Goes through the ends of segments `low` to `low + last`, and sets bit i of `word(r)` in shared memory if item
/// `first + 32 r + i` is a tail among the `count` from `first` on. Returns how many of the first 32 end before those.
template <class Offsets, class Word>
MYSCAN_DEVICE int flag_ends(Offsets& offsets, index_t low, int last, index_t first, int count, int lane, Word word) {
  constexpr int batch = schedule::list_batch;
  word(lane) = 0;
  __syncwarp();
  int passed = 0;
  bool more = true;
#pragma unroll 1
  for (int row = 0; more && row <= last; row += batch * warp_lanes) {
    index_t end[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) end[i] = offsets[low + 1 + detail::smaller(row + i * warp_lanes + lane, last)];
    if (row == 0) passed = __popc(__ballot_sync(all_lanes, end[0] <= first));
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (row + i * warp_lanes > last) break;
      const auto tail = static_cast<cstd::uint64_t>(end[i] - first - 1);
      if (tail < static_cast<unsigned>(count) && row + i * warp_lanes + lane <= last) {
        atomicOr(&word(static_cast<int>(static_cast<unsigned>(tail) / warp_lanes)), 1U << tail % warp_lanes);
      }
    }
    more = __all_sync(all_lanes, end[batch - 1] < first + count);
  }
  __syncwarp();
  return passed;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
