// How the engines cut up an input, which fixes the order of operations. Free of CUDA, so that the host can test it.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A thread scans a *run* of consecutive items, which it moves in *vectors*. The 32 runs of a warp form a *warp tile*.
/// Each warp takes `rounds` consecutive warp tiles, its *part*, and the parts of `warps` warps form a *tile*.
struct tile_shape {
  int vector_items;
  int thread_vectors;
  int warps;
  int rounds;

  MYSCAN_HOST_DEVICE constexpr int thread_items() const { return vector_items * thread_vectors; }
  MYSCAN_HOST_DEVICE constexpr int warp_tile_items() const { return warp_lanes * thread_items(); }
  MYSCAN_HOST_DEVICE constexpr int warp_tiles() const { return warps * rounds; }
  MYSCAN_HOST_DEVICE constexpr int items() const { return warp_tiles() * warp_tile_items(); }
};

/// The bytes after each item in shared memory. Without them, the runs of all lanes would start in one or two banks.
MYSCAN_HOST_DEVICE constexpr int padding_for(int accumulator_bytes) { return accumulator_bytes % 64 == 0 ? 16 : 0; }

/// The shape for items that wait in shared memory as `staged_bytes` each.
MYSCAN_HOST_DEVICE constexpr tile_shape shape_for(int staged_bytes, int accumulator_bytes, bool segmented) {
  // A vector is a 16-byte vector where items divide one, and else the fewest items that fill whole words.
  const int word_items = accumulator_bytes % 4 == 0 ? 1 : (accumulator_bytes % 2 == 0 ? 2 : 4);
  const int most_items = detail::smaller(16 / accumulator_bytes, segmented ? 4 : 16);
  const int vector_items = 16 % accumulator_bytes == 0 ? most_items : word_items;

  if (accumulator_bytes > order::largest_medium_type) {
    const int warps = order::large_tile_warps(accumulator_bytes);
    const int item_bytes = accumulator_bytes + device::padding_for(accumulator_bytes);
    const int room = order::large_tile_bytes / (warps * warp_lanes * item_bytes);  // for a run and its aggregate
    return {1, detail::smaller(room - 1, order::large_thread_items), warps, 1};
  }

  int vectors = detail::larger(order::thread_bytes(accumulator_bytes) / (vector_items * accumulator_bytes),
                               vector_items == 1 ? 3 : 1);
  if (segmented) vectors = detail::smaller(vectors, order::segmented_thread_items / vector_items);
  vectors -= 1 - vectors % 2;  // an odd stride between threads avoids bank conflicts

  const int warp_tiles = order::tile_bytes / (warp_lanes * vectors * vector_items * staged_bytes);
  const int warps = warp_tiles >= order::tile_warps ? order::tile_warps : order::tile_warps / 2;
  tile_shape shape{vector_items, vectors, warps, detail::larger(1, detail::smaller(warp_tiles, warp_lanes) / warps)};
  if (staged_bytes < accumulator_bytes) shape.rounds = detail::smaller(shape.rounds, order::widening_rounds);
  return shape;
}

/// The place of a `group` in a row of this `length`, a multiple of `group_lines`. Reads of a cache line that is being
/// written take turns, so the latest groups should lie in different lines.
MYSCAN_HOST_DEVICE constexpr unsigned spread(unsigned group, unsigned length) {
  return group % schedule::group_lines * (length / schedule::group_lines) + group / schedule::group_lines;
}

/// A shape with fewer items, where the order of operations does not matter.
MYSCAN_HOST_DEVICE constexpr tile_shape shortened(tile_shape shape) {
  if (shape.thread_items() > schedule::few_thread_items) shape.thread_vectors = schedule::shortened_thread_vectors;
  shape.rounds = 1;
  return shape;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
