// How a warp copies the bytes of lines between global and shared memory.
#pragma once

#include <myscan/detail/device/io/regions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// What global memory holds for a copy of this kind.
template <copy_kind Kind, class T>
using global_t = cstd::conditional_t<Kind == copy_kind::load, const T, T>;

/// Copies `all.length` `Unit`s of each line between `memory` and a `place` in shared memory. Pitches are in bytes. The
/// unit that would lie at byte i of the place lies `shift(i)` bytes later, in both memories.
template <copy_kind Kind, class Unit, class Shift>
MYSCAN_DEVICE void copy_units(char* place, global_t<Kind, char>* memory, const line_set& all, int lane, Shift shift) {
  const auto here = [&](int i) { return reinterpret_cast<Unit*>(place + i + shift(i)); };
  const auto there = [&](index_t position, int i) {
    return reinterpret_cast<global_t<Kind, Unit>*>(memory + position + shift(i));
  };
  constexpr int batch = schedule::line_batch;
  if constexpr (Kind == copy_kind::store) {
    all.move_units<batch, sizeof(Unit)>(
        lane, [&](index_t, int i) { return *here(i); },
        [&](index_t to, int i, const Unit& bits) { *there(to, i) = bits; });
  } else if constexpr (sizeof(Unit) < 4 || !has_async_copies) {
    all.move_units<batch, sizeof(Unit)>(
        lane, [&](index_t from, int i) { return *there(from, i); },
        [&](index_t, int i, const Unit& bits) { *here(i) = bits; });
  } else {
    const auto start = [&](index_t from, int i) {
      device::copy_async<sizeof(Unit)>(here(i), there(from, i));
      return none{};
    };
    all.move_units<batch, sizeof(Unit)>(lane, start, [](index_t, int, none) {});
  }
}

/// Copies lines as vectors or words, and returns whether their addresses allow that. A long line needs only the same
/// offset from a 16-byte boundary in both memories. Its ends then move in *atoms*, which are as wide as its items are
/// aligned.
template <copy_kind Kind, class T>
MYSCAN_DEVICE bool copy_lines(char* place, T* items, line_set all, int lane) {
  constexpr int atom = detail::smaller<int>(alignof(T), max_vector_bytes);
  constexpr int word = detail::larger(atom, 4);
  all = all.in_bytes(sizeof(T));
  auto* const memory = reinterpret_cast<global_t<Kind, char>*>(items);
  const auto here = static_cast<unsigned>(__cvta_generic_to_shared(place));
  const auto there = static_cast<unsigned>(device::address_of(items));
  const auto pitch = static_cast<unsigned>(all.pitch);
  const unsigned starts = here | there | pitch | all.place_pitch;
  const auto in_units = [&](int count) { return line_set{all.count, count, all.pitch, all.place_pitch}; };
  const auto unshifted = [](int) { return 0; };

  if (atom == max_vector_bytes || (starts | all.length) % max_vector_bytes == 0) {
    device::copy_units<Kind, uint4>(place, memory, in_units(all.length / max_vector_bytes), lane, unshifted);
  } else if constexpr (atom < max_vector_bytes) {
    if (all.length >= schedule::ragged_line_vectors * max_vector_bytes &&
        ((here - there) | (pitch - all.place_pitch)) % max_vector_bytes == 0) {
      const auto head = [&](int i) { return static_cast<int>((0 - here - i) % max_vector_bytes); };
      const int inner =
          (all.length - (starts % max_vector_bytes == 0 ? 0 : max_vector_bytes - atom)) & -max_vector_bytes;
      device::copy_units<Kind, uint4>(place, memory, in_units(inner / max_vector_bytes), lane, head);
      const line_set ends = in_units((all.length - inner) / atom);
      const int own = (lane & ((1 << ends.lane_bits()) - 1)) * atom;
      device::copy_units<Kind, byte_vector<atom>>(place, memory, ends, lane,
                                                  [&](int i) { return own < head(i - own) ? 0 : inner; });
    } else if (atom == word || (starts | all.length) % word == 0) {
      device::copy_units<Kind, byte_vector<word>>(place, memory, in_units(all.length / word), lane, unshifted);
    } else {
      return false;
    }
  }
  return true;
}

/// Copies `count` of at most `Capacity` items between `items` and a `place` that need not be aligned for vectors. If
/// both have the same offset from a 16-byte boundary, all but the first few bytes move as vectors.
template <copy_kind Kind, int Capacity, class T>
MYSCAN_DEVICE void copy_line(char* place, T* items, int count, int lane) {
  using unit = byte_vector<detail::smaller<int>(alignof(T), max_vector_bytes)>;
  constexpr int item_units = sizeof(T) / sizeof(unit);
  auto* const units = reinterpret_cast<global_t<Kind, unit>*>(items);
  const auto skew = static_cast<int>(__cvta_generic_to_shared(place) % max_vector_bytes);
  const bool has_head = skew > 0 && skew == static_cast<int>(device::address_of(items) % max_vector_bytes);
  const int head = has_head ? detail::smaller<int>((max_vector_bytes - skew) / sizeof(unit), count * item_units) : 0;
  const shared_items<unit, 0> rest{place - skew + (has_head ? max_vector_bytes : 0)};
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

/// Copies lines of up to `Capacity` items in all as bytes, and returns whether they lie so that it can.
template <copy_kind Kind, int Capacity, class T>
MYSCAN_DEVICE bool copy_as_bytes(char* place, T* items, const line_set& all, int lane) {
  if (all.count > 1) return device::copy_lines<Kind>(place, items, all, lane);
  device::copy_line<Kind, Capacity>(place, items, all.length, lane);
  return true;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
