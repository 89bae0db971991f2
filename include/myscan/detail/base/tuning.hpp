// Every tuned number. docs/performance.md says how to retune.
//
// Shapes fix the order of operations, so they depend on nothing but the sizes of the types: not on the architecture,
// the iterators or the length.
#pragma once

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

inline constexpr int warp_lanes = 32;

namespace tuning {

// Tiles, chosen with the `type` and `layout` benchmarks.
inline constexpr int tile_runs = 256;       // a tile has as many bytes of input as this many runs have of accumulators
inline constexpr int short_run_items = 32;  // longer runs are unrolled only when they are full
inline constexpr int widening_rounds = 2;   // more would delay small scans
inline constexpr int segmented_run_items = 28;  // a run's flags and two state bits share a word
inline constexpr int batch_bytes = 144;         // loads that a thread keeps in flight
inline constexpr int largest_tiled_type = 64;   // larger accumulators go to the three-pass engine
inline constexpr int largest_widened_type = 8;  // larger accumulators are staged in place of a narrower input

// The pipeline, chosen with the `type`, `iterator` and `key` benchmarks.
inline constexpr int crews = 2;            // teams of warps that take turns to load and reduce
inline constexpr int lead = crews + 1;     // tiles claimed but not yet reduced; one more with bulk copies
inline constexpr int poll_pause_ns = 100;  // keeps the reads of early blocks out of the way of late blocks' writes
inline constexpr int most_stages = 8;
inline constexpr int fewest_stages = 3;
inline constexpr int ring_bytes_beside_l1 = 195 * 1024;  // loads through registers need the rest as L1 cache

/// The direct kernel takes the inputs that it holds in one wave of this many blocks per SM. Chosen with `--sweep`.
MYSCAN_HOST_DEVICE constexpr int direct_blocks_per_sm(int accumulator_bytes) { return accumulator_bytes <= 8 ? 4 : 3; }

// Columns, chosen with the `axis` benchmarks.
inline constexpr int column_threads = 256;
inline constexpr int column_blocks_per_sm = 4;
inline constexpr int slab_bytes = 128;
inline constexpr int column_fan_in = 8;
inline constexpr int largest_column_type = 16;  // larger accumulators are scanned as rows of a transposed view

// Limits.
inline constexpr int smallest_shared_memory = 64 * 1024;  // per block, on sm_75
inline constexpr std::size_t largest_type = 4096;

/// The bytes of accumulators in a run: an odd number of 16-byte vectors. The look-back of large types needs the time
/// that a larger tile gives it.
MYSCAN_HOST_DEVICE constexpr int run_bytes(int accumulator_bytes) { return accumulator_bytes == 16 ? 144 : 112; }

/// How many groups of 32 tile summaries a warp reads at once: more tiles than there are SMs, as far as registers allow.
MYSCAN_HOST_DEVICE constexpr int look_back_groups(int accumulator_bytes) {
  return larger(1, 96 / round_up(accumulator_bytes, 16));
}

/// How many of a thread's `count` loads of `bytes` each are in flight together.
MYSCAN_HOST_DEVICE constexpr int batch_size(int count, int bytes) {
  const int most = larger(1, batch_bytes / larger(bytes, 4));
  return ceil_div(count, ceil_div(count, most));
}

}  // namespace tuning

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

/// The shape for items that wait in shared memory as `staged_bytes` each.
MYSCAN_HOST_DEVICE constexpr tile_shape shape_for(int staged_bytes, int accumulator_bytes, bool segmented) {
  // A piece is a 16-byte vector where items divide one, and else the fewest items that fill whole words.
  const int word_items = accumulator_bytes % 4 == 0 ? 1 : (accumulator_bytes % 2 == 0 ? 2 : 4);
  const int vector_items = smaller(16 / accumulator_bytes, segmented ? 4 : 16);
  const int piece_items = 16 % accumulator_bytes == 0 ? vector_items : word_items;

  int pieces =
      larger(tuning::run_bytes(accumulator_bytes) / (piece_items * accumulator_bytes), piece_items == 1 ? 3 : 1);
  if (segmented) pieces = smaller(pieces, tuning::segmented_run_items / piece_items);
  pieces -= 1 - pieces % 2;  // an odd stride between threads avoids bank conflicts

  const int chunks =
      tuning::tile_runs * tuning::run_bytes(accumulator_bytes) / (warp_lanes * pieces * piece_items * staged_bytes);
  const int warps = chunks >= 8 ? 8 : 4;
  tile_shape shape{piece_items, pieces, warps, larger(1, smaller(chunks, warp_lanes) / warps)};
  if (staged_bytes < accumulator_bytes) shape.rounds = smaller(shape.rounds, tuning::widening_rounds);
  return shape;
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
