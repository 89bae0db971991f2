// Segments by keys, or by head flags, which are keys with a special predicate.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/scan/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A tile compares its own keys if they are narrow. See key_kernels.hpp for the others.
template <class Key>
inline constexpr bool is_narrow_key = moves_as_bits<Key> && sizeof(Key) <= schedule::largest_narrow_key &&
                                      sizeof(Key) <= schedule::narrow_key_loads * alignof(Key);

template <class Key, class Keys, class Predicate>
struct by_keys : flagged_segments {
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

  /// A lane loads the narrow keys of its own items, a word at a time.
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
    constexpr int batch =
        schedule::batch_size(ThreadItems, detail::larger<int>(sizeof(Key), Full ? 0 : schedule::clamped_key_bytes));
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

template <class Key, class Keys, class Predicate>
inline constexpr bool is_built_in<by_keys<Key, Keys, Predicate>> = is_built_in<Keys> && is_built_in<Predicate>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
