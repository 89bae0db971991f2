// How a scan along an axis cuts up its input. Free of CUDA, so that the host can test it.
//
// Each outer *slice* is cut into *strips* of columns. Down a strip, a thread scans a *slab* of rows of one column, a
// warp the slabs of a *patch*, and the patches of a tile make a *band*. These depend on the stride and the types alone,
// and fix the order of operations. patch_packing.hpp fits them to an input, which leaves that order as it is.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/model/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// What the sizes of the types leave room for.
struct patch_limits {
  int item_bytes;
  int items;
  int slabs;  // of all its columns together, unless each has only one
  int width;  // the same

  /// A value may come from several `arrays`, and a strip is then cut by their items, down to a word.
  MYSCAN_HOST_DEVICE static constexpr patch_limits of(int value_bytes, int accumulator_bytes, int arrays = 1) {
    // A patch may hold accumulators in place of narrower items, and is then up to twice as large.
    const bool large = accumulator_bytes > order::largest_widened_type;
    const int bytes = large ? accumulator_bytes
                            : detail::clamped(value_bytes, detail::ceil_div(accumulator_bytes, 2), accumulator_bytes);
    const int items = (order::tile_bytes / order::tile_patches / bytes + warp_lanes / 2) / warp_lanes * warp_lanes;
    const int width = large ? order::widest_strip / 2 : order::widest_strip;
    return {bytes >= 4 * arrays ? bytes / arrays : bytes, items, accumulator_bytes <= 4 ? 2 * width : width, width};
  }

  /// The fewest columns that fill whole sectors.
  MYSCAN_HOST_DEVICE constexpr int alignment() const { return order::sector_bytes / (item_bytes & -item_bytes); }
};

/// A warp's share of a tile. It has no items if it has no `slices`.
struct patch {
  index_t first;   // the position of its first item
  index_t column;  // the first, numbered as totals are
  unsigned strip;  // counted through all slices
  unsigned band;
  int place;  // within the band
  int slices;
  int width;
  int rows;
  int rows_on;   // from its first row to the last of the column, but no more than a band and one
  int skew = 0;  // the bytes before its items in shared memory
};

/// All within its patch.
struct slab {
  int number;
  int slice;
  int place;  // down its column
  int column;
  int first;  // item
};

/// Which items of a row are read in pieces.
enum class piecewise { no_items, inner_items, all_items };

struct column_tiles {
  column_segments shape;
  index_t slices;
  index_t strips;  // of a slice
  index_t bands;   // of a strip
  int width;       // of a strip, though the last may be narrower
  int slab_rows;
  int patch_slabs;  // of a column
  int patch_slices;
  int patches;  // of a tile
  int band_patches;
  int tile_bands;
  int row_pitch;    // in shared memory
  int slice_pitch;  // the same
  piecewise pieces;
  small_divisor by_width;
  small_divisor by_slab_rows;
  small_divisor by_upper_slabs;  // all but the last of a column
  small_divisor by_band_patches;

  MYSCAN_HOST_DEVICE constexpr int patch_rows() const { return patch_slabs * slab_rows; }
  MYSCAN_HOST_DEVICE constexpr index_t count_bands() const {
    return detail::ceil_div<index_t>(slices, patch_slices) * strips * bands;
  }
  MYSCAN_HOST_DEVICE constexpr index_t count() const { return detail::ceil_div<index_t>(count_bands(), tile_bands); }

  /// Tiles are in the order of memory, so a band comes after those above it. Their bands must fit an int.
  MYSCAN_HOST_DEVICE constexpr patch patch_of(unsigned tile, int part) const {
    const int own = by_band_patches.into(part);
    const int place = part - own * band_patches;
    const unsigned number = tile * tile_bands + own;
    const unsigned level = number / static_cast<unsigned>(strips);
    const unsigned strip = number - level * static_cast<unsigned>(strips);
    const unsigned block = level / static_cast<unsigned>(bands);
    const unsigned band = level - block * static_cast<unsigned>(bands);
    const index_t slice = index_t{block} * patch_slices;
    const index_t column = index_t{strip} * width;
    const index_t row = (index_t{band} * patches + place) * patch_rows();
    const int rows_on = detail::items_within(shape.length, row, patches * patch_rows() + 1);
    return {(slice * shape.length + row) * shape.stride + column,
            slice * shape.stride + column,
            block * static_cast<unsigned>(strips) + strip,
            band,
            place,
            own < tile_bands && rows_on > 0 ? detail::items_within(slices, slice, patch_slices) : 0,
            detail::items_within(shape.stride, column, width),
            detail::smaller(rows_on, patch_rows()),
            rows_on};
  }

