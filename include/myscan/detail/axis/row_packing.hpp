// How short rows fill warps and blocks. Free of CUDA, so that the host can test it.
//
// A row is cut into the thread tiles of a plain scan, and a warp has room for that scan's warp tile. Longer rows take a
// warp for each of theirs, and shorter ones share a warp.
#pragma once

#include <myscan/detail/axis/packing.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// How rows move between global and shared memory.
enum class row_access {
  vectors,  // of aligned arrays, if each row is made of whole ones
  bytes,    // of other arrays
  pitched,  // through a strided view
  items,    // through another iterator, which takes a warp's rows as one range
};

/// The shared memory for so many bytes of items, which may start anywhere in a vector. Few sizes keep the launches
/// alike.
MYSCAN_HOST_DEVICE constexpr int row_room(int bytes) {
  return detail::round_up(bytes, 4 * cache_line_bytes) + cache_line_bytes;
}

struct row_packing {
  row_access access;
  index_t rows;
  int length;
  int pitch;        // in shared memory
  int row_threads;  // in one warp
  int row_warps;
  int round_rows;  // that a warp scans at once
  int warp_rows;
  int block_warps;
  int block_rows;
  int room;         // the bytes for the rows of a warp, or for the row of several
  int gap_vectors;  // after each row
  vectorized vectors;
  small_divisor by_row_vectors;
  small_divisor by_row_threads;
  small_divisor by_row_warps;

  MYSCAN_HOST_DEVICE constexpr int block_bytes() const { return block_warps / row_warps * room; }
  MYSCAN_HOST_DEVICE constexpr index_t count_blocks() const { return detail::ceil_div<index_t>(rows, block_rows); }
};

/// Rows get a gap in shared memory if they would else start in too few banks, or are long ones of a pitched input,
/// which then start at vectors in both memories.
MYSCAN_HOST_DEVICE constexpr int row_pitch_for(int length, int row_threads, staging_facts staging, row_access access) {
  if (access == row_access::bytes || access == row_access::items) return length;
  constexpr int bank_row_bytes = 4 * warp_lanes;
  // Shared memory serves vectors to a quarter of a warp at once, and words to all of it.
  const bool read_together = row_threads < (staging.vector_items > 1 ? warp_lanes / 4 : warp_lanes / 2 + 1);
  if (read_together && length * staging.item_bytes % (bank_row_bytes / 2) == 0)
    return length + staging.max_vector_items();
  return access == row_access::pitched && staging.is_long(length) ? detail::round_up(length, staging.max_vector_items())
                                                                  : length;
}

/// For `rows` of a `length` that takes at most `most_warps`.
MYSCAN_HOST_DEVICE constexpr row_packing pack_rows(index_t rows, int length, int thread_items, int most_warps,
                                                   staging_facts staging, row_access access) {
  const int capacity = thread_items * warp_lanes;
  row_packing p{};
  p.access = access;
  p.rows = rows;
  p.length = length;
  p.row_threads = detail::smaller(detail::ceil_div(length, thread_items), int{warp_lanes});
  p.row_warps = detail::ceil_div(length, capacity);
  p.round_rows = warp_lanes / p.row_threads;
  p.pitch = axis::row_pitch_for(length, p.row_threads, staging, access);
  if (p.round_rows == 1 || p.round_rows * p.pitch > capacity) p.pitch = length;

  const int fitting = p.round_rows == 1 ? 1 : capacity / p.pitch;
  const int whole_rounds = fitting / p.round_rows * p.round_rows;
  p.warp_rows = whole_rounds >= schedule::least_round_share * fitting ? whole_rounds : fitting;
  p.block_warps = detail::larger(detail::smaller(int{schedule::row_warps}, most_warps) / p.row_warps, 1) * p.row_warps;
  p.block_rows = p.block_warps / p.row_warps * p.warp_rows;

  if (staging.vector_items > 1 && (p.warp_rows == 1 || p.pitch % staging.vector_items == 0)) {
    p.vectors = vectorized::all_items;
  } else if (length > schedule::ragged_row_items) {
    p.vectors = vectorized::inner_items;
  }
  // An iterator may use all of a warp tile, as one in reverse does.
  const bool copied = access == row_access::vectors || access == row_access::bytes;
  p.room = axis::row_room((copied ? p.warp_rows * p.pitch : p.row_warps * capacity) * staging.item_bytes);
  p.gap_vectors = (p.pitch - length) * staging.item_bytes / max_vector_bytes;
  p.by_row_vectors = small_divisor(detail::larger(length * staging.item_bytes / max_vector_bytes, 1));
  p.by_row_threads = small_divisor(p.row_threads);
  p.by_row_warps = small_divisor(p.row_warps);
  return p;
}

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
