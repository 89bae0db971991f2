// How an input fills the tiles of column_shapes.hpp, and lies in their shared memory. Where columns end early, a tile
// takes several block tiles, and a warp tile wider strips or several slices. Free of CUDA, so that the host can test
// it.
#pragma once

#include <myscan/detail/axis/shape.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

struct staging_facts {
  int item_bytes;
  int vector_items = 1;  // in which rows can be read
  bool pitched = false;  // whether the input is a view, whose lines probably start at vectors

  /// The fewest items that fill whole vectors.
  MYSCAN_HOST_DEVICE constexpr int max_vector_items() const {
    return detail::larger(16 / (item_bytes & -item_bytes), 1);
  }
  MYSCAN_HOST_DEVICE constexpr bool is_long(int items) const { return items * item_bytes >= schedule::long_line_bytes; }
};

/// How many items, going by `step` from the one at `address`, come before one that starts an aligned vector. Both sizes
/// are powers of two.
MYSCAN_HOST_DEVICE constexpr int items_before_vector(unsigned address, int item_bytes, int vector_items, int step) {
  const unsigned number = address / item_bytes;
  return static_cast<int>((step > 0 ? 0 - number : number + 1) % vector_items);
}

/// Lanes take a warp tile's thread tiles in rounds of 32. Of `slices` with so many thread tiles `each`, under a quarter
/// go if that saves a round, and with it a sixteenth of the work for each slice.
MYSCAN_HOST_DEVICE constexpr int slices_for_rounds(int slices, int each) {
  const int rounds = detail::ceil_div(slices * each, int{warp_lanes});
  const int fewer = (rounds - 1) * warp_lanes / each;
  return 4 * fewer > 3 * slices && 16 * fewer * rounds > 17 * slices * (rounds - 1) ? fewer : slices;
}

/// Whether the slices that a warp reads together would start in too few banks. A quarter of a warp reads vectors at
/// once.
MYSCAN_HOST_DEVICE constexpr bool slices_collide(const tiling& tiles, staging_facts staging) {
  const int thread_tiles = tiles.width * tiles.column_threads;
  const bool read_together = staging.vector_items > 1 ? thread_tiles < warp_lanes / 4 : thread_tiles <= warp_lanes / 2;
  const bool share_a_word = tiles.width > 1 && tiles.width * staging.item_bytes <= 4;  // the columns of a slice
  return read_together && tiles.slice_pitch * staging.item_bytes % (share_a_word ? 32 : 64) == 0;
}

MYSCAN_HOST_DEVICE constexpr tiling tiling_for(column_segments shape, index_t size, tile_limits limits, full_shape full,
                                               int warps, staging_facts staging) {
  tiling tiles{};
  tiles.shape = shape;
  tiles.warps = warps;
  tiles.slices = size / shape.length / shape.stride;
  tiles.thread_rows = full.thread_rows;
  tiles.column_threads =
      detail::items_within(detail::ceil_div<index_t>(shape.length, full.thread_rows), 0, full.thread_tiles);
  const auto warp_tiles = detail::ceil_div<index_t>(shape.length, tiles.warp_rows());
  tiles.tile_warps = detail::items_within(warp_tiles, 0, warps);
  tiles.tiles_per_block = warps / tiles.tile_warps;
  tiles.block_tiles = detail::ceil_div<index_t>(warp_tiles, warps);

  const int rows = detail::items_within(shape.length, 0, tiles.warp_rows());
  const int most_columns = shape.length <= full.thread_rows ? limits.items : limits.thread_tiles / tiles.column_threads;
  const int room = limits.items / rows;
  // After each long row of a strip, a gap makes the next lie within its vectors as it does in memory.
  const bool has_gaps = !staging.pitched && shape.stride > room && staging.is_long(room);
  const int gap = has_gaps ? static_cast<int>(shape.stride % staging.max_vector_items()) : 0;
  const int widest = detail::smaller(room - gap, most_columns);
  const bool widens = warp_tiles == 1 && widest >= full.width + limits.alignment();
  tiles.width = widens ? axis::strip_width(shape.stride, widest, limits.alignment()) : full.width;
  tiles.strips = detail::ceil_div<index_t>(shape.stride, tiles.width);
  tiles.row_pitch = tiles.width + (widens ? gap : 0);

  const bool ragged = shape.length % staging.vector_items != 0;
  const bool pads = ragged && staging.pitched && staging.is_long(rows);
  tiles.slice_pitch = detail::round_up(rows * tiles.row_pitch, pads ? staging.max_vector_items() : 1);
  if (staging.vector_items > 1 && (pads || !ragged)) {
    tiles.vectors = vectorized::all_items;
  } else if (ragged && shape.length > schedule::ragged_row_items) {
    tiles.vectors = vectorized::inner_items;
  }

  tiles.warp_slices = 1;
  if (warp_tiles == 1 && tiles.strips == 1) {
    if (axis::slices_collide(tiles, staging)) tiles.slice_pitch += staging.max_vector_items();
    const int fitting = detail::clamped(limits.items / tiles.slice_pitch, 1, most_columns / tiles.width);
    tiles.warp_slices = axis::slices_for_rounds(fitting, tiles.width * tiles.column_threads);
  }
  tiles.by_width = small_divisor(tiles.width);
  tiles.by_thread_rows = small_divisor(tiles.thread_rows);
  tiles.by_upper_threads = small_divisor(detail::larger(tiles.column_threads - 1, 1));
  tiles.by_tile_warps = small_divisor(tiles.tile_warps);
  return tiles;
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
