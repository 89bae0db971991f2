// The sizes, counts and thresholds that benchmarks chose. CONTRIBUTING.md says how to retune.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

inline constexpr int warp_lanes = 32;
inline constexpr int cache_line_bytes = 128;

/// Latency takes longer code, and smaller tiles where the order of operations allows.
enum class tuned_for { latency, throughput };

/// These fix the order of operations, so changing one changes the bits of floating-point results. They may depend on
/// the sizes of the types, but not on the GPU, the iterators or the length.
namespace order {

// Tiles, chosen with the `type` and `layout` benchmarks.
inline constexpr int tile_bytes = 28 * 1024;       // of input, roughly
inline constexpr int tile_warps = 8;               // half as many where a tile has fewer warp tiles than that
inline constexpr int widening_rounds = 2;          // more would delay small scans
inline constexpr int segmented_thread_items = 28;  // a run's tail bits fit a word
inline constexpr int largest_widened_type = 8;     // larger accumulators are staged in place of a narrower input

/// The most bytes of accumulators in a run. Longer runs of large types spend less of their time in warp scans.
MYSCAN_HOST_DEVICE constexpr int thread_bytes(int accumulator_bytes) { return accumulator_bytes < 16 ? 112 : 256; }

// Tiles of large types, chosen with the `large` benchmarks.
inline constexpr int largest_medium_type = 64;
inline constexpr int largest_tiled_type = 256;  // larger accumulators go to the three-pass engine
inline constexpr int large_tile_bytes = 54 * 1024;
inline constexpr int large_thread_items = 3;

/// As many as leave a thread the registers for three accumulators.
MYSCAN_HOST_DEVICE constexpr int large_tile_warps(int accumulator_bytes) { return accumulator_bytes <= 128 ? 4 : 2; }

// Columns, chosen with the `columns` benchmarks.
inline constexpr int axis_warps = 4;
inline constexpr int sector_bytes = 32;
inline constexpr int line_bytes = 128;  // across a strip, where rows are made of whole sectors
inline constexpr int narrowest_strip = 8;
inline constexpr int widest_strip = 64;
inline constexpr int enough_busy_lanes = 25;
inline constexpr int group_block_tiles = 12;
inline constexpr int largest_column_type = 32;  // larger accumulators are scanned as rows of a transposed view

// The three-pass engine, chosen with the `object` benchmarks.
MYSCAN_HOST_DEVICE constexpr bool stays_on_chip(int bytes, int alignment) { return bytes <= 1536 && alignment <= 128; }
MYSCAN_HOST_DEVICE constexpr int object_threads(int bytes) { return bytes <= 64 ? 128 : 32; }

/// An odd number avoids bank conflicts. Threads whose variables lie in scratch memory must be few.
MYSCAN_HOST_DEVICE constexpr int object_thread_items(int bytes, int alignment) {
  return order::stays_on_chip(bytes, alignment) ? (detail::clamped(128 / bytes, 1, 15) - 1) | 1 : 32;
}

}  // namespace order

