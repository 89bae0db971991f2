// Index arithmetic for segments, kept free of CUDA so that it can be tested on the host.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Bit i is set if item `first + i` ends a row, for i below `count`, which is at most 32.
MYSCAN_HOST_DEVICE constexpr unsigned row_tails(index_t first, int count, index_t length) {
  const auto step = static_cast<int>(detail::smaller<index_t>(length, count));
  unsigned tails = 0;
  for (auto i = static_cast<int>(detail::smaller<index_t>(length - 1 - first % length, count)); i < count; i += step) {
    tails |= 1U << i;
  }
  return tails;
}

/// The segments that end in a warp tile, empty ones too: those whose end offset lies in (first, first + count].
struct segment_range {
  index_t first;
  index_t end;

  /// Whether so many are empty that one warp should not go through them all.
  MYSCAN_HOST_DEVICE constexpr bool crowds() const { return end - first > schedule::crowd; }
};

/// The least shift that leaves `warp_tiles` no more than `room` hints.
MYSCAN_HOST_DEVICE constexpr int hint_shift_for(index_t warp_tiles, index_t room) {
  int shift = 0;
  while ((warp_tiles - 1) >> shift >= room) ++shift;
  return shift;
}

/// The `count + 1` offsets of segments in the order in which a scan meets them, counted from where it starts.
template <class Offsets, bool Reverse>
struct ordered_offsets {
  Offsets offsets;  // in scan order
  index_t count;
  index_t size;
  index_t origin = Reverse ? size : 0;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE index_t operator[](index_t i) {
    // Clamping keeps bad offsets from causing accesses out of range.
    const auto offset = static_cast<cstd::uint64_t>(static_cast<index_t>(offsets[i]));
    return static_cast<index_t>(detail::smaller<cstd::uint64_t>(Reverse ? origin - offset : offset - origin, size));
  }

  /// Narrows the scan to the items between the first offset and the last. Returns how many it now skips.
  MYSCAN_HOST_DEVICE index_t trim() {
    const index_t skipped = (*this)[0];
    size = detail::larger<index_t>((*this)[count] - skipped, 0);
    origin += Reverse ? -skipped : skipped;
    return skipped;
  }

  /// The segment that holds `item`, which lies in [low, high]. The result does too, whatever the offsets.
  MYSCAN_HOST_DEVICE index_t segment_of(index_t item, index_t low, index_t high) {
    while (low < high) {
      const index_t middle = low + (high - low) / 2;
      if ((*this)[middle + 1] > item) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /// The first segment whose end is above `item`, or `count` if there is none.
  MYSCAN_HOST_DEVICE index_t first_ending_after(index_t item) { return segment_of(item, 0, count); }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
