// The sizes, counts and thresholds that benchmarks chose. CONTRIBUTING.md says how to retune.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

inline constexpr int warp_lanes = 32;

/// Code for throughput shares the instruction cache with other steps, and memory with many blocks that poll.
enum class tuned_for { latency, throughput };

/// These fix the order of operations, so changing one changes the bits of floating-point results. They may depend on
/// the sizes of the types, but not on the GPU, the iterators or the length.
namespace order {

// Tiles, chosen with the `type` and `layout` benchmarks.
inline constexpr int tile_bytes = 28 * 1024;    // of input, roughly
inline constexpr int tile_warps = 8;            // half as many where a tile has fewer chunks than that
inline constexpr int widening_rounds = 2;       // more would delay small scans
inline constexpr int segmented_run_items = 28;  // a run's tail bits fit a word
inline constexpr int largest_widened_type = 8;  // larger accumulators are staged in place of a narrower input

/// The most bytes of accumulators in a run. Longer runs of large types spend less of their time in warp scans.
MYSCAN_HOST_DEVICE constexpr int run_bytes(int accumulator_bytes) { return accumulator_bytes < 16 ? 112 : 256; }

// Tiles that only the direct kernel takes, chosen with the `large` benchmarks.
inline constexpr int largest_pipelined_type = 64;   // the ring would hold too few larger accumulators
inline constexpr int largest_tiled_type = 256;      // larger accumulators go to the three-pass engine
inline constexpr int large_tile_bytes = 54 * 1024;  // so that four share an SM
inline constexpr int large_run_items = 3;

/// As many as leave a thread the registers for three accumulators.
MYSCAN_HOST_DEVICE constexpr int large_tile_warps(int accumulator_bytes) { return accumulator_bytes <= 128 ? 4 : 2; }

// Columns, chosen with the `columns` benchmarks.
inline constexpr int tile_patches = 4;
inline constexpr int sector_bytes = 32;
inline constexpr int line_bytes = 128;  // across a strip, where rows are made of whole sectors
inline constexpr int narrowest_strip = 8;
inline constexpr int widest_strip = 64;
inline constexpr int enough_busy_lanes = 25;
inline constexpr int group_bands = 12;
inline constexpr int largest_column_type = 32;  // larger accumulators are scanned as rows of a transposed view

// The three-pass engine, chosen with the `object` benchmarks.
MYSCAN_HOST_DEVICE constexpr bool stays_on_chip(int bytes, int alignment) { return bytes <= 1536 && alignment <= 128; }
MYSCAN_HOST_DEVICE constexpr int object_threads(int bytes) { return bytes <= 64 ? 128 : 32; }

/// An odd number avoids bank conflicts. Threads whose variables lie in scratch memory must be few.
MYSCAN_HOST_DEVICE constexpr int object_run_items(int bytes, int alignment) {
  return order::stays_on_chip(bytes, alignment) ? (detail::clamped(128 / bytes, 1, 15) - 1) | 1 : 32;
}

}  // namespace order

