// Which slot of a tile state holds which descriptor. Free of CUDA, so that the host can test it.
//
// Each tile has a slot. Each group has `schedule::group_copies`, since all blocks read the latest groups at once.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

inline constexpr unsigned group_tiles = warp_lanes;

/// The place of a `group` in a row of this `length`, a multiple of `group_lines`. Reads of a cache line that is being
/// written take turns, so the latest groups should lie in different lines.
MYSCAN_HOST_DEVICE constexpr unsigned spread(unsigned group, unsigned length) {
  return group % schedule::group_lines * (length / schedule::group_lines) + group / schedule::group_lines;
}

/// The slots for a known number of tiles: theirs, and then a row for each copy of the groups.
template <class Count>
class flat_slots {
  static constexpr unsigned line_slots = cache_line_bytes / sizeof(cstd::uint64_t);

 public:
  MYSCAN_HOST_DEVICE constexpr explicit flat_slots(Count tiles) : tiles_(tiles) {}

  MYSCAN_HOST_DEVICE constexpr Count group_slot(int copy, unsigned group) const {
    const Count row = (tiles_ / group_tiles + line_slots) / line_slots * line_slots;
    return (tiles_ + group_tiles - 1) / group_tiles * group_tiles + copy * row +
           device::spread(group, static_cast<unsigned>(row));
  }

  /// A single group is not published.
  MYSCAN_HOST_DEVICE constexpr Count count() const {
    return tiles_ <= group_tiles ? tiles_ : group_slot(schedule::group_copies, 0);
  }

 private:
  Count tiles_;
};

/// A fixed number of slots, which tiles go round in *laps*. A lap has four *spans* of tiles.
namespace ring {

inline constexpr unsigned span_tiles = group_tiles * warp_lanes;  // as far as a tile looks back
inline constexpr unsigned spans = 4;
inline constexpr unsigned lap_tiles = spans * span_tiles;
inline constexpr unsigned lap_groups = lap_tiles / group_tiles;
inline constexpr unsigned slot_count = lap_tiles + schedule::group_copies * lap_groups;

struct place {
  unsigned slot;
  unsigned lap;
};

MYSCAN_HOST_DEVICE constexpr place of_tile(unsigned tile) { return {tile % lap_tiles, tile / lap_tiles}; }

MYSCAN_HOST_DEVICE constexpr place of_group(unsigned copy, unsigned group) {
  return {lap_tiles + copy * lap_groups + device::spread(group % lap_groups, lap_groups), group / lap_groups};
}

/// Spans that are a lap apart count their finished tiles in one counter. This is its value when `span` has finished.
MYSCAN_HOST_DEVICE constexpr unsigned count_after(unsigned span) { return (span / spans + 1) * span_tiles; }

}  // namespace ring

}  // namespace detail::device
MYSCAN_END_NAMESPACE
