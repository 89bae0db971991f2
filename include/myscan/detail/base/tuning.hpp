// Every tuned number. docs/performance.md says how to retune.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

inline constexpr int warp_lanes = 32;

/// These fix the order of operations, so changing one changes the bits of floating-point results. They may depend on
/// the sizes of the types, but not on the GPU, the iterators or the length.
namespace order {

// Tiles, chosen with the `type` and `layout` benchmarks.
inline constexpr int tile_runs = 256;      // a tile has as many bytes of input as this many runs have of accumulators
inline constexpr int tile_warps = 8;       // half as many where a tile has fewer chunks than that
inline constexpr int widening_rounds = 2;  // more would delay small scans
inline constexpr int segmented_run_items = 28;  // a run's tail bits fit a word
inline constexpr int largest_tiled_type = 64;   // larger accumulators go to the three-pass engine
inline constexpr int largest_widened_type = 8;  // larger accumulators are staged in place of a narrower input

/// The bytes of accumulators in a run: an odd number of 16-byte vectors. The look-back of large types needs the time
/// that a larger tile gives it.
MYSCAN_HOST_DEVICE constexpr int run_bytes(int accumulator_bytes) { return accumulator_bytes == 16 ? 144 : 112; }

// Columns, chosen with the `axis` benchmarks.
inline constexpr int column_threads = 256;
inline constexpr int slab_bytes = 128;
inline constexpr int column_fan_in = 8;
inline constexpr int largest_column_type = 16;  // larger accumulators are scanned as rows of a transposed view

inline constexpr int three_pass_run_items = 32;  // a run's flags fill a word

}  // namespace order

/// These decide who does what when, and change no result.
namespace schedule {

// Steps of a tile, chosen with the `type`, `layout` and `key` benchmarks.
inline constexpr int short_run_items = 32;       // longer runs are unrolled only when they are full
inline constexpr int batch_bytes = 144;          // loads that a thread keeps in flight
inline constexpr int largest_shuffled_key = 16;  // larger keys are loaded twice

/// How many of a thread's `count` loads of `bytes` each are in flight together.
MYSCAN_HOST_DEVICE constexpr int batch_size(int count, int bytes) {
  const int most = detail::larger(1, batch_bytes / detail::larger(bytes, 4));
  return detail::ceil_div(count, detail::ceil_div(count, most));
}

/// How many groups of 32 tile summaries a warp reads at once: more tiles than there are SMs, as far as registers allow.
MYSCAN_HOST_DEVICE constexpr int look_back_groups(int accumulator_bytes) {
  return detail::larger(1, 96 / detail::round_up(accumulator_bytes, 16));
}

/// The direct kernel takes the inputs that it holds in one wave of this many blocks per SM. Chosen with `--sweep`.
MYSCAN_HOST_DEVICE constexpr int direct_blocks_per_sm(int accumulator_bytes) { return accumulator_bytes <= 8 ? 4 : 3; }

// The pipeline, chosen with the `type`, `iterator` and `key` benchmarks.
inline constexpr int most_crews = 2;  // teams of warps that take turns to load and reduce
inline constexpr int spare_lead = 1;  // claimed tiles that no crew has yet; one more with bulk copies
inline constexpr int most_stages = 8;
inline constexpr int fewest_stages = 3;
inline constexpr int ring_bytes_beside_l1 = 195 * 1024;  // loads through registers need the rest as L1 cache
inline constexpr int poll_pause_ns = 100;    // keeps the reads of early blocks out of the way of late blocks' writes
inline constexpr int barrier_pause_ns = 40;  // before sm_90, where testing a barrier does not suspend the thread

// Columns and offsets, chosen with the `axis` and `segments` benchmarks.
inline constexpr int column_blocks_per_sm = 4;
inline constexpr int partial_slab_batch = 8;
inline constexpr int nested_slab_batch = 16;
inline constexpr int column_store_batch = 8;
inline constexpr int mark_threads = 256;
inline constexpr int marks_per_thread = 4;
inline constexpr int hint_spacing = 1024;  // items between those whose segment is looked up beforehand

inline constexpr int three_pass_threads = 64;
inline constexpr int clear_threads = 256;

/// The most calls of a user's operator that the optimiser sees as one expression. See `cut_chain`.
inline constexpr int longest_chain = 4;

// The workspace cache of one context.
inline constexpr cstd::size_t smallest_workspace = cstd::size_t{64} << 10;
inline constexpr cstd::size_t most_cached_bytes = cstd::size_t{256} << 20;
inline constexpr int most_workspaces_per_size = 32;

}  // namespace schedule

namespace limits {

inline constexpr int smallest_shared_memory = 64 * 1024;  // per block, on sm_75
inline constexpr cstd::size_t largest_type = 4096;

}  // namespace limits

}  // namespace detail
MYSCAN_END_NAMESPACE
