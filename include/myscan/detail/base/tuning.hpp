// The sizes, counts and thresholds that benchmarks chose. CONTRIBUTING.md says how to retune.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

inline constexpr int warp_lanes = 32;
inline constexpr int max_vector_bytes = 16;
inline constexpr int cache_line_bytes = 128;

/// A kernel for latency may have longer code, and smaller tiles where the order of operations allows.
enum class tuned_for { latency, throughput };

/// These fix the order of operations, so changing one changes the bits of floating-point results. They may depend on
/// the sizes of the types, but not on the GPU, the iterators or the length.
namespace order {

// Tiles, chosen with the `type` and `layout` benchmarks.
inline constexpr int tile_bytes = 28 * 1024;  // of input, roughly
inline constexpr int tile_warps = 8;          // half as many where a tile has fewer warp tiles than that
inline constexpr int widening_rounds = 2;     // more would delay small scans
inline constexpr int fewest_thread_items = 3;
inline constexpr int flagged_thread_items = 28;  // so that their flags fit a word
inline constexpr int flagged_vector_items = 4;   // so that they are an odd number of vectors
inline constexpr int largest_widened_type = 8;   // larger accumulators are staged in place of a narrower input

/// The most bytes of accumulators for a thread. With more items, large types spend less of their time in warp scans.
MYSCAN_HOST_DEVICE constexpr int thread_bytes(int accumulator_bytes) { return accumulator_bytes < 16 ? 112 : 256; }

// Tiles of large types, chosen with the `large` benchmarks.
inline constexpr int largest_medium_type = 64;
inline constexpr int largest_tiled_type = 256;  // larger accumulators take three passes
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

/// The most thread tiles in a warp tile, whose strip has up to `width` columns.
MYSCAN_HOST_DEVICE constexpr int strip_thread_tiles(int accumulator_bytes, int width) {
  return accumulator_bytes <= 4 ? 2 * width : width;
}

// Three passes, chosen with the `object` benchmarks.
MYSCAN_HOST_DEVICE constexpr bool stays_on_chip(int bytes, int alignment) { return bytes <= 1536 && alignment <= 128; }
MYSCAN_HOST_DEVICE constexpr int object_threads(int bytes) { return bytes <= 64 ? 128 : 32; }

/// An odd number avoids bank conflicts. Threads whose variables lie in scratch memory must be few.
MYSCAN_HOST_DEVICE constexpr int object_thread_items(int bytes, int alignment) {
  return order::stays_on_chip(bytes, alignment) ? (detail::clamped(128 / bytes, 1, 15) - 1) | 1 : 32;
}

}  // namespace order

