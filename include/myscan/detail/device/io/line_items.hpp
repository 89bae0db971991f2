// How a warp moves lines between an iterator and shared memory.
#pragma once

#include <myscan/detail/device/io/line_bytes.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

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
  if constexpr (reads_vec4s<In, Staged> && !points_to<In, Staged>) {
    if (all.are_vec4s(in)) {
      return device::move_lines<vec4_batch<detail::ceil_div(Capacity, vec4_items * warp_lanes), In, Staged>>(
          all.in_vec4s(), lane, [&](index_t number, int) { return device::read_vec4<Staged, Value>(in, number); },
          [&](index_t, int place, const vec4_bits<Staged>& items) {
            staged.template vector<vec4_items>(place) = items;
          });
    }
  }
  if constexpr (!points_to<In, Staged> && !is_strided<In>) {
    if (all.count == 1) return device::load_items<Capacity, Value>(staged, in, all.length, lane);
  }
  device::move_lines<device::batch_through<In>(schedule::item_batch, detail::larger(sizeof(Staged), sizeof(Value)))>(
      all, lane, [&](index_t position, int) { return words<Staged>::of(device::read_as<Staged, Value>(in, position)); },
      [&](index_t, int place, const words<Staged>& item) {
        staged.template vector<1>(place) = device::extract<byte_vector<sizeof(Staged)>>(item);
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
    if constexpr (writes_vec4s<Out, Result>) {
      if (all.are_vec4s(out)) {
        return device::move_lines<schedule::line_batch>(
            all.in_vec4s(), lane, [&](index_t, int place) { return results.template vector<vec4_items>(place); },
            [&](index_t number, int, const vec4_bits<Result>& items) {
              device::write_vec4<Result>(out, number, items);
            });
      }
    }
    if (all.count == 1) return device::store_items<Capacity>(out, results, all.length, lane);
  }
  device::move_lines<device::batch_through<Out>(schedule::line_batch, sizeof(Result))>(
      all, lane, [&](index_t, int place) { return results.template vector<1>(place); },
      [&](index_t position, int, const byte_vector<sizeof(Result)>& bits) {
        device::write_at(out, position, device::extract<Result>(bits));
      });
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