/// These decide who does what when, and change no result.
namespace schedule {

// Steps of a tile, chosen with the `type`, `layout` and `key` benchmarks.
inline constexpr int few_thread_items = 32;
inline constexpr int shortened_thread_vectors = 3;  // of longer runs of integers, for short inputs
inline constexpr int largest_unrolled_type = 16;    // warp scans of larger ones are loops
inline constexpr int few_warp_tiles = 8;            // up to this many totals take a shorter warp scan
inline constexpr int largest_prefetched_type = 64;
inline constexpr int unprefetched_share = 4;        // one item in so many, the first, is left to its load
inline constexpr int prefetched_part_bytes = 8192;  // of wider items than are staged; more leave L2 before their turn
inline constexpr int batch_bytes = 144;             // loads that a thread keeps in flight
inline constexpr int store_batch = 4;               // vectors that it stores together, beside a parked part
inline constexpr int stored_word_bytes = 16;
inline constexpr int strided_place_bytes = 28;  // what finding an item of a strided view counts as among them

/// How many of a thread's `count` loads of `bytes` each are in flight together.
MYSCAN_HOST_DEVICE constexpr int batch_size(int count, int bytes) {
  const int most = detail::larger(1, batch_bytes / detail::larger(bytes, 4));
  return detail::ceil_div(count, detail::ceil_div(count, most));
}

// The look-back, chosen with the `type` and `large` benchmarks.
inline constexpr int group_copies = 2;  // of the total of each
inline constexpr int group_lines = 8;   // over which neighbouring groups are spread
inline constexpr int group_lag = 2;     // a tile polls in earnest only once no more groups than these are missing
inline constexpr int lag_pause_ns = 400;
inline constexpr int poll_pause_ns = 100;
inline constexpr int most_polled_words = 8;  // of a larger aggregate, the rest is read once the first word is there

// Sharing the GPU, chosen with the `sharing` benchmarks.
inline constexpr int shared_bytes_per_sm = 100 * 1024;  // as in most of CUB's scans, to fit beside the same kernels
inline constexpr int reserved_shared_bytes = 1024;      // CUDA's own, in each block
inline constexpr int turn_bits = 1;         // with longer turns, an urgent kernel waits twice as long as beside CUB
inline constexpr int sms_per_free_sm = 32;  // where blocks cannot take turns

// Long inputs, chosen with the `type` and `large` benchmarks at 64 MiB and 1 GiB. Cycles are those of an SM's clock.
inline constexpr int largest_parked_type = 48;
inline constexpr double pace_share = 0.75;    // of a tile's time at peak bandwidth, since the first wave mostly reads
inline constexpr int lead_cycles = 1152;      // about the latency of memory
inline constexpr int prefetch_cycles = 4608;  // about the time that a look-back takes

/// Parked blocks of four warps aim to be six to an SM. This says if that many keep to the share of shared memory.
MYSCAN_HOST_DEVICE constexpr bool six_blocks_fit(int shared_bytes) {
  return 6 * (shared_bytes + reserved_shared_bytes) <= shared_bytes_per_sm;
}

/// The warps that are to share an SM's registers, if a tile has so many `parts` and a block takes `shared_bytes`.
/// Blocks that are a little too large for six are padded, and their idle warps must leave registers for the sixth.
MYSCAN_HOST_DEVICE constexpr int tile_warps_per_sm(int parts, int shared_bytes) {
  if (parts < order::tile_warps) return 4 * parts;
  return schedule::six_blocks_fit(shared_bytes) || shared_bytes > 21 * 1024 ? 24 : 28;
}

/// A reduction holds keys too, and would rather have five blocks than spill.
MYSCAN_HOST_DEVICE constexpr int reduction_warps_per_sm(int parts, int shared_bytes) {
  return parts < order::tile_warps || schedule::six_blocks_fit(shared_bytes)
             ? schedule::tile_warps_per_sm(parts, shared_bytes)
             : 20;
}

// Warp tiles, chosen with the `rows`, `columns`, `recurrence` and `pitched` benchmarks.
MYSCAN_HOST_DEVICE constexpr int axis_warps_per_sm(int accumulator_bytes) {
  return accumulator_bytes <= order::largest_column_type ? 20 : 16;
}
inline constexpr int line_batch = 7;           // units of lines that a lane moves together
inline constexpr int item_batch = 28;          // items of lines that it moves together, through an iterator
inline constexpr int column_batch = 7;         // rows that it scans together
inline constexpr int serial_batch = 10;        // aggregates that it folds together
inline constexpr int row_tile_bytes = 8192;    // so that rows whose length is a power of two fill it
inline constexpr int long_line_bytes = 256;    // such lines are laid out so that they can move as vectors
inline constexpr int lone_line_bytes = 512;    // if they cannot, such ones move one by one, as shifted words
inline constexpr int ragged_line_vectors = 4;  // lines of so many move as vectors between their ends
inline constexpr int ragged_row_items = 64;    // longer rows that are not made of vectors are still read in them
inline constexpr int short_column_rows = 16;
inline constexpr int short_column_batch = 4;

// Keys, chosen with the `key` and `select` benchmarks.
inline constexpr int largest_narrow_key = 8;
inline constexpr int narrow_key_loads = 3;  // of its members, at most
inline constexpr int key_flag_threads = 128;
MYSCAN_HOST_DEVICE constexpr int key_flag_rows(int key_bytes) { return detail::clamped(128 / key_bytes, 1, 4); }

// Offsets, chosen with the `segments` and `totals` benchmarks.
inline constexpr int offset_threads = 256;
inline constexpr int offsets_per_thread = 4;
inline constexpr int totals_batch = 4;  // rows of 32 segments whose offsets a warp loads together
inline constexpr int crowd = 4096;      // segments, above which a warp tile does not walk through its own

// Selections and reductions by key, chosen with the `select` benchmarks.
inline constexpr int few_rows = 5;         // of 32 items, which are stored where they fall
inline constexpr int key_batch = 8;        // keys that a lane loads together
inline constexpr int held_keys_in_16 = 3;  // that can wait for their places in registers: enough for runs of 6

// A reduction in place keeps the keys of the tiles in flight in scratch memory.
inline constexpr int most_stored_tiles = 1024;
inline constexpr cstd::size_t most_stored_key_bytes = cstd::size_t{64} << 20;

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
