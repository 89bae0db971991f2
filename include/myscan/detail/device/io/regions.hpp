// The two shapes in which a warp moves items between an iterator and shared memory. Both have these members:
//
//   pass_if_even   calls `f(iterator, region)` with what lies behind a strided view, if its gaps allow
//   merged         the same items, as one line if they are
//   has_vec4s      whether the items are made of aligned vec4s
//   batch          how many loads of so many bytes a lane keeps in flight
//   move           calls `store(position, place, load(position, place))` for each item, where `position` counts from
//                  the iterator and `place` from the first item in shared memory
//   move_vec4s     the same for each vec4
#pragma once

#include <myscan/detail/base/stride_map.hpp>
#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/io/vec4.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Consecutive items, of which the first is aligned for vectors in shared memory.
struct item_range {
  using position = int;
  int count;

  template <class View, class F>
  MYSCAN_DEVICE bool pass_if_even(View& view, F f) const {
    const line_spacing found = view.map.spacing_of(view.offset, 1, count, 0);
    if (found.even) f(view.origin + found.first, *this);
    return found.even;
  }

  MYSCAN_DEVICE item_range merged() const { return *this; }

  template <int Capacity, class It>
  MYSCAN_DEVICE bool has_vec4s(const It& first) const {
    return Capacity % (vec4_items * warp_lanes) == 0 && count == Capacity && device::has_aligned_vec4s(first);
  }

  MYSCAN_HOST_DEVICE static constexpr int batch(copy_kind /*kind*/, int capacity, int bytes) {
    return schedule::batch_size(detail::ceil_div(capacity, int{warp_lanes}), bytes);
  }

  /// With `UnguardsFull`, a full range takes a second loop, which has no guards.
  template <int Capacity, int Batch, bool UnguardsFull, class Load, class Store>
  MYSCAN_DEVICE void move(int lane, Load load, Store store) const {
    if (UnguardsFull && count == Capacity) {
      move_some<Capacity, Batch, UnguardsFull>(Capacity, lane, load, store);
    } else {
      move_some<Capacity, Batch, false>(count, lane, load, store);
    }
  }

  template <int Capacity, int Batch, class Load, class Store>
  MYSCAN_DEVICE void move_vec4s(int lane, Load load, Store store) const {
    move_some<Capacity / vec4_items, Batch, true>(Capacity / vec4_items, lane, load, store);
  }

 private:
  template <int Capacity, int Batch, bool Full, class Load, class Store>
  MYSCAN_DEVICE static void move_some(int units, int lane, Load& load, Store& store) {
    device::move_rows<Capacity / warp_lanes, Batch, Full>(
        units, lane, [&](int i) { return load(i, i); },
        [&](int i, const decltype(load(0, 0))& unit) { store(i, i, unit); });
  }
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
    decltype(load(0, 0)) loaded[Batch];
#pragma unroll
    for (int i = 0; i < Batch; ++i) loaded[i] = load(position + i * left.position, place + i * left.place);
    __syncwarp(__activemask());  // keeps the compiler from sinking loads to their stores
#pragma unroll
    for (int i = 0; i < Batch; ++i) store(position + i * left.position, place + i * left.place, loaded[i]);
  }
  if constexpr (Batch > 1) device::move_steps<detail::larger(Batch / 4, 1)>(position, place, left, load, store);
}

/// *Lines* of consecutive items, which lie equally far apart.
struct line_set {
  using position = index_t;
  int count;
  int length;
  index_t pitch;    // from one to the next, at the iterator
  int place_pitch;  // and in shared memory

  /// From the first item to the last, at the iterator and in shared memory.
  MYSCAN_DEVICE index_t span() const { return (count - 1) * pitch + length; }
  MYSCAN_DEVICE int place_span() const { return (count - 1) * place_pitch + length; }

  /// The bits of a lane's number that say where it lies along a line.
  MYSCAN_DEVICE int lane_bits() const { return 32 - __clz(detail::smaller<int>(length, warp_lanes) - 1); }

  MYSCAN_DEVICE bool are_one() const { return count == 1 || (pitch == length && place_pitch == length); }

  /// The same lines, counted in bytes.
  MYSCAN_DEVICE line_set in_bytes(int item_bytes) const {
    return {count, length * item_bytes, pitch * item_bytes, place_pitch * item_bytes};
  }

  /// Items that are one line here are first cut into the lines of the view.
  template <class View, class F>
  MYSCAN_DEVICE bool pass_if_even(View& view, F f) const {
    line_set all = *this;
    if (const int items = count * length; are_one() && items > view.map.line_length()) {
      const auto cut = static_cast<int>(view.map.line_length());
      all = items % cut == 0 ? line_set{items / cut, cut, cut, cut} : merged();
    }
    const line_spacing found = view.map.spacing_of(view.offset, all.count, all.length, all.pitch);
    all.pitch = found.pitch;
    if (found.even) f(view.origin + found.first, all);
    return found.even;
  }

  MYSCAN_DEVICE line_set merged() const { return are_one() ? line_set{1, count * length, 0, 0} : *this; }

  template <int Capacity, class It>
  MYSCAN_DEVICE bool has_vec4s(const It& first) const {
    return (length | pitch | place_pitch) % vec4_items == 0 && device::has_aligned_vec4s(first);
  }

  MYSCAN_HOST_DEVICE static constexpr int batch(copy_kind kind, int /*capacity*/, int bytes) {
    return schedule::batch_size(kind == copy_kind::load ? schedule::item_batch : schedule::line_batch, bytes);
  }

  template <int Capacity, int Batch, bool UnguardsFull, class Load, class Store>
  MYSCAN_DEVICE void move(int lane, Load load, Store store) const {
    move_units<Batch, 1>(lane, load, store);
  }

  template <int Capacity, int Batch, class Load, class Store>
  MYSCAN_DEVICE void move_vec4s(int lane, Load load, Store store) const {
    const line_set vec4s{count, length / vec4_items, pitch / vec4_items, place_pitch / vec4_items};
    vec4s.move_units<Batch, 1>(lane, load, store);
  }

  /// As `move`, for units that are `Size` apart in the unit of the pitches. Lanes lie along a line, or along several
  /// short ones, and step down or along, whichever gives longer batches.
  template <int Batch, int Size, class Load, class Store>
  MYSCAN_DEVICE void move_units(int lane, Load load, Store store) const {
    const int shift = lane_bits();
    const int together = warp_lanes >> shift;
    const int line = lane >> shift;
    const int unit = lane - (line << shift);
    const steps down{((count - line + together - 1) << shift) >> 5, pitch * together, place_pitch * together};
    const steps along{(length - unit + warp_lanes - 1) >> 5, warp_lanes * Size, warp_lanes * Size};
    const bool goes_down = count * warp_lanes >= length;
    const steps inner = goes_down ? down : along;
    const steps outer = goes_down ? along : down;
#pragma unroll 1
    for (int i = 0; i < outer.count; ++i) {
      device::move_steps<Batch>(line * pitch + unit * Size + i * outer.position,
                                line * place_pitch + unit * Size + i * outer.place, inner, load, store);
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
