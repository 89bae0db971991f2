// How an input fills the tiles of column_shapes.hpp, and lies in their shared memory. Where columns end early, a tile
// takes several bands, and a patch wider strips or several slices. Free of CUDA, so that the host can test it.
#pragma once

#include <myscan/detail/axis/shape.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct patch_staging {
  int item_bytes;
  int piece_items = 1;   // in which rows can be read
  bool pitched = false;  // whether the input is a view, whose lines probably start at vectors

  /// The fewest items that fill whole vectors.
  MYSCAN_HOST_DEVICE constexpr int vector_items() const { return detail::larger(16 / (item_bytes & -item_bytes), 1); }
  MYSCAN_HOST_DEVICE constexpr bool is_long(int items) const { return items * item_bytes >= schedule::long_line_bytes; }
};

/// How many items, going by `step` from the one at `address`, come before one that starts an aligned piece. Both sizes
/// are powers of two.
MYSCAN_HOST_DEVICE constexpr int items_before_piece(unsigned address, int item_bytes, int piece_items, int step) {
  const unsigned number = address / item_bytes;
  return static_cast<int>((step > 0 ? 0 - number : number + 1) % piece_items);
}

/// Lanes take a patch's slabs in rounds of 32. Of `slices` with so many slabs `each`, under a quarter go if that saves
/// a round, and with it a sixteenth of the work for each slice.
MYSCAN_HOST_DEVICE constexpr int slices_for_rounds(int slices, int each) {
  const int rounds = detail::ceil_div(slices * each, int{warp_lanes});
  const int fewer = (rounds - 1) * warp_lanes / each;
  return 4 * fewer > 3 * slices && 16 * fewer * rounds > 17 * slices * (rounds - 1) ? fewer : slices;
}

/// Whether the slices that a warp reads together would start in too few banks. A quarter of a warp reads pieces at
/// once.
MYSCAN_HOST_DEVICE constexpr bool slices_collide(const column_tiles& tiles, patch_staging staging) {
  const int slabs = tiles.width * tiles.patch_slabs;
  const bool read_together = staging.piece_items > 1 ? slabs < warp_lanes / 4 : slabs <= warp_lanes / 2;
  const bool share_a_word = tiles.width > 1 && tiles.width * staging.item_bytes <= 4;  // the columns of a slice
  return read_together && tiles.slice_pitch * staging.item_bytes % (share_a_word ? 32 : 64) == 0;
}

MYSCAN_HOST_DEVICE constexpr column_tiles column_tiles_for(column_segments shape, index_t size, patch_limits limits,
                                                           patch_shape full, int tile_patches, patch_staging staging) {
  column_tiles tiles{};
  tiles.shape = shape;
  tiles.patches = tile_patches;
  tiles.slices = size / shape.length / shape.stride;
  tiles.slab_rows = full.slab_rows;
  tiles.patch_slabs = detail::items_within(detail::ceil_div<index_t>(shape.length, full.slab_rows), 0, full.slabs);
  const auto patches = detail::ceil_div<index_t>(shape.length, tiles.patch_rows());
  tiles.band_patches = detail::items_within(patches, 0, tile_patches);
  tiles.tile_bands = tile_patches / tiles.band_patches;
  tiles.bands = detail::ceil_div<index_t>(patches, tile_patches);

  const int rows = detail::items_within(shape.length, 0, tiles.patch_rows());
  const int most_columns = shape.length <= full.slab_rows ? limits.items : limits.slabs / tiles.patch_slabs;
  const int room = limits.items / rows;
  // After each long row of a strip, a gap makes the next lie within its vectors as it does in memory.
  const bool has_gaps = !staging.pitched && shape.stride > room && staging.is_long(room);
  const int gap = has_gaps ? static_cast<int>(shape.stride % staging.vector_items()) : 0;
  const int widest = detail::smaller(room - gap, most_columns);
  const bool widens = patches == 1 && widest >= full.width + limits.alignment();
  tiles.width = widens ? device::strip_width(shape.stride, widest, limits.alignment()) : full.width;
  tiles.strips = detail::ceil_div<index_t>(shape.stride, tiles.width);
  tiles.row_pitch = tiles.width + (widens ? gap : 0);

  const bool ragged = shape.length % staging.piece_items != 0;
  const bool pads = ragged && staging.pitched && staging.is_long(rows);
  tiles.slice_pitch = detail::round_up(rows * tiles.row_pitch, pads ? staging.vector_items() : 1);
  if (staging.piece_items > 1 && (pads || !ragged)) {
    tiles.pieces = piecewise::all_items;
  } else if (ragged && shape.length > schedule::ragged_row_items) {
    tiles.pieces = piecewise::inner_items;
  }

  tiles.patch_slices = 1;
  if (patches == 1 && tiles.strips == 1) {
    if (device::slices_collide(tiles, staging)) tiles.slice_pitch += staging.vector_items();
    const int fitting = detail::clamped(limits.items / tiles.slice_pitch, 1, most_columns / tiles.width);
    tiles.patch_slices = device::slices_for_rounds(fitting, tiles.width * tiles.patch_slabs);
  }
  tiles.by_width = small_divisor(tiles.width);
  tiles.by_slab_rows = small_divisor(tiles.slab_rows);
  tiles.by_upper_slabs = small_divisor(detail::larger(tiles.patch_slabs - 1, 1));
  tiles.by_band_patches = small_divisor(tiles.band_patches);
  return tiles;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
