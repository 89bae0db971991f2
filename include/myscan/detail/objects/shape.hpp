// How three passes cut up an input, and the trees that combine its threads and tiles. Free of CUDA, so that the host
// can test it.
#pragma once

#include <cuda/std/bit>

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// A block takes a tile of items, or a group with an aggregate for each thread.
template <class Acc>
struct shape {
  static constexpr int threads = order::object_threads(sizeof(Acc));
  static constexpr int thread_items = order::object_thread_items(sizeof(Acc), alignof(Acc));
  static constexpr int warp_tile_items = warp_lanes * thread_items;
  static constexpr int tile_items = threads * thread_items;

  /// The threads to launch for a row that needs `count`: whole blocks, or a power of two that shares one.
  MYSCAN_HOST_DEVICE static constexpr index_t threads_for(index_t count) {
    return count < threads ? cstd::bit_ceil(static_cast<unsigned>(count)) : detail::round_up<index_t>(count, threads);
  }
  MYSCAN_HOST_DEVICE static constexpr index_t row_threads(index_t items) {
    return threads_for(detail::ceil_div<index_t>(items, thread_items));
  }
};

/// A step of an inclusive scan in place. Before it, each aligned range of `half` slots holds its own prefixes; after
/// it, each of twice as many does. The first threads do all the work, so that whole warps rest.
struct tree_step {
  int half;  // a power of two

  /// The slot that a thread extends, which is beyond the block's for half of them.
  MYSCAN_HOST_DEVICE constexpr int target(int thread) const { return thread + (thread & -half) + half; }

  /// The same where only the last slot of each range matters.
  MYSCAN_HOST_DEVICE constexpr int last_target(int thread) const { return 2 * half * (thread + 1) - 1; }

  /// The slot that it prepends, which no thread changes in this step.
  MYSCAN_HOST_DEVICE constexpr int source(int target) const { return (target & -half) - 1; }
};

/// The aggregates of all tiles but each row's last. Above them lie those of their full groups, and so on.
template <int Group>
struct level {
  index_t rows;
  index_t count;      // in each row
  index_t first = 0;  // of this level, among the aggregates of all

  MYSCAN_HOST_DEVICE constexpr index_t at(index_t row, index_t i) const { return first + row * count + i; }
  MYSCAN_HOST_DEVICE constexpr level above() const { return {rows, count / Group, first + rows * count}; }

  /// How many aggregates all levels have.
  MYSCAN_HOST_DEVICE constexpr index_t total() const { return count == 0 ? first : above().total(); }

  /// Once each group holds its own prefixes: calls `f` with the aggregates that precede a tile, the nearest first.
  template <class F>
  MYSCAN_HOST_DEVICE constexpr void for_each_before(index_t row, index_t tile, F f) const {
    for (level own = *this; tile > 0; own = own.above(), tile /= Group) {
      if (tile % Group != 0) f(own.at(row, tile - 1));
    }
  }
};

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
