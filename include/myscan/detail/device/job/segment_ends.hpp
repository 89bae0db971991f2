// Where segments end. Each kind answers `run_tails<Run>(first, size, lane)`, called by a whole warp for the chunk of
// 32 runs that starts at item `first`: bit i of a lane's answer says that item i of its run ends a segment.
//
// Tails rather than heads let the output overwrite the keys: a tile reads the next tile's first key before it
// publishes its summary, and the next tile stores nothing until it has seen that summary.
//
// Kinds that number their segments also answer `segment_of(item)` and `segment_after(segment, item)`, where `item` is
// the first one after `segment`.
#pragma once

#include <myscan/detail/device/job/segment_math.hpp>
#include <myscan/detail/device/warp/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Deals out a chunk's bits by run, given that lane r holds those of items [32 r, 32 r + 32).
template <int Run>
MYSCAN_DEVICE unsigned bits_of_run(unsigned row_bits, int lane) {
  const int first = lane * Run;
  const unsigned low = __shfl_sync(all_lanes, row_bits, first / warp_lanes);
  const unsigned high = __shfl_sync(all_lanes, row_bits, first / warp_lanes + 1);
  return __funnelshift_r(low, high, first) & (~0U >> (32 - Run));
}

template <class Key, class Keys, class Predicate>
struct key_ends {
  Keys keys;
  Predicate same;

  template <int Run>
  MYSCAN_DEVICE unsigned run_tails(index_t first, index_t size, int lane) {
    const int pairs = detail::items_within(size - 1, first, Run * warp_lanes);
    auto chunk = keys + first;
    if constexpr (sizeof(Key) <= schedule::largest_shuffled_key && moves_as_bits<Key>) {
      return device::bits_of_run<Run>(compare_shuffled<Run>(chunk, pairs, lane), lane);
    } else {
      return device::bits_of_run<Run>(compare_in_memory(chunk, pairs, lane), lane);
    }
  }

 private:
  /// The predicate gets copies, which it may change.
  MYSCAN_DEVICE bool differ(Key current, Key next) { return !static_cast<bool>(same(current, next)); }

  /// Loads each key once; its successor comes from the next lane.
  template <int Run, class It>
  MYSCAN_DEVICE unsigned compare_shuffled(It& chunk, int pairs, int lane) {
    constexpr int batch = schedule::batch_size(Run, sizeof(Key));
    unsigned row_bits = 0;
#pragma unroll 1
    for (int row = 0; row < Run && row * warp_lanes < pairs; row += batch) {
      // Clamping keeps the loads free of branches, so they are all in flight together.
      words<Key> key[batch + 1];
#pragma unroll
      for (int i = 0; i <= batch; ++i) {
        const int item = (row + i) * warp_lanes + (i < batch ? lane : 0);
        key[i] = words<Key>::of(device::read_as<Key, Key>(chunk, detail::smaller(item, pairs)));
      }
      __syncwarp();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        words<Key> successor;
#pragma unroll
        for (int w = 0; w < words<Key>::count; ++w) {
          const unsigned below = key[i + 1].word[w];
          const unsigned own = key[i].word[w];
          successor.word[w] = __shfl_sync(all_lanes, lane == 0 ? below : own, lane + 1);
        }
        const bool ends = (row + i) * warp_lanes + lane < pairs && differ(key[i].get(), successor.get());
        const unsigned bits = __ballot_sync(all_lanes, ends);
        if (lane == row + i) row_bits = bits;
      }
    }
    return row_bits;
  }

  template <class It>
  MYSCAN_DEVICE unsigned compare_in_memory(It& chunk, int pairs, int lane) {
    unsigned row_bits = 0;
#pragma unroll 1
    for (int row = 0; row * warp_lanes < pairs; ++row) {
      const int item = row * warp_lanes + lane;
      const unsigned bits = __ballot_sync(all_lanes, item < pairs && differ(chunk[item], chunk[item + 1]));
      if (lane == row) row_bits = bits;
    }
    return row_bits;
  }
};

struct row_ends {
  index_t length;

  template <int Run>
  MYSCAN_DEVICE unsigned run_tails(index_t first, index_t /*size*/, int lane) const {
    return device::row_tails(first + static_cast<index_t>(lane) * Run, Run, length);
  }

  MYSCAN_DEVICE index_t segment_of(index_t item) const { return item / length; }
  MYSCAN_DEVICE static index_t segment_after(index_t segment, index_t /*item*/) { return segment + 1; }
};

/// Segments from offsets, which an earlier kernel has turned into one bit per item. See offset_marks.hpp.
template <class OrderedOffsets>
struct marked_ends {
  OrderedOffsets offsets;
  unsigned* marks;
  index_t* hints;  // the segment of every `hint_spacing`th item; only for scans with totals

  template <int Run>
  MYSCAN_DEVICE unsigned run_tails(index_t first, index_t size, int lane) const {
    const bool has_row = lane * warp_lanes < detail::items_within(size, first, Run * warp_lanes);
    return device::bits_of_run<Run>(has_row ? marks[first / warp_lanes + lane] : 0, lane);
  }

  MYSCAN_DEVICE index_t segment_of(index_t item) {
    const index_t hint = item / schedule::hint_spacing;
    return offsets.segment_of(item, hints[hint], hints[hint + 1]);
  }

  MYSCAN_DEVICE index_t segment_after(index_t segment, index_t item) {
    if (item == offsets.size) return segment;
    const bool next_is_filled = segment + 1 < offsets.count && offsets[segment + 2] > item;
    return next_is_filled ? segment + 1 : segment_of(item);
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
