// How a range of items meets the boundaries of segments. Free of CUDA, so that the host can test it.
#pragma once

#include <cuda/std/bit>

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

namespace segment_flag {
inline constexpr unsigned restarts = 1;  // the value begins at the start of a segment
inline constexpr unsigned closed = 2;    // the range's last item ends a segment
inline constexpr int bits = 2;
inline constexpr unsigned mask = restarts | closed;
}  // namespace segment_flag

/// The flags of two adjacent ranges taken together.
MYSCAN_HOST_DEVICE constexpr unsigned combine_flags(unsigned left, unsigned right) {
  return right | (left != 0 ? segment_flag::restarts : 0);
}

/// Whether the values of two adjacent ranges belong to one segment.
MYSCAN_HOST_DEVICE constexpr bool values_combine(unsigned left, unsigned right) {
  return (left & segment_flag::closed) == 0 && (right & segment_flag::restarts) == 0;
}

/// The flags of `count` consecutive items, where bit i of `tails` says that item i ends a segment.
MYSCAN_HOST_DEVICE constexpr unsigned flags_of_items(unsigned tails, int count) {
  const unsigned last = 1U << (count - 1);
  return ((tails & (last - 1)) != 0 ? segment_flag::restarts : 0) | ((tails & last) != 0 ? segment_flag::closed : 0);
}

/// Whether item `i` is the first of those items, or the first of a segment.
template <bool Segmented>
MYSCAN_HOST_DEVICE constexpr bool is_head(unsigned tails, int i) {
  return i == 0 || (Segmented && (tails >> (i - 1) & 1) != 0);
}

/// How many ranges the open segment reaches into, if it was `depth` before a range with these flags.
MYSCAN_HOST_DEVICE constexpr int depth_after(int depth, unsigned flags) {
  return (flags & segment_flag::closed) != 0 ? 0 : ((flags & segment_flag::restarts) != 0 ? 1 : depth + 1);
}

/// The place of the set bit that has `rank` others below it.
MYSCAN_HOST_DEVICE constexpr int place_of_bit(unsigned bits, int rank) {
  int place = 0;
  for (int width = 16; width > 0; width /= 2) {
    if (cstd::popcount(bits & ((1U << (place + width)) - 1)) <= rank) place += width;
  }
  return place;
}

/// The flags of a warp's aggregates, as a bit per lane.
struct lane_flags {
  unsigned restarts;
  unsigned closed;

  /// The lanes whose values are not combined with those before them.
  MYSCAN_HOST_DEVICE constexpr unsigned heads() const { return restarts | closed << 1; }

  /// Those up to `lane`, which becomes the highest bit.
  MYSCAN_HOST_DEVICE constexpr unsigned heads_to(int lane) const { return heads() << (warp_lanes - 1 - lane); }

  /// The flags of the lanes up to `lane`, taken together.
  MYSCAN_HOST_DEVICE constexpr unsigned up_to(int lane) const {
    return device::combine_flags(heads_to(lane), (closed >> lane & 1) * segment_flag::closed);
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
