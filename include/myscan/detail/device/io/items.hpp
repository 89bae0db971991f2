// How a warp moves consecutive items between an iterator and shared memory.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/io/vec4.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether `It` points to `T`s, which can then be read as bytes.
template <class It, class T>
inline constexpr bool points_to = cstd::is_same_v<It, T*> || cstd::is_same_v<It, const T*>;

/// The object behind a reference or one of Thrust's.
template <class T, class Reference>
MYSCAN_DEVICE T* place_of(Reference&& reference) {
  if constexpr (cstd::is_same_v<Reference, T&>) {
    return __builtin_addressof(reference);
  } else {
    return (&reference).get();
  }
}

/// Reverses `Capacity` items of one or two bytes in place.
template <int Capacity, class T>
MYSCAN_DEVICE void reverse_items(shared_items<T, 0> items, int lane) {
  constexpr int vectors = Capacity * sizeof(T) / max_vector_bytes;
  const auto reversed = [](const uint4& v) {
    const auto turn = [](unsigned word) { return __byte_perm(word, 0, sizeof(T) == 1 ? 0x0123 : 0x1032); };
    return make_uint4(turn(v.w), turn(v.z), turn(v.y), turn(v.x));
  };
  __syncwarp();
#pragma unroll
  for (int row = 0; row * warp_lanes < vectors / 2; ++row) {
    const int i = row * warp_lanes + lane;
    if (i >= vectors / 2) break;
    const uint4 low = items.uint4_at(i);
    items.uint4_at(i) = reversed(items.uint4_at(vectors - 1 - i));
    items.uint4_at(vectors - 1 - i) = reversed(low);
  }
  __syncwarp();
}

/// Items of less than a word move far faster as bytes, even if they must then be turned round.
template <class It, class T>
inline constexpr bool reverses_narrow = false;
template <class It, class T>
inline constexpr bool reverses_narrow<reversed_view<It>, T> = points_to<It, T> && sizeof(T) <= 2;

/// As `schedule::batch_size`. Finding an item of a strided view takes registers, and code, of its own.
template <class It>
MYSCAN_HOST_DEVICE constexpr int batch_through(int count, int bytes) {
  return schedule::batch_size(count, bytes + (is_strided<It> ? schedule::strided_place_bytes : 0));
}

/// Starts to fill `staged` with `count` of at most `Capacity` items from `in`, whose value type is `Value`.
template <int Capacity, class Value, class Staged, int Padding, class In>
MYSCAN_DEVICE void load_items(shared_items<Staged, Padding> staged, In in, int count, int lane) {
  if constexpr (is_strided<In>) {
    const line_spacing line = in.map.spacing_of(in.offset, 1, count, 0);
    if (line.even) return device::load_items<Capacity, Value>(staged, in.origin + line.first, count, lane);
  }
  if constexpr (points_to<In, Staged>) {
    device::load_bytes<Capacity, Staged>(staged, 0, in, count, lane);
  } else if constexpr (reverses_narrow<In, Staged>) {
    device::load_bytes<Capacity, Staged>(staged, Capacity - count, in.origin - (count - 1), count, lane);
    device::complete_loads();
    device::reverse_items<Capacity>(staged, lane);
  } else {
    // A branch in the user's code keeps each load from starting before the last has returned, so they should hit L2.
    // Without a branch they are all in flight at once, and asking twice costs a little, so the first are left out.
    if constexpr (iterator_access<In>::calls) {
      constexpr int widest = detail::larger<int>(sizeof(Staged), schedule::prefetched_part_bytes / Capacity);
      const int skipped = count / schedule::unprefetched_share;
      device::prefetch(in, skipped, count - skipped, lane, detail::smaller(widest, schedule::largest_prefetched_type));
    }
    if constexpr (constexpr int vec4s = vec4_rows<Capacity>; vec4s > 0 && reads_vec4s<In, Staged>) {
      if (count == Capacity && device::has_aligned_vec4s(in)) {
        return device::move_rows<vec4s, vec4_batch<vec4s, In, Staged>, true>(
            vec4s * warp_lanes, lane, [&](int i) { return device::read_vec4<Staged, Value>(in, i); },
            [&](int i, const vec4_bits<Staged>& items) { staged.template vector<vec4_items>(i) = items; });
      }
    }
    constexpr int rows = Capacity / warp_lanes;
    constexpr int batch = device::batch_through<In>(rows, detail::larger(sizeof(Staged), sizeof(Value)));
    const auto load = [&](int i) { return words<Staged>::of(device::read_as<Staged, Value>(in, i)); };
    const auto store = [&](int i, const words<Staged>& item) {
      staged.template vector<1>(i) = device::extract<byte_vector<sizeof(Staged)>>(item);
    };
    if (count == Capacity && !is_strided<In>) {
      device::move_rows<rows, batch, true>(Capacity, lane, load, store);
    } else {
      device::move_rows<rows, batch, false>(count, lane, load, store);
    }
  }
}

