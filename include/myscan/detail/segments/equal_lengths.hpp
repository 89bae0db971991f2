// Segments that all have one length, and so need no memory.
#pragma once

#include <myscan/detail/segments/numbered.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct by_length : numbered_segments {
  static constexpr bool may_be_empty = false;
  index_t length;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t /*size*/, int lane) const {
    return device::row_tails(first + static_cast<index_t>(lane) * ThreadItems, ThreadItems, length);
  }

  template <int Capacity>
  MYSCAN_DEVICE segment_range ending_in(index_t first, int count) const {
    return {first / length, (first + count) / length};
  }
  template <class Tile>
  MYSCAN_DEVICE index_t first_segment_of(const Tile& tile) const {
    return tile.first() / length;
  }
  MYSCAN_DEVICE index_t end_of(index_t segment) const { return (segment + 1) * length; }
  MYSCAN_DEVICE index_t segment_of(index_t item, segment_range /*range*/) const { return item / length; }
  MYSCAN_DEVICE index_t segment_after(index_t segment, index_t /*item*/, segment_range /*range*/) const {
    return segment + 1;
  }
};

template <>
inline constexpr bool is_built_in<by_length> = true;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
