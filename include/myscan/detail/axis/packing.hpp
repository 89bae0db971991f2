// How an input fills the tiles of shape.hpp, and lies in their shared memory. Where columns end early, a block takes
// several block tiles, and a warp tile takes wider strips or several slices. Free of CUDA, so that the host can test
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
    return detail::larger(max_vector_bytes / (item_bytes & -item_bytes), 1);
  }
  MYSCAN_HOST_DEVICE constexpr bool is_long(int items) const { return items * item_bytes >= schedule::long_line_bytes; }
};

/// Which items of a row are read in vectors.
enum class vectorized { no_items, inner_items, all_items };

/// How many items, from the one at `address` on, come before one that starts an aligned vector. Both sizes are powers
/// of two.
MYSCAN_HOST_DEVICE constexpr int items_before_vector(unsigned address, int item_bytes, int vector_items) {
  return static_cast<int>((0 - address / item_bytes) % vector_items);
}

/// Cuts each column into thread tiles, warp tiles and block tiles.
MYSCAN_HOST_DEVICE constexpr void cut_columns(tiling& tiles, full_shape full) {
  const index_t length = tiles.shape.length;
  tiles.thread_rows = full.thread_rows;
  tiles.column_threads =
      detail::items_within(detail::ceil_div<index_t>(length, full.thread_rows), 0, full.thread_tiles);
  const auto warp_tiles = detail::ceil_div<index_t>(length, tiles.warp_rows());
  tiles.tile_warps = detail::items_within(warp_tiles, 0, tiling::warps);
  tiles.tiles_per_block = tiling::warps / tiles.tile_warps;
  tiles.block_tiles = detail::ceil_div<index_t>(warp_tiles, tiling::warps);
}

/// The most columns in a warp tile. Each of their thread tiles needs a place for its aggregate, unless it is the only
/// one.
MYSCAN_HOST_DEVICE constexpr int most_columns(const tiling& tiles, tile_limits limits) {
  return tiles.shape.length <= tiles.thread_rows ? limits.items : limits.thread_tiles / tiles.column_threads;
}

/// Cuts each slice into strips. Columns that fit one warp tile leave room for wider ones.
MYSCAN_HOST_DEVICE constexpr void cut_strips(tiling& tiles, full_shape full, tile_limits limits,
                                             staging_facts staging) {
  const index_t stride = tiles.shape.stride;
  const int room = limits.items / tiles.most_rows();
  // After each long row of a strip, a gap gives the next the offset from a 16-byte boundary that it has in memory.
  const bool has_gaps = !staging.pitched && stride > room && staging.is_long(room);
  const int gap = has_gaps ? static_cast<int>(stride % staging.max_vector_items()) : 0;
  const int widest = detail::smaller(room - gap, axis::most_columns(tiles, limits));
  const bool widens = tiles.shape.length <= tiles.warp_rows() && widest >= full.width + limits.alignment();
  tiles.width = widens ? axis::strip_width(stride, widest, limits.alignment()) : full.width;
  tiles.strips = detail::ceil_div<index_t>(stride, tiles.width);
  tiles.row_pitch = tiles.width + (widens ? gap : 0);
}

/// Whether the slices that a warp reads together would start in too few banks.
MYSCAN_HOST_DEVICE constexpr bool slices_collide(const tiling& tiles, staging_facts staging) {
  constexpr int bank_row_bytes = 4 * warp_lanes;
  const bool read_together = tiles.width * tiles.column_threads <= warp_lanes / 2;
  const bool in_one_bank = tiles.width * staging.item_bytes <= 4;  // the columns of a slice
  return read_together && tiles.slice_pitch * staging.item_bytes % (bank_row_bytes / (in_one_bank ? 4 : 2)) == 0;
}

/// Lanes take thread tiles in rounds of 32. Of the `slices` that fit, with so many thread tiles `each`, a few are left
/// out if the last round would be nearly empty.
MYSCAN_HOST_DEVICE constexpr int slices_for_rounds(int slices, int each) {
  const int rounds = detail::ceil_div(slices * each, int{warp_lanes});
  const int fewer = (rounds - 1) * warp_lanes / each;
  const bool stays_full = fewer > schedule::least_slice_share * slices;
  const bool saves_work = fewer * rounds > schedule::least_round_gain * slices * (rounds - 1);
  return stays_full && saves_work ? fewer : slices;
}

/// Puts several slices into a warp tile, if one has room for a whole slice.
MYSCAN_HOST_DEVICE constexpr void pack_slices(tiling& tiles, tile_limits limits, staging_facts staging) {
  tiles.warp_slices = 1;
  if (tiles.shape.length > tiles.warp_rows() || tiles.strips > 1) return;
  if (axis::slices_collide(tiles, staging)) tiles.slice_pitch += staging.max_vector_items();
  const int fitting =
      detail::clamped(limits.items / tiles.slice_pitch, 1, axis::most_columns(tiles, limits) / tiles.width);
  tiles.warp_slices = axis::slices_for_rounds(fitting, tiles.width * tiles.column_threads);
}

MYSCAN_HOST_DEVICE constexpr tiling tiling_for(column_segments shape, index_t size, tile_limits limits,
                                               staging_facts staging) {
  const full_shape full = full_shape::of(shape.stride, limits);
  tiling tiles{};
  tiles.shape = shape;
  tiles.slices = size / shape.length / shape.stride;
  axis::cut_columns(tiles, full);
  axis::cut_strips(tiles, full, limits, staging);
  tiles.slice_pitch = tiles.most_rows() * tiles.row_pitch;
  axis::pack_slices(tiles, limits, staging);
  tiles.by_width = small_divisor(tiles.width);
  tiles.by_thread_rows = small_divisor(tiles.thread_rows);
  tiles.by_upper_threads = small_divisor(detail::larger(tiles.column_threads - 1, 1));
  tiles.by_tile_warps = small_divisor(tiles.tile_warps);
  return tiles;
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
