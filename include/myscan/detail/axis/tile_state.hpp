// The tile state of a scan of columns. Only columns of several block tiles have descriptors.
#pragma once

#include <myscan/detail/axis/shape.hpp>
#include <myscan/detail/device/look_back/tile_state.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// A strip publishes *nodes*: its block tiles, and then their groups. A node has a descriptor for each column,
/// in cache lines of its own.
template <class Aggregate>
struct strip_tile_state : tile_counter {
  using aggregate_type = Aggregate;
  descriptor_array<Aggregate> descriptors;
  tiling where;

  /// The descriptors of one strip.
  struct strip {
    const descriptor_array<Aggregate>& all;
    index_t first_slot;
    int pitch;

    MYSCAN_DEVICE descriptor<Aggregate> operator()(index_t node, int column) const {
      return all(first_slot + node * pitch + column);
    }
  };

  MYSCAN_HOST_DEVICE static constexpr int pitch_of(const tiling& tiles) {
    return detail::round_up<int>(tiles.width, cache_line_bytes / sizeof(descriptor_word));
  }
  MYSCAN_HOST_DEVICE static constexpr index_t count_slots(const tiling& tiles) {
    return tiles.count_nodes() * pitch_of(tiles);
  }

  MYSCAN_DEVICE strip of_strip(unsigned number) const {
    return {descriptors, number * where.nodes() * pitch_of(where), pitch_of(where)};
  }
};

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
