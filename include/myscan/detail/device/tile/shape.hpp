// How an input is cut into tiles, which fixes the order of operations. Free of CUDA, so that the host can test it.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A thread scans consecutive items, which it reads from shared memory in vectors. The items of 32 threads are a
/// *warp tile*. Each warp takes `rounds` consecutive warp tiles, its *part*, and the parts of `warps` warps are a tile.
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

/// Where a tile lies. All but a batch of independent scans have a single row.
struct tile_place {
  unsigned row;
  unsigned tile;  // within the row
  index_t first;
  index_t end;  // of the row
};

/// The bytes after each item in shared memory. Without them, the items of all lanes would start in one or two banks.
MYSCAN_HOST_DEVICE constexpr int padding_for(int item_bytes) { return item_bytes % 64 == 0 ? max_vector_bytes : 0; }

/// The shape for items that take `staged_bytes` in shared memory and `accumulator_bytes` in registers. If they are
/// `flagged`, a thread keeps a bit for each of its items in one word.
MYSCAN_HOST_DEVICE constexpr tile_shape shape_for(int staged_bytes, int accumulator_bytes, bool flagged) {
  if (accumulator_bytes > order::largest_medium_type) {
    const int warps = order::large_tile_warps(accumulator_bytes);
    const int item_bytes = accumulator_bytes + device::padding_for(accumulator_bytes);
    const int room = order::large_tile_bytes / (warps * warp_lanes * item_bytes);  // for a thread's items and aggregate
    return {1, detail::smaller(room - 1, order::large_thread_items), warps, 1};
  }

  // A vector has 16 bytes where items divide that, and else the fewest items that fill whole words.
  const int word_items = accumulator_bytes % 4 == 0 ? 1 : (accumulator_bytes % 2 == 0 ? 2 : 4);
  const int most_items = flagged ? order::flagged_vector_items : max_vector_bytes;
  const int vector_items = max_vector_bytes % accumulator_bytes == 0
                               ? detail::smaller(max_vector_bytes / accumulator_bytes, most_items)
                               : word_items;

  int vectors = detail::larger(order::thread_bytes(accumulator_bytes) / (vector_items * accumulator_bytes),
                               vector_items == 1 ? order::fewest_thread_items : 1);
  if (flagged) vectors = detail::smaller(vectors, order::flagged_thread_items / vector_items);
  vectors -= 1 - vectors % 2;  // an odd stride between threads avoids bank conflicts

  const int warp_tiles = order::tile_bytes / (warp_lanes * vectors * vector_items * staged_bytes);
  const int warps = warp_tiles >= order::tile_warps ? order::tile_warps : order::tile_warps / 2;
  tile_shape shape{vector_items, vectors, warps, detail::larger(1, detail::smaller(warp_tiles, warp_lanes) / warps)};
  if (staged_bytes < accumulator_bytes) shape.rounds = detail::smaller(shape.rounds, order::widening_rounds);
  return shape;
}

/// A shape with fewer items, which spreads a short input over more SMs. It suits only results that are exact in any
/// order.
MYSCAN_HOST_DEVICE constexpr tile_shape shortened(tile_shape shape) {
  if (shape.thread_items() > schedule::few_thread_items) shape.thread_vectors = schedule::shortened_thread_vectors;
  shape.rounds = 1;
  return shape;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
