// How a scan of columns cuts up its input. Free of CUDA, so that the host can test it.
//
// Each outer *slice* is cut into *strips* of columns. Down a strip, a thread scans a *thread tile* of rows of one
// column, a warp the thread tiles of a *warp tile*, and a block the warp tiles of a *block tile*. These depend on the
// stride and the types alone, and fix the order of operations. packing.hpp fits them to an input, which leaves that
// order as it is.
#pragma once

#include <myscan/detail/device/tile/shape.hpp>
#include <myscan/detail/model/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// The most that a warp tile can hold, given the sizes of the types.
struct tile_limits {
  int item_bytes;
  int items;
  int thread_tiles;  // of all its columns together, unless each has only one
  int width;         // the most columns, unless each has only one thread tile

  /// A value may come from several `arrays`, and a strip is then cut by their items, down to a word.
  MYSCAN_HOST_DEVICE static constexpr tile_limits of(int value_bytes, int accumulator_bytes, int arrays = 1) {
    // A warp tile may hold accumulators in place of narrower items, and is then up to twice as large.
    const bool large = accumulator_bytes > order::largest_widened_type;
    const int bytes = large ? accumulator_bytes
                            : detail::clamped(value_bytes, detail::ceil_div(accumulator_bytes, 2), accumulator_bytes);
    const int items = (order::tile_bytes / order::axis_warps / bytes + warp_lanes / 2) / warp_lanes * warp_lanes;
    const int width = large ? order::widest_strip / 2 : order::widest_strip;
    return {bytes >= 4 * arrays ? bytes / arrays : bytes, items, order::strip_thread_tiles(accumulator_bytes, width),
            width};
  }

  /// The fewest columns that fill whole sectors.
  MYSCAN_HOST_DEVICE constexpr int alignment() const { return order::sector_bytes / (item_bytes & -item_bytes); }
};

/// A warp's share of a tile. It has no items if it has no `slices`.
struct warp_tile {
  index_t first;   // the position of its first item
  index_t column;  // the first, numbered as totals are
  unsigned strip;  // counted through all slices
  unsigned block_tile;
  int place;  // within the block tile
  int slices;
  int width;
  int rows;
  int rows_on;   // from its first row to the last of the column, but no more than a block tile and one
  int skew = 0;  // the bytes before its items in shared memory
};

/// All members count within the warp tile.
struct thread_tile {
  int number;
  int slice;
  int place;  // down its column
  int column;
  int first;  // its first item's place in shared memory
};

struct tiling {
  static constexpr int warps = order::axis_warps;  // of a block

  column_segments shape;
  index_t slices;
  index_t strips;       // of a slice
  index_t block_tiles;  // of a strip
  int width;            // of a strip, though the last may be narrower
  int thread_rows;      // of a thread tile
  int column_threads;   // the thread tiles of a column in a warp tile
  int warp_slices;      // of a warp tile
  int tile_warps;       // of a block tile
  int tiles_per_block;  // block tiles, where columns are short
  int row_pitch;        // in shared memory
  int slice_pitch;      // the same
  small_divisor by_width;
  small_divisor by_thread_rows;
  small_divisor by_upper_threads;  // all but the last of a column
  small_divisor by_tile_warps;

  MYSCAN_HOST_DEVICE constexpr int warp_rows() const { return column_threads * thread_rows; }
  MYSCAN_HOST_DEVICE constexpr int most_rows() const { return detail::items_within(shape.length, 0, warp_rows()); }
  MYSCAN_HOST_DEVICE constexpr index_t count_block_tiles() const {
    return detail::ceil_div<index_t>(slices, warp_slices) * strips * block_tiles;
  }
  MYSCAN_HOST_DEVICE constexpr index_t count() const {
    return detail::ceil_div<index_t>(count_block_tiles(), tiles_per_block);
  }

  /// Block tiles are numbered in the order of memory, so each comes after those above it. Their number must fit an int.
  MYSCAN_HOST_DEVICE constexpr warp_tile warp_tile_of(unsigned tile, int part) const {
    const int own = by_tile_warps.into(part);
    const int place = part - own * tile_warps;
    const unsigned number = tile * tiles_per_block + own;
    const unsigned level = number / static_cast<unsigned>(strips);
    const unsigned strip = number - level * static_cast<unsigned>(strips);
    const unsigned block = level / static_cast<unsigned>(block_tiles);
    const unsigned block_tile = level - block * static_cast<unsigned>(block_tiles);
    const index_t slice = index_t{block} * warp_slices;
    const index_t column = index_t{strip} * width;
    const index_t row = (index_t{block_tile} * warps + place) * warp_rows();
    const int rows_on = detail::items_within(shape.length, row, warps * warp_rows() + 1);
    return {(slice * shape.length + row) * shape.stride + column,
            slice * shape.stride + column,
            block * static_cast<unsigned>(strips) + strip,
            block_tile,
            place,
            own < tiles_per_block && rows_on > 0 ? detail::items_within(slices, slice, warp_slices) : 0,
            detail::items_within(shape.stride, column, width),
            detail::smaller(rows_on, warp_rows()),
            rows_on};
  }

