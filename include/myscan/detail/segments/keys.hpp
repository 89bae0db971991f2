// Where segments end. Each kind answers `tail_flags<Run>(first, size, lane)`, called by a whole warp for the warp tile
// of 32 runs that starts at item `first`: bit i of a lane's answer says that item i of its run ends a segment.
//
// Tails rather than heads let the output overwrite the keys: a tile reads the next tile's first key before it
// publishes its aggregate, and the next tile stores nothing until it has seen that aggregate.
//
// Kinds that number their segments also answer `ending_in<ChunkItems>(first, count)` with the segments that end in a
// warp tile, `end_of(segment)`, `segment_of(item, range)` for an item of that warp tile or the one after it, and
// `segment_after(segment, item, range)` for such an item that follows a segment's last.
//
// Where only memory tells which items a scan has, a kernel first calls `settle()`, which returns their number.
#pragma once

#include <myscan/detail/device/io/items.hpp>
#include <myscan/detail/segments/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Deals out a warp tile's bits by run, given that lane r holds those of items [32 r, 32 r + 32).
template <int ThreadItems>
MYSCAN_DEVICE unsigned thread_flags(unsigned row_bits, int lane) {
  const int first = lane * ThreadItems;
  const unsigned low = __shfl_sync(all_lanes, row_bits, first / warp_lanes);
  const unsigned high = __shfl_sync(all_lanes, row_bits, first / warp_lanes + 1);
  return __funnelshift_r(low, high, first) & (~0U >> (32 - ThreadItems));
}

/// Valid for the kinds that read an element for each item.
template <class Segments>
using reads_array_t = decltype(Segments::reads_array);

/// A tile compares its own keys if they are narrow. See key_marks.hpp for the others.
template <class Key>
inline constexpr bool is_narrow_key = moves_as_bits<Key> && sizeof(Key) <= schedule::largest_narrow_key &&
                                      sizeof(Key) <= schedule::narrow_key_loads * alignof(Key);

template <class Key, class Keys, class Predicate>
struct by_keys {
  static constexpr bool reads_array = true;
  Keys keys;
  Predicate same;

  /// The predicate gets copies, which it may change.
  MYSCAN_DEVICE bool differ(Key current, Key next) { return !static_cast<bool>(same(current, next)); }

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) {
    const int pairs = detail::items_within(size - 1, first, ThreadItems * warp_lanes);
    auto warp_tile = keys + first;
    if constexpr (sizeof(Key) < 4 && points_to<Keys, Key>) {
      const bool aligned = ThreadItems * sizeof(Key) % 4 == 0 && device::address_of(warp_tile) % 4 == 0;
      if (aligned && pairs == ThreadItems * warp_lanes)
        return compare_packed<ThreadItems>(warp_tile + lane * ThreadItems);
    }
    const unsigned row_bits = pairs == ThreadItems * warp_lanes
                                  ? compare_shuffled<ThreadItems, true>(warp_tile, ThreadItems * warp_lanes, lane)
                                  : compare_shuffled<ThreadItems, false>(warp_tile, pairs, lane);
    return device::thread_flags<ThreadItems>(row_bits, lane);
  }

 private:
  /// Bytes have the least time per item, so their equality is tested four at once.
  static constexpr bool compares_bytes =
      sizeof(Key) == 1 && cstd::is_integral_v<Key> && computes<cstd::equal_to, Predicate, Key>;

  /// A lane loads the narrow keys of its own run, a word at a time.
  template <int ThreadItems>
  MYSCAN_DEVICE unsigned compare_packed(const Key* own_keys) {
    using keys_type = byte_vector<ThreadItems * sizeof(Key)>;
    keys_type own;
    const auto* from = reinterpret_cast<const typename keys_type::unit*>(own_keys);
#pragma unroll
    for (auto& unit : own.units) unit = *from++;
    const Key after = own_keys[ThreadItems];
    unsigned tails = 0;
    if constexpr (compares_bytes && ThreadItems % 4 == 0) {
      unsigned later = words<Key>::of(after).word[0];
#pragma unroll
      for (int i = ThreadItems / 4 - 1; i >= 0; later = own.units[i--]) {
        tails = __dp4a(__vsetne4(own.units[i], __funnelshift_r(own.units[i], later, 8)), 0x08040201U, tails * 16);
      }
    } else {
#pragma unroll
      for (int i = 0; i < ThreadItems; ++i) {
        if (differ(own.template get<Key>(i), i + 1 < ThreadItems ? own.template get<Key>(i + 1) : after))
          tails |= 1U << i;
      }
    }
    return tails;
  }

  /// Loads each key once; its successor comes from the next lane.
  template <int ThreadItems, bool Full, class It>
  MYSCAN_DEVICE unsigned compare_shuffled(It& warp_tile, int pairs, int lane) {
    constexpr int batch = schedule::batch_size(ThreadItems, detail::larger<int>(sizeof(Key), Full ? 4 : 16));
    constexpr bool clamps = !Full || ThreadItems % batch != 0;
    unsigned row_bits = 0;
#pragma unroll 1
    for (int row = 0; row < ThreadItems && row * warp_lanes < pairs; row += batch) {
      // Clamping keeps the loads free of branches, so they are all in flight together.
      words<Key> key[batch + 1];
#pragma unroll
      for (int i = 0; i <= batch; ++i) {
        const index_t item = index_t{row * warp_lanes + (i < batch ? lane : 0)} + i * warp_lanes;
        key[i] = words<Key>::of(
            device::read_as<Key, Key>(warp_tile, clamps ? detail::smaller(static_cast<int>(item), pairs) : item));
      }
      device::issue_loads();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        words<Key> successor;
#pragma unroll
        for (int w = 0; w < words<Key>::count; ++w) {
          const unsigned below = key[i + 1].word[w];
          const unsigned own = key[i].word[w];
          successor.word[w] = __shfl_sync(all_lanes, lane == 0 ? below : own, lane + 1);
        }
        const bool ends = (!clamps || (row + i) * warp_lanes + lane < pairs) && differ(key[i].get(), successor.get());
        const unsigned bits = __ballot_sync(all_lanes, ends);
        if (lane == row + i) row_bits = bits;
      }
    }
    return row_bits;
  }
};

