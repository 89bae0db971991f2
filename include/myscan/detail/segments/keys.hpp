// Segments by keys, or by head flags, which are keys with a special predicate.
#pragma once

#include <myscan/detail/device/io/stripes.hpp>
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
    using striping = stripes<ThreadItems, sizeof(Key)>;
    const bool full = pairs == ThreadItems * warp_lanes;
    return striping::own_flags(full ? compare_rows<striping, true>(warp_tile, pairs, lane)
                                    : compare_rows<striping, false>(warp_tile, pairs, lane),
                               lane);
  }

  /// The same, and leaves the keys that the lane has visited in `held`.
  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane, words<Key> (&held)[ThreadItems]) {
    using striping = stripes<ThreadItems, sizeof(Key)>;
    const int pairs = detail::items_within(size - 1, first, ThreadItems * warp_lanes);
    auto warp_tile = keys + first;
    const bool full = pairs == ThreadItems * warp_lanes;
    return striping::own_flags(full ? compare<striping, true>(held, warp_tile, 0, pairs, lane)
                                    : compare<striping, false>(held, warp_tile, 0, pairs, lane),
                               lane);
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

  template <class Striping, bool Full, class It>
  MYSCAN_DEVICE unsigned compare_rows(It& warp_tile, int pairs, int lane) {
    constexpr int batch = Full ? Striping::batch_rows : 1;
    unsigned visited = 0;
#pragma unroll 1
    for (int row = 0; row < Striping::rows && (Full || Striping::place(row, 0, 0) < pairs); row += batch) {
      words<Key> key[batch * Striping::width];
      visited |= compare<Striping, Full>(key, warp_tile, row, pairs, lane) << row * Striping::width;
    }
    return visited;
  }

  /// Loads the keys that the lane visits from `row` on, and flags those that differ from the next. The key after a
  /// stripe comes from the next lane.
  template <class Striping, bool Full, int Count, class It>
  MYSCAN_DEVICE unsigned compare(words<Key> (&key)[Count], It& warp_tile, int row, int pairs, int lane) {
    constexpr int width = Striping::width;
    Striping::template load<Full, Key>(key, warp_tile, row, pairs + 1, lane);
    const int end = Striping::place(row, Count, 0);
    const auto after = words<Key>::of(device::read_as<Key, Key>(warp_tile, Full ? end : detail::smaller(end, pairs)));
    device::issue_loads();
    unsigned flags = 0;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      words<Key> next = i + 1 < Count ? key[i + 1] : after;
      if ((i + 1) % width == 0) {
#pragma unroll
        for (int w = 0; w < words<Key>::count; ++w) {
          const unsigned below = next.word[w];
          const unsigned own = key[i + 1 - width].word[w];
          next.word[w] = __shfl_sync(all_lanes, lane == 0 ? below : own, lane + 1);
        }
      }
      if ((Full || Striping::place(row, i, lane) < pairs) && differ(key[i].get(), next.get())) flags |= 1U << i;
    }
    return flags;
  }
};

template <class Key, class Keys, class Predicate>
inline constexpr bool is_built_in<by_keys<Key, Keys, Predicate>> = is_built_in<Keys> && is_built_in<Predicate>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
