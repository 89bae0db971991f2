// Segments from a tail flag for each item, which an earlier kernel has written to global memory.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/scan/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// The words of a bitmap for `size` items, in whole 16-byte vectors.
MYSCAN_HOST_DEVICE constexpr index_t bitmap_words(index_t size) { return (size / (4 * warp_lanes) + 1) * 4; }

/// Returns the flags of the lane's items in the warp tile from `first` on.
template <int ThreadItems>
MYSCAN_DEVICE unsigned load_flags(const unsigned* bitmap, index_t first, index_t size, int lane) {
  const bool has_row = lane * warp_lanes < detail::items_within(size, first, ThreadItems * warp_lanes);
  return device::thread_flags<ThreadItems>(has_row ? bitmap[first / warp_lanes + lane] : 0, lane);
}

/// The other way, for a warp tile of `count` items.
template <int ThreadItems>
MYSCAN_DEVICE void store_flags(unsigned* bitmap, index_t first, int count, unsigned flags, int lane) {
  unsigned row_bits = 0;
#pragma unroll
  for (int row = 0; row < ThreadItems; ++row) {
    const auto item = static_cast<unsigned>(row * warp_lanes + lane);
    const unsigned owners = device::shuffle(flags, static_cast<int>(item / ThreadItems));
    const unsigned bits = __ballot_sync(all_lanes, (owners >> item % ThreadItems & 1) != 0);
    if (lane == row) row_bits = bits;
  }
  if (lane * warp_lanes < count) bitmap[first / warp_lanes + lane] = row_bits;
}

struct by_bitmap : flagged_segments {
  unsigned* bitmap;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) const {
    return device::load_flags<ThreadItems>(bitmap, first, size, lane);
  }
};

template <>
inline constexpr bool is_built_in<by_bitmap> = true;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