/// These decide who does what when, and change no result.
namespace schedule {

// Steps of a tile, chosen with the `type`, `layout` and `key` benchmarks.
inline constexpr int short_run_items = 32;
inline constexpr int shortened_run_pieces = 3;    // of longer runs of integers, in the direct kernel
inline constexpr int largest_unrolled_type = 16;  // warp scans of larger ones are loops
inline constexpr int few_chunks = 8;              // up to this many totals take a shorter warp scan
inline constexpr int largest_prefetched_type = 64;
inline constexpr int unprefetched_share = 4;        // one item in so many, the first, is left to its load
inline constexpr int prefetched_part_bytes = 8192;  // of wider items than are staged; more leave L2 before their turn
inline constexpr int batch_bytes = 144;             // loads that a thread keeps in flight
inline constexpr int strided_place_bytes = 28;      // what finding an item of a strided view counts as among them

/// How many of a thread's `count` loads of `bytes` each are in flight together.
MYSCAN_HOST_DEVICE constexpr int batch_size(int count, int bytes) {
  const int most = detail::larger(1, batch_bytes / detail::larger(bytes, 4));
  return detail::ceil_div(count, detail::ceil_div(count, most));
}

/// Of the totals of groups. Scratch memory is to stay near 0.03% of 4-byte items, and 0.06% of 8-byte ones.
MYSCAN_HOST_DEVICE constexpr int group_copies(int accumulator_bytes) { return accumulator_bytes <= 8 ? 2 : 4; }
inline constexpr int most_polled_words = 8;  // of a larger summary, the rest is read once the first word is there

/// The direct kernel takes the inputs that it holds in one wave of this many blocks per SM. Chosen with `--sweep`.
MYSCAN_HOST_DEVICE constexpr int direct_blocks_per_sm(int accumulator_bytes) {
  return accumulator_bytes <= 8 || accumulator_bytes > order::largest_pipelined_type ? 4 : 3;
}

inline constexpr int direct_bytes_per_sm = 124 * 1024;  // about CUB's, to fit beside the same kernels

// The pipeline, chosen with the `type`, `large`, `iterator`, `output` and `key` benchmarks.
inline constexpr int most_pipeline_warps = 32;

/// As many as leave a thread the registers that it needs.
MYSCAN_HOST_DEVICE constexpr int pipeline_warps(int accumulator_bytes) {
  return accumulator_bytes <= 12 ? most_pipeline_warps : (accumulator_bytes <= 36 ? 20 : 16);
}

inline constexpr int light_pipeline_warps = 20;  // more would finish several tiles at once, and delay the oldest
inline constexpr int lead = 3;                   // full tiles that are claimed but not yet reduced
inline constexpr int enough_stages = 6;          // warps that need memory give way to this many stages,
inline constexpr int fewest_warps = 16;          // down to this many warps
inline constexpr int most_stages = 8;
inline constexpr int fewest_stages = 3;
inline constexpr int ring_bytes_beside_l1 = 195 * 1024;     // loads through registers need the rest as L1 cache
inline constexpr int ring_bytes_beside_table = 131 * 1024;  // leaves 124 KiB of it on Hopper, as CUB does
inline constexpr int poll_pause_ns = 100;    // keeps the reads of early blocks out of the way of late blocks' writes
inline constexpr int barrier_pause_ns = 40;  // before sm_90, where testing a barrier does not suspend the thread

// Patches, chosen with the `rows`, `columns`, `recurrence` and `pitched` benchmarks.
MYSCAN_HOST_DEVICE constexpr int patch_blocks_per_sm(int accumulator_bytes) {
  return accumulator_bytes <= order::largest_column_type ? 7 : 4;
}
inline constexpr int line_batch = 7;           // units of lines that a lane moves together
inline constexpr int item_batch = 28;          // items of lines that it moves together, through an iterator
inline constexpr int slab_batch = 7;           // rows that it scans together
inline constexpr int fold_batch = 10;          // summaries that it folds together
inline constexpr int row_patch_bytes = 8192;   // so that rows whose length is a power of two fill it
inline constexpr int long_line_bytes = 256;    // such lines are laid out so that they can move as vectors
inline constexpr int lone_line_bytes = 512;    // if they cannot, such ones move one by one, as shifted words
inline constexpr int ragged_line_vectors = 4;  // lines of so many move as vectors between their ends
inline constexpr int ragged_row_items = 64;    // longer rows that are not made of pieces are still read in them
inline constexpr int short_column_rows = 16;
inline constexpr int short_column_batch = 4;

// Keys, chosen with the `key` and `select` benchmarks.
inline constexpr int largest_narrow_key = 8;
inline constexpr int narrow_key_loads = 3;  // of its members, at most
inline constexpr int key_mark_threads = 128;
MYSCAN_HOST_DEVICE constexpr int key_mark_rows(int key_bytes) { return detail::clamped(128 / key_bytes, 1, 4); }

// Offsets, chosen with the `segments` and `totals` benchmarks.
inline constexpr int mark_threads = 256;
inline constexpr int marks_per_thread = 4;
inline constexpr int totals_batch = 4;  // rows of 32 segments whose offsets a warp loads together
inline constexpr int crowd = 4096;      // segments, above which a chunk does not walk through its own

// Selections and reductions by key, chosen with the `select` benchmarks.
inline constexpr int selection_lead = 5;  // since few stores may be in flight
inline constexpr int reduction_lead = 2;  // since keys make a tile twice as large
inline constexpr int few_rows = 5;        // of 32 items, which are stored where they fall
inline constexpr int stash_batch = 8;     // keys that a lane loads together

// A reduction in place keeps the keys of the tiles in flight in scratch memory.
inline constexpr int most_stored_tiles = 768;
inline constexpr cstd::size_t most_stored_key_bytes = cstd::size_t{64} << 20;

/// How many of a chunk's keys can wait in a stage for their places: enough for runs of 6, and mostly for six stages.
MYSCAN_HOST_DEVICE constexpr int stashed_keys(int key_bytes, int accumulator_bytes, int chunks, int chunk_items) {
  const int most_bytes = (accumulator_bytes > order::largest_pipelined_type ? 4 : 12) * 1024;
  return detail::smaller(most_bytes / chunks / key_bytes, chunk_items * 3 / 16);
}

// Listed segments, chosen with the `segmented` benchmarks.
inline constexpr int listing_threads = 256;
inline constexpr int listing_batch = 8;  // rows of 32 segments whose offsets a warp loads together
inline constexpr int smallest_share = 2048;
inline constexpr int most_shares = 1536;
inline constexpr int segments_per_hint = 8;
inline constexpr int listed_place_bytes = 20;  // what finding a listed item counts as among the loads in flight
inline constexpr int list_batch = 4;           // rows of 32 segments whose ends a warp loads together

inline constexpr int object_batch = 5;           // items that a lane of the three-pass engine stages together
inline constexpr int most_spare_threads = 2048;  // that take whole segments, where each needs scratch memory
inline constexpr int init_threads = 64;          // that copy or destroy inits
inline constexpr int clear_threads = 256;

/// The most calls of a user's operator that the optimiser sees as one expression. See `cut_chain`.
inline constexpr int longest_chain = 4;

// The workspace cache of one context.
inline constexpr cstd::size_t smallest_workspace = cstd::size_t{64} << 10;
inline constexpr cstd::size_t largest_workspace_step = cstd::size_t{16} << 20;  // smaller sizes are powers of two
inline constexpr cstd::size_t most_cached_bytes = cstd::size_t{256} << 20;
inline constexpr int most_workspaces_per_size = 32;

}  // namespace schedule

namespace limits {

inline constexpr int smallest_shared_memory = 64 * 1024;  // per block, on sm_75
inline constexpr cstd::size_t largest_type = 4096;

}  // namespace limits

}  // namespace detail
MYSCAN_END_NAMESPACE
