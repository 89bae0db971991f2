// The order in which a warp calls the user's functions on a warp tile: in rows, of which each lane takes a *stripe* of
// a few consecutive items.
//
// Such a function may read columns at its item's position, behind branches that keep each load from starting before the
// last has returned. With an item to a lane, every call would wait for memory. With a lane's own items, the warps of an
// SM would touch more lines at once than its L1 cache holds. The first call of a stripe fetches for the rest.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/primitives/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A lane visits `ThreadItems`, and keeps up to so many `Bytes` of each in registers.
template <int ThreadItems, int Bytes, int Width = schedule::stripe_width(ThreadItems, Bytes)>
struct stripes {
  static constexpr int width = Width;
  static constexpr int rows = ThreadItems / Width;
  static constexpr int batch_rows = schedule::stripe_batch(rows, Width, Bytes);  // that are loaded together

  /// The place in the warp tile of the `i`th item that a lane visits from `row` on.
  MYSCAN_HOST_DEVICE static constexpr int place(int row, int i, int lane) {
    return ((row + i / Width) * warp_lanes + lane) * Width + i % Width;
  }

  /// Starts to load what the lane visits from `row` on, among the `count` items of a warp tile that may be `Full`.
  template <bool Full, class Value, class T, int Count, class It>
  MYSCAN_DEVICE static void load(words<T> (&items)[Count], It& warp_tile, int row, int count, int lane) {
    const int first = place(row, 0, lane);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      items[i] = {};
      if (Full || place(0, i, 0) < count - first)
        items[i] = words<T>::of(device::read_as<T, Value>(warp_tile, index_t{first} + place(0, i, 0)));
    }
  }

  /// Given a flag for each item that the lane has visited, returns those of its own items.
  MYSCAN_DEVICE static unsigned own_flags(unsigned visited, [[maybe_unused]] int lane) {
    if constexpr (rows == 1) return visited;
    unsigned flags = 0;
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const auto stripe = static_cast<unsigned>(lane * rows + i);
      const unsigned found = device::shuffle(visited, static_cast<int>(stripe)) >> stripe / warp_lanes * Width;
      flags = __funnelshift_r(flags, found, Width);
    }
    return flags >> (32 - ThreadItems);
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