/// Assigns `count` of at most `Capacity` results to `out`, one by one.
template <int Capacity, class Result, int Padding, class Out>
MYSCAN_DEVICE void store_each(Out& out, shared_items<Result, Padding> results, int count, int lane) {
  constexpr int rows = Capacity / warp_lanes;
  using unit = byte_vector<sizeof(Result)>;
  using stored = referent_t<subscript_t<Out>>;
  if constexpr (!is_plain_reference<subscript_t<Out>> || !cstd::is_same_v<stored, value_t<Out>>) {
    device::move_rows<rows, device::batch_through<Out>(rows, detail::larger<int>(sizeof(Result), 8)), false>(
        count, lane, [&](int i) { return results.template vector<1>(i); },
        [&](int i, const unit& bits) { device::write_at(out, i, device::extract<Result>(bits)); });
  } else {
    // Finding a place may take a load, which could not move above the store before it.
    struct move {
      unit bits;
      stored* place;
    };
    device::move_rows<rows, device::batch_through<Out>(rows, sizeof(Result) + 8), false>(
        count, lane, [&](int i) { return move{results.template vector<1>(i), device::place_of<stored>(out[i])}; },
        [&](int /*i*/, move m) { device::write_at(m.place, 0, device::extract<Result>(m.bits)); });
  }
}

/// Writes those from `offset` on, as bytes where it can. A type with an assignment of its own is assigned.
template <int Capacity, class Result, int Padding, class Out>
MYSCAN_DEVICE void store_some(Out out, shared_items<Result, Padding> results, int offset, int count, int lane) {
  constexpr int few = schedule::few_rows * warp_lanes;
  const shared_items<Result, Padding> some = results.from(offset);
  if constexpr (!cstd::is_trivially_copy_assignable_v<Result> || !points_to<Out, Result>) {
    device::store_each<Capacity>(out, some, count, lane);
  } else if (sizeof(Result) == alignof(Result) && count <= few) {
    device::store_each<few>(out, some, count, lane);  // in fewer steps than it takes to align them
  } else if constexpr (sizeof(Result) % max_vector_bytes == 0) {
    device::store_bytes<Capacity>(out, some, 0, count, lane);
  } else {
    device::store_bytes<Capacity>(out, results, offset, count, lane);
  }
}

/// The same from the first on, with fast ways for more kinds of output. It may spoil the results.
template <int Capacity, class Result, int Padding, class Out>
MYSCAN_DEVICE void store_items(Out out, shared_items<Result, Padding> results, int count, int lane) {
  constexpr bool as_bytes = cstd::is_trivially_copy_assignable_v<Result>;
  if constexpr (is_strided<Out>) {
    const line_spacing line = out.map.spacing_of(out.offset, 1, count, 0);
    if (line.even) return device::store_items<Capacity>(out.origin + line.first, results, count, lane);
  }
  if constexpr (as_bytes && points_to<Out, Result>) {
    device::store_bytes<Capacity>(out, results, 0, count, lane);
  } else if constexpr (as_bytes && reverses_narrow<Out, Result>) {
    device::reverse_items<Capacity>(results, lane);
    device::store_bytes<Capacity>(out.origin - (count - 1), results, Capacity - count, count, lane);
  } else {
    if constexpr (constexpr int vec4s = vec4_rows<Capacity>; vec4s > 0 && writes_vec4s<Out, Result>) {
      if (count == Capacity && device::has_aligned_vec4s(out)) {
        return device::move_rows<vec4s, schedule::batch_size(vec4s, sizeof(vec4_bits<Result>)), true>(
            vec4s * warp_lanes, lane, [&](int i) { return results.template vector<vec4_items>(i); },
            [&](int i, const vec4_bits<Result>& items) { device::write_vec4<Result>(out, i, items); });
      }
    }
    device::store_each<Capacity>(out, results, count, lane);
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