/// These decide who does what when, and change no result.
namespace schedule {

// The steps of a tile, chosen with the `type`, `layout` and `key` benchmarks.
inline constexpr int few_thread_items = 32;
inline constexpr int shortened_thread_vectors = 3;  // in place of more than a few items, for short inputs of integers
inline constexpr int largest_unrolled_type = 16;    // warp scans of larger ones are loops
inline constexpr int few_warp_tiles = 8;            // up to this many totals take a shorter warp scan
inline constexpr int longest_chain = 4;  // calls of a user's operator that the optimiser sees together: see `cut_chain`

// Loads and stores, chosen with the `layout`, `iterator` and `output` benchmarks.
inline constexpr int largest_prefetched_type = 64;
inline constexpr int unprefetched_share = 4;        // one item in so many, the first, is left to its load
inline constexpr int prefetched_part_bytes = 8192;  // of wider items than are staged; more leave L2 before their turn
inline constexpr int store_batch = 4;               // vectors that a thread stores together, beside a parked part
inline constexpr int batch_bytes = 144;             // of registers, for the loads that a thread keeps in flight

// The registers that one load in flight is taken to need, where that is more than its item.
inline constexpr int stored_word_bytes = 16;    // a word on its way to an array that is not aligned
inline constexpr int strided_place_bytes = 28;  // finding an item of a strided view
inline constexpr int listed_place_bytes = 20;   // finding an item of a listed segment

/// How many of a thread's `count` loads of `bytes` each are in flight together.
MYSCAN_HOST_DEVICE constexpr int batch_size(int count, int bytes) {
  const int most = detail::larger(1, batch_bytes / detail::larger(bytes, 4));
  return detail::ceil_div(count, detail::ceil_div(count, most));
}

// Stripes, chosen with the `program` benchmarks.
inline constexpr int widest_stripe = 8;
inline constexpr int tested_rows = 2;  // in one pass of a loop; with more, ptxas overlaps fewer of their loads

MYSCAN_HOST_DEVICE constexpr int largest_divisor(int number, int most) {
  int divisor = detail::clamped(most, 1, number);
  while (number % divisor != 0) --divisor;
  return divisor;
}
MYSCAN_HOST_DEVICE constexpr int stripe_width(int thread_items, int bytes) {
  return schedule::largest_divisor(thread_items, detail::smaller(batch_bytes / bytes, int{widest_stripe}));
}
MYSCAN_HOST_DEVICE constexpr int stripe_batch(int rows, int width, int bytes) {
  return schedule::largest_divisor(rows, batch_bytes / (width * detail::larger(bytes, 4)));
}

// The look-back, chosen with the `type` and `large` benchmarks.
inline constexpr int group_copies = 2;      // of each group's descriptor
inline constexpr int group_lines = 8;       // over which neighbouring groups are spread
inline constexpr int group_lag = 2;         // a tile polls in earnest only once no more groups than these are missing
inline constexpr unsigned few_tiles = 400;  // so many finish together, and poll at once
inline constexpr int lag_pause_ns = 400;
inline constexpr int poll_pause_ns = 100;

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

/// As idle warps end they free registers, so the GPU may come to hold this many waves of blocks.
inline constexpr int resident_waves = 2;

// A block of four warps that parks aims to be one of six on its SM, and other blocks to be one of four.
inline constexpr int parked_blocks = 6;
inline constexpr int unparked_blocks = 4;
inline constexpr int parked_warps = order::tile_warps / 2;
inline constexpr int largest_padded_block = 21 * 1024;  // bytes of shared memory

MYSCAN_HOST_DEVICE constexpr bool parked_blocks_fit(int shared_bytes) {
  return parked_blocks * (shared_bytes + reserved_shared_bytes) <= shared_bytes_per_sm;
}

/// The warps that are to share an SM's registers, if a tile has so many `parts` and a block takes `shared_bytes`.
/// Blocks that are a little too large are padded, and their idle warps must leave registers for the last of them.
MYSCAN_HOST_DEVICE constexpr int tile_warps_per_sm(int parts, int shared_bytes) {
  if (parts < order::tile_warps) return unparked_blocks * parts;
  const bool padded = !schedule::parked_blocks_fit(shared_bytes) && shared_bytes <= largest_padded_block;
  return (parked_blocks + (padded ? 1 : 0)) * parked_warps;
}

/// A reduction, whose threads hold so many `key_words`, would rather have a block fewer than spill.
MYSCAN_HOST_DEVICE constexpr int reduction_warps_per_sm(int parts, int shared_bytes, int key_words) {
  if (parts < order::tile_warps) return schedule::tile_warps_per_sm(parts, shared_bytes);
  if (key_words > 0) return (key_words <= order::flagged_thread_items ? 3 : 2) * parts;
  return (schedule::parked_blocks_fit(shared_bytes) ? parked_blocks : parked_blocks - 1) * parked_warps;
}

// Axes, chosen with the `rows`, `columns`, `recurrence` and `pitched` benchmarks.
inline constexpr int column_warps_per_sm = 20;
inline constexpr int line_batch = 7;           // vectors or items of lines that a lane moves together
inline constexpr int item_batch = 28;          // items of lines that it loads together through an iterator
inline constexpr int column_batch = 7;         // rows that it scans together
inline constexpr int long_line_bytes = 256;    // such lines are laid out so that they can move as vectors
inline constexpr int ragged_line_vectors = 4;  // lines of so many move as vectors between their ends
inline constexpr int ragged_row_items = 64;    // longer rows of bytes are read as vectors between their ends
inline constexpr int short_column_rows = 16;
inline constexpr int short_column_batch = 4;

// Short rows, chosen with the `rows` and `tensor` benchmarks.
inline constexpr int row_warps = 4;                     // of a block, unless a row takes more
inline constexpr double least_round_share = 0.7;        // of the rows that fit a warp, which it keeps to save a round
inline constexpr int most_integer_row_items = 1 << 24;  // in all; more run as segments
inline constexpr int least_prefetched_bytes = 1 << 26;  // in all; fewer may be in the L2 cache already
inline constexpr int row_prefetch_cycles = 576;         // from a prefetch to its load, at memory's full speed
MYSCAN_HOST_DEVICE constexpr int row_warps_per_sm(int warp_bytes) { return warp_bytes <= 4096 ? 24 : 16; }

// Columns with a thread each, chosen with the `tensor` and `columns` benchmarks. They win where a launch costs more
// than the data, and up to middle sizes if they are many for their length, and fill cache lines. A scan that `converts`
// its items is slow on tiles, so there they win whenever they fill the GPU; see benchmarks/frameworks.py.
inline constexpr int column_threads = 128;
MYSCAN_HOST_DEVICE constexpr int column_load_batch(int item_bytes) { return item_bytes <= 8 ? 16 : 4; }
MYSCAN_HOST_DEVICE constexpr bool prefers_thread_per_column(index_t size, index_t length, index_t stride,
                                                            int item_bytes, bool converts) {
  if (size <= 1 << 22 && stride >= 8 && length * detail::larger(item_bytes, 8) <= 1024) return true;
  if (stride * item_bytes < cache_line_bytes) return false;
  const index_t count = size / length;
  if (converts && count >= 1 << 16) return true;
  return size <= 1 << 25 && count >= detail::larger<index_t>(1 << 14, 48 * length) &&
         (length * item_bytes >= 16 || count <= 1 << 21);
}

// A warp tile takes fewer slices to save a round if it keeps this share of them, and each then takes so much less work.
inline constexpr double least_slice_share = 0.75;
inline constexpr double least_round_gain = 1.0625;

// Keys, chosen with the `key` and `select` benchmarks.
inline constexpr int largest_narrow_key = 8;
inline constexpr int narrow_key_loads = 3;  // of its members, at most
inline constexpr int key_flag_threads = 128;
MYSCAN_HOST_DEVICE constexpr int key_flag_rows(int key_bytes) { return detail::clamped(128 / key_bytes, 1, 4); }

// Offsets, chosen with the `segments` and `totals` benchmarks.
inline constexpr int offset_threads = 256;
inline constexpr int offsets_per_thread = 4;
inline constexpr int totals_batch = 4;  // rows of 32 segments whose offsets a warp loads together
inline constexpr int few_totals = 64;   // of a warp tile, which lanes write for their own tails
inline constexpr int crowd = 4096;      // segments, above which a warp tile does not walk through its own

// Up to these, each warp searches the offsets for its own segments, and no earlier kernel does.
inline constexpr int most_searched_segments = 16'384;
inline constexpr int most_searched_items = 1 << 24;

// Selections and reductions by key, chosen with the `select` benchmarks.
inline constexpr int few_rows = 5;  // of 32 kept items, which are stored one by one

/// Whether values are better read after their keys have been selected, which takes longer for a wave of narrow pairs.
MYSCAN_HOST_DEVICE constexpr bool spares_values(index_t size, int pair_bytes) {
  return pair_bytes > 8 || size > 1 << 21;
}

/// The values of kept keys that a lane loads together.
MYSCAN_HOST_DEVICE constexpr int kept_value_batch(int thread_items, int value_bytes) {
  return schedule::largest_divisor(thread_items, 112 / detail::larger(value_bytes, 8));
}

// The threads that finish a partition in place, and the items that each takes.
inline constexpr int restoring_threads = 256;
MYSCAN_HOST_DEVICE constexpr int restored_batch(int item_bytes) { return detail::clamped(32 / item_bytes, 1, 16); }

/// The keys that a lane copies to scratch memory together.
MYSCAN_HOST_DEVICE constexpr int saved_key_batch(int key_bytes) { return schedule::batch_size(8, 2 * key_bytes); }

// A reduction in place keeps the wide keys of the tiles in flight in scratch memory.
inline constexpr int most_stored_tiles = 1024;
inline constexpr cstd::size_t most_stored_key_bytes = cstd::size_t{64} << 20;

// Listed segments, chosen with the `segmented` benchmarks.
inline constexpr int listing_threads = 256;
inline constexpr int listing_batch = 8;  // rows of 32 segments whose offsets a warp loads together
inline constexpr int scattered_listing_batch = 4;
inline constexpr int smallest_share = 2048;  // of the segments, for a block
inline constexpr int most_shares = 1536;
inline constexpr int cleared_vectors = 2048;  // of the tile state, for a block
inline constexpr int segments_per_hint = 8;
inline constexpr int list_batch = 4;  // rows of 32 segments whose ends a warp of the scan loads together

// Three passes, and the small kernels.
inline constexpr int object_batch = 5;           // items that a lane stages together
inline constexpr int object_copy_batch = 8;      // vectors of a large item that it copies together
inline constexpr int most_spare_threads = 2048;  // that take whole segments, where each needs scratch memory
inline constexpr int init_threads = 64;          // that copy or destroy inits
inline constexpr int clear_threads = 256;
inline constexpr cstd::size_t most_memset_bytes = 2048;  // that a memset clears sooner than a kernel

// Columns on the host, chosen with the `host` benchmarks.
inline constexpr int host_strip_bytes = 16 * 1024;  // of the sums of columns that are scanned together
inline constexpr int host_narrow_columns = 8;       // fewer are scanned one by one, a band of rows at a time
inline constexpr int host_band_rows = 32;
inline constexpr int host_piece_bytes = 512;  // of a row, between prefetches
inline constexpr int host_line_bytes = 64;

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
