// The segments policy for long rows. Each is scanned as if it were alone, with tiles that count from its own start.
#pragma once

#include <myscan/detail/axis/shape.hpp>
#include <myscan/detail/scan/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

struct batch_of_rows : single_segment {
  static constexpr bool fixed_tiles = true;

  index_t length;
  unsigned row_tiles = 0;

  MYSCAN_HOST_DEVICE index_t row_length(index_t /*size*/) const { return length; }
  MYSCAN_HOST_DEVICE index_t count_tiles(index_t size, int /*tile_items*/) const { return size / length * row_tiles; }
  MYSCAN_DEVICE tile_place place_of(unsigned tile, int tile_items, index_t /*size*/) const {
    return axis::place_in_rows(tile, tile_items, length, row_tiles);
  }
  template <class State>
  MYSCAN_DEVICE State state_of_row(const State& all, unsigned row) const {
    return all.of_row(row, row_tiles);
  }
};

}  // namespace detail::device::axis

namespace detail::device {
template <>
inline constexpr bool is_built_in<axis::batch_of_rows> = true;
}  // namespace detail::device
MYSCAN_END_NAMESPACE
