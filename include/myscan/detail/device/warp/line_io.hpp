// How a warp moves *lines* of consecutive items, which lie apart, between an iterator and shared memory.
#pragma once

#include <myscan/detail/device/warp/warp_io.hpp>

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

  MYSCAN_DEVICE bool are_one() const { return count == 1 || (pitch == length && place_pitch == length); }

  MYSCAN_DEVICE line_set joined() const { return are_one() ? line_set{1, count * length, 0, 0} : *this; }

  template <class It>
  MYSCAN_DEVICE bool are_quads(const It& first) const {
    return (length | pitch | place_pitch) % quad_items == 0 && device::has_aligned_quads(first);
  }
  MYSCAN_DEVICE line_set in_quads() const { return in_units<char[quad_items], char>(); }

  /// Whether lines of `T`s from `first` on are made of aligned `Unit`s.
  template <class Unit, class T>
  MYSCAN_DEVICE bool are_made_of(const T* first) const {
    const auto bits = device::address_of(first) | length * sizeof(T) | pitch * sizeof(T) | place_pitch * sizeof(T);
    return alignof(T) >= sizeof(Unit) || bits % sizeof(Unit) == 0;
  }

  template <class Unit, class T>
  MYSCAN_DEVICE line_set in_units() const {
    const auto units = [](index_t items) { return static_cast<index_t>(items * sizeof(T) / sizeof(Unit)); };
    return {count, static_cast<int>(units(length)), units(pitch), static_cast<int>(units(place_pitch))};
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
/// whichever gives longer batches.
template <int Batch, class Load, class Store>
MYSCAN_DEVICE void move_lines(const line_set& all, int lane, Load load, Store store) {
  const int shift = 32 - __clz(detail::smaller<int>(all.length, warp_lanes) - 1);
  const int together = warp_lanes >> shift;
  const int line = lane >> shift;
  const int item = lane - (line << shift);
  const steps down{((all.count - line + together - 1) << shift) >> 5, all.pitch * together, all.place_pitch * together};
  const steps along{(all.length - item + warp_lanes - 1) >> 5, warp_lanes, warp_lanes};
  const bool goes_down = all.count * warp_lanes >= all.length;
  const steps inner = goes_down ? down : along;
  const steps outer = goes_down ? along : down;
#pragma unroll 1
  for (int i = 0; i < outer.count; ++i) {
    device::move_steps<Batch>(line * all.pitch + item + i * outer.position,
                              line * all.place_pitch + item + i * outer.place, inner, load, store);
  }
}

/// Copies lines of `Unit`s between `items` and a `place` in shared memory.
template <copy_kind Kind, class Unit, class T>
MYSCAN_DEVICE void copy_units(char* place, T* items, const line_set& all, int lane) {
  auto* const places = reinterpret_cast<Unit*>(place);
  if constexpr (Kind == copy_kind::load) {
    const auto copy = [&](index_t from, int to) {
      device::copy_async<sizeof(Unit)>(places + to, reinterpret_cast<const Unit*>(items) + from);
      return none{};
    };
    device::move_lines<schedule::line_batch>(all.in_units<Unit, T>(), lane, copy, [](index_t, int, none) {});
  } else {
    device::move_lines<schedule::line_batch>(
        all.in_units<Unit, T>(), lane, [&](index_t, int from) { return places[from]; },
        [&](index_t to, int, const Unit& bits) { reinterpret_cast<Unit*>(items)[to] = bits; });
  }
}

/// The same as vectors, or else as words or the items' own pairs of words. Returns whether the lines are made of those.
template <copy_kind Kind, class T>
MYSCAN_DEVICE bool copy_lines(char* place, T* items, const line_set& all, int lane) {
  using word = cstd::conditional_t<alignof(T) % sizeof(uint2) == 0, uint2, unsigned>;
  if (all.are_made_of<uint4>(items)) {
    device::copy_units<Kind, uint4>(place, items, all, lane);
  } else if (all.are_made_of<word>(items)) {
    device::copy_units<Kind, word>(place, items, all, lane);
  } else {
    return false;
  }
  return true;
}

/// Copies `count` of at most `Capacity` items between `items` and a `place` that need not be aligned for vectors. If
/// both lie alike within theirs, all but a head moves as vectors.
template <copy_kind Kind, int Capacity, class T>
MYSCAN_DEVICE void copy_line(char* place, T* items, int count, int lane) {
  using unit = packet<detail::smaller<int>(alignof(T), vector_bytes)>;
  constexpr int item_units = sizeof(T) / sizeof(unit);
  auto* const units = reinterpret_cast<cstd::conditional_t<Kind == copy_kind::load, const unit, unit>*>(items);
  const auto skew = static_cast<int>(__cvta_generic_to_shared(place) % vector_bytes);
  const bool has_head = skew > 0 && skew == static_cast<int>(device::address_of(items) % vector_bytes);
  const int head = has_head ? detail::smaller<int>((vector_bytes - skew) / sizeof(unit), count * item_units) : 0;
  const shared_items<unit, 0> rest{place - skew + (has_head ? vector_bytes : 0)};
  const int offset = has_head ? 0 : skew / static_cast<int>(sizeof(unit));
  unit* const own = reinterpret_cast<unit*>(place) + lane;
  if constexpr (Kind == copy_kind::load) {
    const unit first = lane < head ? units[lane] : unit{};
    device::load_bytes<Capacity * item_units>(rest, offset, units + head, count * item_units - head, lane);
    if (lane < head) *own = first;
  } else {
    if (lane < head) units[lane] = *own;
    device::store_bytes<Capacity * item_units>(units + head, rest, offset, count * item_units - head, lane);
  }
}

/// Copies lines as bytes, if they are long or made of words, and returns whether it did.
template <copy_kind Kind, int Capacity, class T>
MYSCAN_DEVICE bool copy_as_bytes(char* place, T* items, const line_set& all, int lane) {
  const bool are_long = all.length * sizeof(T) >= schedule::long_line_bytes && !all.are_made_of<uint4>(items);
  if (all.count > 1 && !are_long) {
    return (Kind == copy_kind::store || has_async_copies) && device::copy_lines<Kind>(place, items, all, lane);
  }
  // Each load may wait for the one before it.
#pragma unroll 1
  for (int i = 1; Kind == copy_kind::load && i < all.count; ++i) {
    device::prefetch(items, i * all.pitch, all.length, lane);
  }
#pragma unroll 1
  for (int i = 0; i < all.count; ++i) {
    device::copy_line<Kind, Capacity>(place + i * all.place_pitch * sizeof(T), items + i * all.pitch, all.length, lane);
  }
  return true;
}

/// Calls `f(first, lines)` with the iterator behind a strided view, if the lines lie evenly there. Returns whether so.
template <class View, class F>
MYSCAN_DEVICE bool pass_even_lines(View& view, line_set all, F f) {
  const index_t whole = view.map.line_length();
  if (const int items = all.count * all.length; all.are_one() && items > whole) {
    const auto length = static_cast<int>(whole);
    all = items % length == 0 ? line_set{items / length, length, length, length} : all.joined();
  }
  const line_spacing found = view.map.spacing_of(view.offset, all.count, all.length, all.pitch);
  all.pitch = found.pitch;
  if (found.even) f(view.origin + found.first, all);
  return found.even;
}

/// As `load_items`.
template <int Capacity, class Value, class Staged, class In>
MYSCAN_DEVICE void load_lines(shared_items<Staged, 0> staged, In in, line_set all, int lane) {
  if constexpr (is_strided<In>) {
    const auto load = [&](decltype(in.origin) first, const line_set& even) {
      device::load_lines<Capacity, Value>(staged, first, even, lane);
    };
    if (device::pass_even_lines(in, all, load)) return;
  }
  all = all.joined();
  if constexpr (points_to<In, Staged>) {
    if (device::copy_as_bytes<copy_kind::load, Capacity>(staged.bytes, in, all, lane)) return;
  }
  // One batch of items is too few bytes to wait for memory.
  if (all.count == 1) {
    device::prefetch(in, 0, all.length, lane);
  } else {
#pragma unroll 1
    for (int i = lane; i < all.count; i += warp_lanes) device::prefetch<1>(in, i * all.pitch, all.length, 0);
  }
  if constexpr (reads_quads<In, Staged> && !points_to<In, Staged>) {
    if (all.are_quads(in)) {
      return device::move_lines<quad_batch<detail::ceil_div(Capacity, quad_items * warp_lanes), In, Staged>>(
          all.in_quads(), lane, [&](index_t number, int) { return device::read_quad<Staged, Value>(in, number); },
          [&](index_t, int place, const quad_bits<Staged>& items) {
            staged.template piece<quad_items>(place) = items;
          });
    }
  }
  if constexpr (!points_to<In, Staged> && !is_strided<In>) {
    if (all.count == 1) return device::load_items<Capacity, Value>(staged, in, all.length, lane);
  }
  device::move_lines<device::batch_through<In>(4 * schedule::line_batch,
                                               detail::larger(sizeof(Staged), sizeof(Value)))>(
      all, lane, [&](index_t position, int) { return words<Staged>::of(device::read_as<Staged, Value>(in, position)); },
      [&](index_t, int place, const words<Staged>& item) {
        staged.template piece<1>(place) = device::extract<packet<sizeof(Staged)>>(item);
      });
}

/// As `store_items`.
template <int Capacity, class Result, class Out>
MYSCAN_DEVICE void store_lines(Out out, shared_items<Result, 0> results, line_set all, int lane) {
  constexpr bool as_bytes = cstd::is_trivially_copy_assignable_v<Result> && points_to<Out, Result>;
  if constexpr (is_strided<Out>) {
    const auto store = [&](decltype(out.origin) first, const line_set& even) {
      device::store_lines<Capacity>(first, results, even, lane);
    };
    if (device::pass_even_lines(out, all, store)) return;
  }
  all = all.joined();
  if constexpr (as_bytes) {
    if (device::copy_as_bytes<copy_kind::store, Capacity>(results.bytes, out, all, lane)) return;
  } else if constexpr (!is_strided<Out>) {
    if constexpr (writes_quads<Out, Result>) {
      if (all.are_quads(out)) {
        return device::move_lines<schedule::line_batch>(
            all.in_quads(), lane, [&](index_t, int place) { return results.template piece<quad_items>(place); },
            [&](index_t number, int, const quad_bits<Result>& items) {
              device::write_quad<Result>(out, number, items);
            });
      }
    }
    if (all.count == 1) return device::store_items<Capacity>(out, results, all.length, lane);
  }
  device::move_lines<device::batch_through<Out>(schedule::line_batch, sizeof(Result))>(
      all, lane, [&](index_t, int place) { return results.template piece<1>(place); },
      [&](index_t position, int, const packet<sizeof(Result)>& bits) {
        device::write_at(out, position, device::extract<Result>(bits));
      });
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
