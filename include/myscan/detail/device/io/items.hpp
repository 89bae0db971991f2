// How a warp moves a region of items between an iterator and shared memory. It takes the first of these ways that the
// iterator and the region allow:
//
//   1. through the iterator behind a strided view, where the view's gaps lie evenly
//   2. as bytes, for an array, or for a reversed array of narrow items
//   3. in stripes, for an input that is a function of positions
//   4. as vec4s, for narrow items
//   5. item by item
#pragma once

#include <myscan/detail/device/io/line_bytes.hpp>
#include <myscan/detail/device/io/prefetch.hpp>
#include <myscan/detail/device/io/stripes.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether `It` points to `T`s, which can then be read as bytes.
template <class It, class T>
inline constexpr bool points_to = cstd::is_same_v<It, T*> || cstd::is_same_v<It, const T*>;

/// Items of less than a word move faster as bytes, even if they must then be turned round.
template <class It, class T>
inline constexpr bool reverses_narrow = false;
template <class It, class T>
inline constexpr bool reverses_narrow<reversed_view<It>, T> = points_to<It, T> && sizeof(T) <= 2;

/// Finding an item of a strided view takes registers of its own.
template <class It>
inline constexpr int lookup_bytes = is_strided<It> ? schedule::strided_place_bytes : 0;

/// A branch in the user's code keeps each load from starting before the last has returned, so loads should hit the L2
/// cache. Without a branch they are all in flight at once and asking twice costs a little, so the first are left out.
template <int Capacity, class Staged, class In>
MYSCAN_DEVICE void prefetch_for_user_code(const In& in, int count, int lane) {
  constexpr int widest = detail::larger<int>(sizeof(Staged), schedule::prefetched_part_bytes / Capacity);
  const int skipped = count / schedule::unprefetched_share;
  device::prefetch(in, skipped, count - skipped, lane, detail::smaller(widest, schedule::largest_prefetched_type));
}

template <int Capacity, class Value, class Staged, int Padding, class In, class Region>
MYSCAN_DEVICE void load_each(shared_items<Staged, Padding> staged, In& in, const Region& region, int lane) {
  using position = typename Region::position;
  constexpr int bytes = detail::larger(sizeof(Staged), sizeof(Value)) + lookup_bytes<In>;
  region.template move<Capacity, Region::batch(copy_kind::load, Capacity, bytes), !is_strided<In>>(
      lane, [&](position from, int) { return words<Staged>::of(device::read_as<Staged, Value>(in, from)); },
      [&](position, int place, const words<Staged>& item) { staged.set(place, item); });
}

template <int Capacity, class Value, bool Full, class Staged, int Padding, class In>
MYSCAN_DEVICE void load_stripes(shared_items<Staged, Padding> staged, In& in, int count, int lane) {
  using striping = stripes<Capacity / warp_lanes, detail::larger(sizeof(Staged), sizeof(Value))>;
  constexpr int batch = Full ? striping::batch_rows : 1;
#pragma unroll 1
  for (int row = 0; striping::place(row, 0, 0) < count; row += batch) {
    words<Staged> items[batch * striping::width];
    striping::template load<Full, Value>(items, in, row, count, lane);
    __syncwarp();  // see `move_rows`
#pragma unroll
    for (int i = 0; i < batch * striping::width; ++i) {
      if (Full || striping::place(row, i, lane) < count) staged.set(striping::place(row, i, lane), items[i]);
    }
  }
}

/// Starts to fill `staged` with a `region` of at most `Capacity` items from `in`, whose value type is `Value`.
template <int Capacity, class Value, class Staged, int Padding, class In, class Region>
MYSCAN_DEVICE void load_items(shared_items<Staged, Padding> staged, In in, Region region, int lane) {
  using position = typename Region::position;
  constexpr bool is_range = cstd::is_same_v<Region, item_range>;
  if constexpr (is_strided<In>) {
    const auto load = [&](decltype(in.origin) first, Region even) {
      device::load_items<Capacity, Value>(staged, first, even, lane);
    };
    if (!region.pass_if_even(in, load)) device::load_each<Capacity, Value>(staged, in, region.merged(), lane);
  } else if constexpr (points_to<In, Staged> && is_range) {
    device::load_bytes<Capacity, Staged>(staged, 0, in, region.count, lane);
  } else if constexpr (points_to<In, Staged>) {
    region = region.merged();
    if (device::copy_as_bytes<copy_kind::load, Capacity>(staged.bytes, in, region, lane)) return;
    device::load_each<Capacity, Value>(staged, in, region, lane);
  } else if constexpr (reverses_narrow<In, Staged> && is_range) {
    device::load_bytes<Capacity, Staged>(staged, Capacity - region.count, in.origin - (region.count - 1), region.count,
                                         lane);
    device::complete_loads();
    device::reverse_items<Capacity>(staged, lane);
  } else if constexpr (is_range && is_computed<In> && Capacity <= warp_lanes * warp_lanes) {
    if (region.count == Capacity) return device::load_stripes<Capacity, Value, true>(staged, in, Capacity, lane);
    device::load_stripes<Capacity, Value, false>(staged, in, region.count, lane);
  } else {
    region = region.merged();
    if constexpr (calls_user_code<In> && is_range)
      device::prefetch_for_user_code<Capacity, Staged>(in, region.count, lane);
    if constexpr (reads_vec4s<In, Staged>) {
      constexpr int batch = vec4_batch<detail::ceil_div(Capacity, vec4_items * warp_lanes), In, Staged>;
      if (region.template has_vec4s<Capacity>(in)) {
        return region.template move_vec4s<Capacity, batch>(
            lane, [&](position from, int) { return device::read_vec4<Staged, Value>(in, from); },
            [&](position, int place, const vec4_bits<Staged>& items) {
              staged.template vector<vec4_items>(place) = items;
            });
      }
    }
    if constexpr (!is_range) {
      if (region.count == 1) return device::load_items<Capacity, Value>(staged, in, item_range{region.length}, lane);
    }
    device::load_each<Capacity, Value>(staged, in, region, lane);
  }
}