  /// The thread tile that is taken `i`th in a warp tile of so many slices. The last of each column come last, since
  /// they may be short, and are seldom reduced.
  MYSCAN_HOST_DEVICE constexpr thread_tile thread_tile_of(int i, int own_slices) const {
    const int upper = column_threads - 1;
    const int level = by_width.into(i);
    const int column = i - level * width;
    const bool is_last = level >= own_slices * upper;
    const int slice = is_last ? level - own_slices * upper : by_upper_threads.into(level);
    const int place = is_last ? upper : level - slice * upper;
    return {(slice * column_threads + place) * width + column, slice, place, column,
            slice * slice_pitch + place * thread_rows * row_pitch + column};
  }

  /// A strip publishes *nodes*: its block tiles, and then their groups. The last block tile precedes nothing, so it has
  /// none.
  MYSCAN_HOST_DEVICE constexpr index_t group_node(index_t group) const { return block_tiles - 1 + group; }
  MYSCAN_HOST_DEVICE constexpr index_t nodes() const {
    return group_node((block_tiles - 1) / order::group_block_tiles);
  }
  MYSCAN_HOST_DEVICE constexpr index_t count_nodes() const { return slices * strips * nodes(); }
};

/// The width of the fewest strips of up to `widest` columns, all about alike.
MYSCAN_HOST_DEVICE constexpr int strip_width(index_t stride, int widest, int alignment) {
  if (stride <= widest) return static_cast<int>(stride);
  const auto strips = detail::ceil_div<index_t>(stride, widest / alignment * alignment);
  return detail::round_up(static_cast<int>(detail::ceil_div(stride, strips)), alignment);
}

/// The fewest thread tiles of each column that keep most lanes of a warp busy, or else those that keep the most.
MYSCAN_HOST_DEVICE constexpr int thread_tiles_for(int width, int most) {
  const auto busy_lanes = [&](int thread_tiles) {
    return thread_tiles * width / detail::ceil_div(thread_tiles * width, int{warp_lanes});
  };
  int best = detail::larger(warp_lanes / width, 1);
  for (int thread_tiles = best + 1; thread_tiles * width <= most && busy_lanes(best) < order::enough_busy_lanes;
       ++thread_tiles) {
    if (busy_lanes(thread_tiles) > busy_lanes(best)) best = thread_tiles;
  }
  return best;
}

/// The warp tile for columns of unlimited length, which fixes the order of operations.
struct full_shape {
  int width;
  int thread_tiles;  // of a column
  int thread_rows;

  MYSCAN_HOST_DEVICE static constexpr full_shape of(index_t stride, tile_limits limits) {
    // A narrower strip has less to publish, but a store to part of a sector costs as much as several whole ones.
    const int alignment = limits.alignment();
    const int line = detail::larger(order::line_bytes / limits.item_bytes, int{order::narrowest_strip});
    const int widest = stride % alignment == 0 ? detail::round_up(line, alignment) : limits.width;
    const int width = axis::strip_width(stride, detail::smaller(widest, limits.width), alignment);
    const int thread_tiles = axis::thread_tiles_for(width, limits.thread_tiles);
    const int rows = limits.items / (thread_tiles * width);
    // An odd distance keeps the thread tiles that a warp reads together from most bank conflicts.
    const bool odd = thread_tiles > 1 && width * limits.item_bytes < order::line_bytes;
    return {width, thread_tiles, odd ? (rows - 1) | 1 : rows};
  }
};

/// Where a tile lies among rows of this `length`, which have `row_tiles` each.
MYSCAN_HOST_DEVICE constexpr tile_place place_in_rows(unsigned tile, int tile_items, index_t length,
                                                      unsigned row_tiles) {
  const unsigned row = tile / row_tiles;
  const unsigned own = tile - row * row_tiles;
  return {row, own, row * length + index_t{own} * tile_items, row * length + length};
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