/// Segments from a bit per item, which an earlier kernel has written.
struct by_bitmap {
  unsigned* marks;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) const {
    const bool has_row = lane * warp_lanes < detail::items_within(size, first, ThreadItems * warp_lanes);
    return device::thread_flags<ThreadItems>(has_row ? marks[first / warp_lanes + lane] : 0, lane);
  }

  /// The other way, for a warp tile of `count` items.
  template <int ThreadItems>
  MYSCAN_DEVICE void store(index_t first, int count, unsigned tails, int lane) const {
    unsigned row_bits = 0;
#pragma unroll
    for (int row = 0; row < ThreadItems; ++row) {
      const auto item = static_cast<unsigned>(row * warp_lanes + lane);
      const unsigned owners = device::shuffle(tails, static_cast<int>(item / ThreadItems));
      const unsigned bits = __ballot_sync(all_lanes, (owners >> item % ThreadItems & 1) != 0);
      if (lane == row) row_bits = bits;
    }
    if (lane * warp_lanes < count) marks[first / warp_lanes + lane] = row_bits;
  }
};

/// Segments by keys, which a job counts, so here the last item is a tail too. Their number goes to `count`, if given.
template <class Segments, class Count>
struct counted_segments : Segments {
  Count count;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) {
    const unsigned tails = Segments::template tail_flags<ThreadItems>(first, size, lane);
    const int last = detail::items_within(size, first, ThreadItems * warp_lanes + 1) - 1 - lane * ThreadItems;
    return tails | (0 <= last && last < ThreadItems ? 1U << last : 0);
  }
};

struct by_length {
  static constexpr bool may_be_empty = false;
  index_t length;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t /*size*/, int lane) const {
    return device::row_tails(first + static_cast<index_t>(lane) * ThreadItems, ThreadItems, length);
  }

  template <int WarpTileItems>
  MYSCAN_DEVICE segment_range ending_in(index_t first, int count) const {
    return {first / length, (first + count) / length};
  }
  MYSCAN_DEVICE index_t end_of(index_t segment) const { return (segment + 1) * length; }
  MYSCAN_DEVICE index_t segment_of(index_t item, segment_range /*range*/) const { return item / length; }
  MYSCAN_DEVICE index_t segment_after(index_t segment, index_t /*item*/, segment_range /*range*/) const {
    return segment + 1;
  }
};

/// Segments from offsets. See offset_marks.hpp.
template <class OrderedOffsets>
struct by_offsets : by_bitmap {
  static constexpr bool may_be_empty = true;
  OrderedOffsets offsets;
  index_t* hints;  // for each warp tile, the first segment that ends in it or later; only if the job numbers segments
  index_t skipped = 0;  // the items before the first segment

  MYSCAN_DEVICE index_t settle() {
    skipped = offsets.trim();
    return offsets.size;
  }

  template <int WarpTileItems>
  MYSCAN_DEVICE segment_range ending_in(index_t first, int /*count*/) const {
    return {hints[first / WarpTileItems], hints[first / WarpTileItems + 1]};
  }
  MYSCAN_DEVICE index_t end_of(index_t segment) { return offsets[segment + 1]; }
  MYSCAN_DEVICE index_t segment_of(index_t item, segment_range range) {
    return detail::smaller(offsets.segment_of(item, range.first, range.end), offsets.count - 1);
  }
  MYSCAN_DEVICE index_t segment_after(index_t segment, index_t item, segment_range range) {
    const index_t next = detail::smaller(segment + 1, offsets.count - 1);
    return end_of(next) > item ? next : segment_of(item, {next, range.end});
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