  /// The slab that is taken `i`th in a patch of so many slices. The last of each column come last, since they may be
  /// short, and are seldom reduced.
  MYSCAN_HOST_DEVICE constexpr slab slab_of(int i, int own_slices) const {
    const int upper = patch_slabs - 1;
    const int level = by_width.into(i);
    const int column = i - level * width;
    const bool is_last = level >= own_slices * upper;
    const int slice = is_last ? level - own_slices * upper : by_upper_slabs.into(level);
    const int place = is_last ? upper : level - slice * upper;
    return {(slice * patch_slabs + place) * width + column, slice, place, column,
            slice * slice_pitch + place * slab_rows * row_pitch + column};
  }

  /// A strip publishes *nodes*: its bands, and then their groups. The last band precedes nothing, so it has none.
  MYSCAN_HOST_DEVICE constexpr index_t group_node(index_t group) const { return bands - 1 + group; }
  MYSCAN_HOST_DEVICE constexpr index_t nodes() const { return group_node((bands - 1) / order::group_bands); }
  MYSCAN_HOST_DEVICE constexpr index_t count_nodes() const { return slices * strips * nodes(); }
};

/// The width of the fewest strips of up to `widest` columns, all about alike.
MYSCAN_HOST_DEVICE constexpr int strip_width(index_t stride, int widest, int alignment) {
  if (stride <= widest) return static_cast<int>(stride);
  const auto strips = detail::ceil_div<index_t>(stride, widest / alignment * alignment);
  return detail::round_up(static_cast<int>(detail::ceil_div(stride, strips)), alignment);
}

/// The fewest slabs of each column that keep most lanes of a warp busy, or else those that keep the most.
MYSCAN_HOST_DEVICE constexpr int slabs_for(int width, int most) {
  const auto busy_lanes = [&](int slabs) { return slabs * width / detail::ceil_div(slabs * width, int{warp_lanes}); };
  int best = detail::larger(warp_lanes / width, 1);
  for (int slabs = best + 1; slabs * width <= most && busy_lanes(best) < order::enough_busy_lanes; ++slabs) {
    if (busy_lanes(slabs) > busy_lanes(best)) best = slabs;
  }
  return best;
}

/// The patch of columns that have no end, which is what fixes the order.
struct patch_shape {
  int width;
  int slabs;  // of a column
  int slab_rows;

  MYSCAN_HOST_DEVICE static constexpr patch_shape of(index_t stride, patch_limits limits) {
    // A narrower strip has less to publish, but a store to part of a sector costs as much as several whole ones.
    const int alignment = limits.alignment();
    const int line = detail::larger(order::line_bytes / limits.item_bytes, int{order::narrowest_strip});
    const int widest = stride % alignment == 0 ? detail::round_up(line, alignment) : limits.width;
    const int width = device::strip_width(stride, detail::smaller(widest, limits.width), alignment);
    const int slabs = device::slabs_for(width, limits.slabs);
    const int rows = limits.items / (slabs * width);
    // An odd distance keeps the slabs that a warp reads together from most bank conflicts.
    const bool odd = slabs > 1 && width * limits.item_bytes < order::line_bytes;
    return {width, slabs, odd ? (rows - 1) | 1 : rows};
  }

  /// For rows that may be cut anywhere: slabs so long that a lane has one in a patch. They may not fit it.
  MYSCAN_HOST_DEVICE static constexpr patch_shape of_one_round(int length, patch_limits limits, int piece_items) {
    const int share = detail::ceil_div(length, detail::ceil_div(length, limits.items));  // of a patch
    const int lanes = detail::ceil_div(int{warp_lanes}, limits.items / share);
    return {1, warp_lanes, (detail::ceil_div(share, lanes * piece_items) | 1) * piece_items};
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