/// The object behind a reference or one of Thrust's.
template <class T, class Reference>
MYSCAN_DEVICE T* place_of(Reference&& reference) {
  if constexpr (cstd::is_same_v<Reference, T&>) {
    return __builtin_addressof(reference);
  } else {
    return (&reference).get();
  }
}

template <int Capacity, class Result, int Padding, class Out, class Region>
MYSCAN_DEVICE void store_each(Out& out, shared_items<Result, Padding> results, const Region& region, int lane) {
  using position = typename Region::position;
  using bits = byte_vector<sizeof(Result)>;
  using stored = referent_t<subscript_t<Out>>;
  if constexpr (cstd::is_pointer_v<Out> || !is_plain_reference<subscript_t<Out>> ||
                !cstd::is_same_v<stored, value_t<Out>>) {
    constexpr int bytes = detail::larger(sizeof(Result), sizeof(void*)) + lookup_bytes<Out>;
    region.template move<Capacity, Region::batch(copy_kind::store, Capacity, bytes), false>(
        lane, [&](position, int place) { return results.template vector<1>(place); },
        [&](position to, int, const bits& result) { device::write_at(out, to, device::extract<Result>(result)); });
  } else {
    // Finding an address may take a load, which could not move above the store before it.
    struct addressed {
      bits result;
      stored* address;
    };
    region.template move<Capacity, Region::batch(copy_kind::store, Capacity, sizeof(Result) + sizeof(void*)), false>(
        lane,
        [&](position to, int place) {
          return addressed{results.template vector<1>(place), device::place_of<stored>(out[to])};
        },
        [&](position, int, addressed item) {
          device::write_at(item.address, 0, device::extract<Result>(item.result));
        });
  }
}

/// Writes a `region` of at most `Capacity` results, and may spoil them. A type with an assignment of its own is
/// assigned.
template <int Capacity, class Result, int Padding, class Out, class Region>
MYSCAN_DEVICE void store_items(Out out, shared_items<Result, Padding> results, Region region, int lane) {
  using position = typename Region::position;
  constexpr bool is_range = cstd::is_same_v<Region, item_range>;
  constexpr bool as_bytes = cstd::is_trivially_copy_assignable_v<Result>;
  if constexpr (is_strided<Out>) {
    const auto store = [&](decltype(out.origin) first, Region even) {
      device::store_items<Capacity>(first, results, even, lane);
    };
    if (!region.pass_if_even(out, store)) device::store_each<Capacity>(out, results, region.merged(), lane);
  } else if constexpr (as_bytes && points_to<Out, Result> && is_range) {
    device::store_bytes<Capacity>(out, results, 0, region.count, lane);
  } else if constexpr (as_bytes && points_to<Out, Result>) {
    region = region.merged();
    if (device::copy_as_bytes<copy_kind::store, Capacity>(results.bytes, out, region, lane)) return;
    device::store_each<Capacity>(out, results, region, lane);
  } else if constexpr (as_bytes && reverses_narrow<Out, Result> && is_range) {
    device::reverse_items<Capacity>(results, lane);
    device::store_bytes<Capacity>(out.origin - (region.count - 1), results, Capacity - region.count, region.count,
                                  lane);
  } else {
    region = region.merged();
    if constexpr (writes_vec4s<Out, Result>) {
      constexpr int batch = Region::batch(copy_kind::store, Capacity / vec4_items, sizeof(vec4_bits<Result>));
      if (region.template has_vec4s<Capacity>(out)) {
        return region.template move_vec4s<Capacity, batch>(
            lane, [&](position, int place) { return results.template vector<vec4_items>(place); },
            [&](position to, int, const vec4_bits<Result>& items) { device::write_vec4<Result>(out, to, items); });
      }
    }
    if constexpr (!is_range) {
      if (region.count == 1) return device::store_items<Capacity>(out, results, item_range{region.length}, lane);
    }
    device::store_each<Capacity>(out, results, region, lane);
  }
}

/// Writes `count` results from `offset` on, and leaves them as they are.
template <int Capacity, class Result, int Padding, class Out>
MYSCAN_DEVICE void store_packed(Out out, shared_items<Result, Padding> results, int offset, int count, int lane) {
  constexpr int few = schedule::few_rows * warp_lanes;
  if constexpr (!cstd::is_trivially_copy_assignable_v<Result> || !points_to<Out, Result>) {
    device::store_each<Capacity>(out, results.from(offset), item_range{count}, lane);
  } else if (sizeof(Result) == alignof(Result) && count <= few) {
    device::store_each<few>(out, results.from(offset), item_range{count}, lane);  // quicker than aligning them
  } else if constexpr (sizeof(Result) % max_vector_bytes == 0) {
    device::store_bytes<Capacity>(out, results.from(offset), 0, count, lane);
  } else {
    device::store_bytes<Capacity>(out, results, offset, count, lane);
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
