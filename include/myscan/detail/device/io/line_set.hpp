// *Lines* of consecutive items, which lie apart, and how the lanes of a warp share them out.
#pragma once

#include <myscan/detail/device/io/items.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct line_set {
  int count;
  int length;
  index_t pitch;    // from one to the next, at the iterator
  int place_pitch;  // and in shared memory

  /// From the first item to the last, at the iterator and in shared memory.
  MYSCAN_DEVICE index_t span() const { return (count - 1) * pitch + length; }
  MYSCAN_DEVICE int place_span() const { return (count - 1) * place_pitch + length; }

  /// So many bits of a lane's number say where it lies along a line.
  MYSCAN_DEVICE int lane_bits() const { return 32 - __clz(detail::smaller<int>(length, warp_lanes) - 1); }

  MYSCAN_DEVICE bool are_one() const { return count == 1 || (pitch == length && place_pitch == length); }

  MYSCAN_DEVICE line_set joined() const { return are_one() ? line_set{1, count * length, 0, 0} : *this; }

  template <class It>
  MYSCAN_DEVICE bool are_vec4s(const It& first) const {
    return (length | pitch | place_pitch) % vec4_items == 0 && device::has_aligned_vec4s(first);
  }
  MYSCAN_DEVICE line_set in_vec4s() const {
    return {count, length / vec4_items, pitch / vec4_items, place_pitch / vec4_items};
  }

  /// The same lines in parts of items.
  MYSCAN_DEVICE line_set times(int parts) const { return {count, length * parts, pitch * parts, place_pitch * parts}; }
};

/// Some equal steps, at the iterator and in shared memory.
struct steps {
  int count;
  index_t position;
  int place;
};

/// Calls `store(position, place, load(position, place))` at each step. Loads go in batches, each issued whole before
/// its first store. Smaller batches take the rest, since conditions would cost more than the moves.
template <int Batch, class Load, class Store>
MYSCAN_DEVICE void move_steps(index_t position, int place, steps left, Load& load, Store& store) {
#pragma unroll 1
  for (; left.count >= Batch; left.count -= Batch, position += Batch * left.position, place += Batch * left.place) {
    decltype(load(0, 0)) held[Batch];
#pragma unroll
    for (int i = 0; i < Batch; ++i) held[i] = load(position + i * left.position, place + i * left.place);
    __syncwarp(__activemask());  // keeps the compiler from sinking loads to their stores
#pragma unroll
    for (int i = 0; i < Batch; ++i) store(position + i * left.position, place + i * left.place, held[i]);
  }
  if constexpr (Batch > 1) device::move_steps<detail::larger(Batch / 4, 1)>(position, place, left, load, store);
}

/// The same for each item of the lines. Lanes lie along a line, or along several short ones, and step down or along,
/// whichever gives longer batches. Items are `Size` apart, in the unit of the pitches.
template <int Batch, int Size = 1, class Load, class Store>
MYSCAN_DEVICE void move_lines(const line_set& all, int lane, Load load, Store store) {
  const int shift = all.lane_bits();
  const int together = warp_lanes >> shift;
  const int line = lane >> shift;
  const int item = lane - (line << shift);
  const steps down{((all.count - line + together - 1) << shift) >> 5, all.pitch * together, all.place_pitch * together};
  const steps along{(all.length - item + warp_lanes - 1) >> 5, warp_lanes * Size, warp_lanes * Size};
  const bool goes_down = all.count * warp_lanes >= all.length;
  const steps inner = goes_down ? down : along;
  const steps outer = goes_down ? along : down;
#pragma unroll 1
  for (int i = 0; i < outer.count; ++i) {
    device::move_steps<Batch>(line * all.pitch + item * Size + i * outer.position,
                              line * all.place_pitch + item * Size + i * outer.place, inner, load, store);
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
