// How a warp moves consecutive items between global and shared memory.
#pragma once

#include <myscan/detail/device/warp/copy_plan.hpp>
#include <myscan/detail/device/warp/user_code.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether `It` points to `T`s, which can then be read as bytes.
template <class It, class T>
inline constexpr bool points_to = cstd::is_same_v<It, T*> || cstd::is_same_v<It, const T*>;

MYSCAN_DEVICE cstd::uintptr_t address_of(const void* pointer) { return reinterpret_cast<cstd::uintptr_t>(pointer); }

/// Calls `store(i, load(i))` for every i below `count` that is congruent to `lane`. `count` is at most `32 * Rows`,
/// and equal to it if `Full`. Loads go in batches, each issued whole before its first store.
template <int Rows, int Batch, bool Full, class Load, class Store>
MYSCAN_DEVICE void move_rows(int count, int lane, Load load, Store store) {
  constexpr bool guarded = !Full || Rows % Batch != 0;
#pragma unroll 1
  for (int row = 0; row < Rows && row * warp_lanes < count; row += Batch) {
    const int first = row * warp_lanes + lane;
    decltype(load(0)) held[Batch] = {};  // else the registers of guarded loads would count as live everywhere
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      if (!guarded || i * warp_lanes < count - first) held[i] = load(first + i * warp_lanes);
    }
    __syncwarp();  // keeps the compiler from sinking loads to their stores
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      if (!guarded || i * warp_lanes < count - first) store(first + i * warp_lanes, held[i]);
    }
  }
}

/// Copies `count` of at most `Capacity` items, whatever the addresses.
template <int Capacity, class T>
MYSCAN_DEVICE void copy_items(T* target, const T* source, int count, int lane) {
  constexpr int capacity_bytes = Capacity * static_cast<int>(sizeof(T));
  auto* const to = reinterpret_cast<char*>(target);
  const auto* const from = reinterpret_cast<const char*>(source);

  const int bytes = count * static_cast<int>(sizeof(T));

  if ((device::address_of(to) | device::address_of(from)) % sizeof(uint4) == 0) {
    constexpr int vector_bytes = sizeof(uint4);
    constexpr int rows = detail::ceil_div(capacity_bytes / vector_bytes, warp_lanes);
    const int tail = (bytes & -vector_bytes) + lane;
    const char tail_byte = tail < bytes ? from[tail] : '\0';
    device::move_rows<rows, schedule::batch_size(rows, vector_bytes), false>(
        bytes / vector_bytes, lane, [&](int i) { return reinterpret_cast<const uint4*>(from)[i]; },
        [&](int i, const uint4& vector) { reinterpret_cast<uint4*>(to)[i] = vector; });
    if (tail < bytes) to[tail] = tail_byte;
    return;
  }

  const copy_plan plan = device::plan_copy(device::address_of(to), device::address_of(from), bytes);
  const int tail = plan.tail_start() + lane;
  const char head_byte = lane < plan.head ? from[lane] : '\0';
  const char tail_byte = tail < bytes ? from[tail] : '\0';

  constexpr int rows = detail::ceil_div(capacity_bytes / 4, warp_lanes);
  const auto* const in = reinterpret_cast<const unsigned*>(from + plan.head - plan.shift);
  auto* const out = reinterpret_cast<unsigned*>(to + plan.head);
  if (alignof(T) >= 4 || plan.shift == 0) {
    device::move_rows<rows, schedule::batch_size(rows, 4), false>(
        plan.words, lane, [&](int i) { return in[i]; }, [&](int i, unsigned word) { out[i] = word; });
  } else if constexpr (alignof(T) < 4) {
    device::move_rows<rows, schedule::batch_size(rows, 8), false>(
        plan.words, lane, [&](int i) { return make_uint2(in[i], in[i + 1]); },
        [&](int i, const uint2& pair) { out[i] = __funnelshift_r(pair.x, pair.y, 8 * plan.shift); });
  }
  if (lane < plan.head) to[lane] = head_byte;
  if (tail < bytes) to[tail] = tail_byte;
}

/// Fills `staged` with `count` of at most `Capacity` items from `in`, whose value type is `Value`.
template <int Capacity, class Value, class Staged, class In>
MYSCAN_DEVICE void load_items(Staged* staged, In in, int count, int lane) {
  if constexpr (points_to<In, Staged>) {
    device::copy_items<Capacity, Staged>(staged, in, count, lane);
  } else {
    constexpr int rows = Capacity / warp_lanes;
    constexpr int batch = schedule::batch_size(rows, detail::larger(sizeof(Staged), sizeof(Value)));
    using unit = packet<sizeof(Staged)>;
    const auto load = [&](int i) { return words<Staged>::of(device::read_as<Staged, Value>(in, i)); };
    const auto store = [&](int i, const words<Staged>& item) {
      reinterpret_cast<unit*>(staged)[i] = device::extract<unit>(item);
    };
    if (count == Capacity) {
      device::move_rows<rows, batch, true>(Capacity, lane, load, store);
    } else {
      device::move_rows<rows, batch, false>(count, lane, load, store);
    }
  }
}

/// Writes `count` of at most `Capacity` results to `out`. A type with an assignment of its own is assigned.
template <int Capacity, class Result, class Out>
MYSCAN_DEVICE void store_items(Out out, const Result* results, int count, int lane) {
  if constexpr (points_to<Out, Result> && cstd::is_trivially_copy_assignable_v<Result>) {
    device::copy_items<Capacity, Result>(out, results, count, lane);
  } else {
    constexpr int rows = Capacity / warp_lanes;
    constexpr int batch = schedule::batch_size(rows, detail::larger<int>(sizeof(Result), 8));
    using unit = packet<sizeof(Result)>;
    device::move_rows<rows, batch, false>(
        count, lane, [&](int i) { return reinterpret_cast<const unit*>(results)[i]; },
        [&](int i, const unit& bits) { device::write_at(out, i, device::extract<Result>(bits)); });
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
