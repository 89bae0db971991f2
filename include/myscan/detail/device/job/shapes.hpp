// How the engines cut up an input, which fixes the order of operations. Free of CUDA, so that the host can test it.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/model/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A thread scans a *run* of consecutive items, which it moves in *pieces*. The 32 runs of a warp form a *chunk*.
/// Each warp takes `rounds` consecutive chunks, its *part*, and the parts of `warps` warps form a *tile*.
struct tile_shape {
  int piece_items;
  int run_pieces;
  int warps;
  int rounds;

  MYSCAN_HOST_DEVICE constexpr int run_items() const { return piece_items * run_pieces; }
  MYSCAN_HOST_DEVICE constexpr int chunk_items() const { return warp_lanes * run_items(); }
  MYSCAN_HOST_DEVICE constexpr int chunks() const { return warps * rounds; }
  MYSCAN_HOST_DEVICE constexpr int items() const { return chunks() * chunk_items(); }
};

/// The bytes after each item in shared memory. Without them, the runs of all lanes would start in one or two banks.
MYSCAN_HOST_DEVICE constexpr int padding_for(int accumulator_bytes) { return accumulator_bytes % 64 == 0 ? 16 : 0; }

/// The shape for items that wait in shared memory as `staged_bytes` each.
MYSCAN_HOST_DEVICE constexpr tile_shape shape_for(int staged_bytes, int accumulator_bytes, bool segmented) {
  // A piece is a 16-byte vector where items divide one, and else the fewest items that fill whole words.
  const int word_items = accumulator_bytes % 4 == 0 ? 1 : (accumulator_bytes % 2 == 0 ? 2 : 4);
  const int vector_items = detail::smaller(16 / accumulator_bytes, segmented ? 4 : 16);
  const int piece_items = 16 % accumulator_bytes == 0 ? vector_items : word_items;

  if (accumulator_bytes > order::largest_pipelined_type) {
    const int warps = order::large_tile_warps(accumulator_bytes);
    const int item_bytes = accumulator_bytes + device::padding_for(accumulator_bytes);
    const int room = order::large_tile_bytes / (warps * warp_lanes * item_bytes);  // for a run and its summary
    return {1, detail::smaller(room - 1, order::large_run_items), warps, 1};
  }

  int pieces =
      detail::larger(order::run_bytes(accumulator_bytes) / (piece_items * accumulator_bytes), piece_items == 1 ? 3 : 1);
  if (segmented) pieces = detail::smaller(pieces, order::segmented_run_items / piece_items);
  pieces -= 1 - pieces % 2;  // an odd stride between threads avoids bank conflicts

  const int chunks = order::tile_bytes / (warp_lanes * pieces * piece_items * staged_bytes);
  const int warps = chunks >= order::tile_warps ? order::tile_warps : order::tile_warps / 2;
  tile_shape shape{piece_items, pieces, warps, detail::larger(1, detail::smaller(chunks, warp_lanes) / warps)};
  if (staged_bytes < accumulator_bytes) shape.rounds = detail::smaller(shape.rounds, order::widening_rounds);
  return shape;
}

/// A shape with fewer items, where the order of operations does not matter.
MYSCAN_HOST_DEVICE constexpr tile_shape shortened(tile_shape shape) {
  if (shape.run_items() > schedule::short_run_items) shape.run_pieces = schedule::shortened_run_pieces;
  shape.rounds = 1;
  return shape;
}

/// The rows that one thread of the columns kernel takes.
MYSCAN_HOST_DEVICE constexpr int slab_rows(int accumulator_bytes) {
  return order::slab_bytes / (accumulator_bytes <= 4 ? 4 : (accumulator_bytes <= 8 ? 8 : 16));
}

/// Numbers the nodes of a tree over `leaves` tiles, level by level. A node covers `FanIn` nodes of the level below,
/// and exists only if it is complete.
template <int FanIn>
struct tile_tree {
  index_t leaves;

  /// The number of nodes below `level`.
  MYSCAN_HOST_DEVICE constexpr index_t level_start(int level) const {
    index_t start = 0;
    for (index_t width = leaves; level > 0 && width > 0; --level, width /= FanIn) start += width;
    return start;
  }

  MYSCAN_HOST_DEVICE constexpr index_t nodes() const { return level_start(64); }
};

/// The tiles of the columns kernel: *strips* of columns by *bands* of slabs.
struct column_tiles {
  column_segments shape;
  index_t column_count;
  int strip_columns;  // a power of two
  index_t strips;
  index_t bands;

  MYSCAN_HOST_DEVICE constexpr int band_slabs() const { return order::column_threads / strip_columns; }

  /// Each column has one. The last band precedes nothing, so it is no leaf.
  MYSCAN_HOST_DEVICE constexpr tile_tree<order::column_fan_in> tree() const { return {bands - 1}; }
};

/// A strip is as wide as the stride, up to a warp. Columns shorter than a band get wider strips rather than idle
/// threads, which leaves the order of operations as it is.
MYSCAN_HOST_DEVICE constexpr column_tiles column_tiles_for(column_segments shape, index_t size, int rows) {
  column_tiles tiles{shape, size / shape.length, 1, 0, 0};
  while (tiles.strip_columns < detail::smaller<index_t>(shape.stride, warp_lanes)) tiles.strip_columns *= 2;
  while (index_t{tiles.band_slabs() / 2} * rows >= shape.length) tiles.strip_columns *= 2;
  tiles.strips = detail::ceil_div<index_t>(tiles.column_count, tiles.strip_columns);
  tiles.bands = detail::ceil_div<index_t>(shape.length, index_t{tiles.band_slabs()} * rows);
  return tiles;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
