// A tile state for a scan whose size the host does not know. It has a fixed number of slots, and tiles go round them in
// *laps*. A lap has four *spans*, and a tile waits for its slots until the spans that read them have finished.
#pragma once

#include <myscan/detail/device/tile/shape.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::laps {

inline constexpr unsigned span_tiles = 1024;  // as far as a tile looks back
inline constexpr unsigned spans = 4;
inline constexpr unsigned lap_tiles = spans * span_tiles;
inline constexpr unsigned lap_groups = lap_tiles / warp_lanes;

/// The number of a slot is its lap times this, plus its place on the tile state.
inline constexpr unsigned slot_stride = 2 * lap_tiles;

/// As `flat_slots`.
struct layout {
  MYSCAN_HOST_DEVICE constexpr explicit layout(index_t /*tiles*/) {}

  MYSCAN_HOST_DEVICE static constexpr unsigned tile_slot(unsigned tile) {
    return tile / lap_tiles * slot_stride + tile % lap_tiles;
  }
  MYSCAN_HOST_DEVICE static constexpr unsigned group_slot(unsigned copy, unsigned group) {
    return group / lap_groups * slot_stride + lap_tiles + copy * lap_groups +
           device::spread(group % lap_groups, lap_groups);
  }
  MYSCAN_HOST_DEVICE static constexpr unsigned slot_count() { return group_slot(schedule::group_copies, 0); }
};

/// Spans that are a lap apart count their finished tiles in one counter. This is its value when `span` has finished.
MYSCAN_HOST_DEVICE constexpr unsigned count_after(unsigned span) { return (span / spans + 1) * span_tiles; }

}  // namespace detail::device::laps
MYSCAN_END_NAMESPACE
