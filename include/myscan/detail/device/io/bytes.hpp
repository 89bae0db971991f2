// How a warp copies the bytes of consecutive items between global and shared memory.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/io/copy_plan.hpp>
#include <myscan/detail/device/primitives/bits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

MYSCAN_DEVICE cstd::uintptr_t address_of(const void* pointer) { return reinterpret_cast<cstd::uintptr_t>(pointer); }

/// Items in shared memory, each followed by `Padding` bytes. The first is aligned for vectors.
template <class T, int Padding>
struct shared_items {
  static constexpr int stride = sizeof(T) + Padding;
  char* bytes;

  /// The i-th vector of so many `Items`. A vector of padded items holds only one.
  template <int Items>
  MYSCAN_DEVICE byte_vector<Items * sizeof(T)>& vector(int i) const {
    return *reinterpret_cast<byte_vector<Items * sizeof(T)>*>(bytes + i * Items * stride);
  }
  MYSCAN_DEVICE T get(int i) const { return device::extract<T>(byte_vector<sizeof(T)>(vector<1>(i))); }

  MYSCAN_DEVICE void set(int i, const words<T>& item) const {
    vector<1>(i) = device::extract<byte_vector<sizeof(T)>>(item);
  }

  /// Those from item `i` on, which need not be aligned for vectors.
  MYSCAN_DEVICE shared_items from(int i) const { return {bytes + i * stride}; }

  /// Writes the first item, and moves past it.
  MYSCAN_DEVICE void push(const byte_vector<sizeof(T)>& bits) {
    vector<1>(0) = bits;
    bytes += stride;
  }

  /// The i-th 16 bytes of the items, not counting their padding.
  MYSCAN_DEVICE uint4& uint4_at(int i) const {
    if constexpr (Padding > 0) i += static_cast<unsigned>(i) / (sizeof(T) / sizeof(uint4)) * (Padding / sizeof(uint4));
    return reinterpret_cast<uint4*>(bytes)[i];
  }
};

/// Keeps the loads before it in flight together. A `__syncwarp` would not: ptxas drops it where the warp is known to be
/// converged, and then issues the loads one by one to save registers.
MYSCAN_DEVICE void issue_loads() { __nanosleep(0); }

/// Calls `store(i, load(i))` for every i below `count` that is congruent to `lane`. `count` is at most `32 * Rows`,
/// and equal to it if `Full`. Loads go in batches, each issued whole before its first store.
template <int Rows, int Batch, bool Full, class Load, class Store>
MYSCAN_DEVICE void move_rows(int count, int lane, Load load, Store store) {
  constexpr bool guarded = !Full || Rows % Batch != 0;
#pragma unroll 1
  for (int row = 0; row < Rows && row * warp_lanes < count; row += Batch) {
    const int first = row * warp_lanes + lane;
    decltype(load(0)) loaded[Batch] = {};  // else the registers of guarded loads would count as live everywhere
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      if (!guarded || i * warp_lanes < count - first) loaded[i] = load(first + i * warp_lanes);
    }
    __syncwarp();  // keeps the compiler from sinking loads to their stores
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      if (!guarded || i * warp_lanes < count - first) store(first + i * warp_lanes, loaded[i]);
    }
  }
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copies = true;
#else
inline constexpr bool has_async_copies = false;
#endif

/// Starts to copy 4, 8 or 16 aligned bytes to shared memory. That takes no registers, so many can be in flight.
template <int Bytes>
MYSCAN_DEVICE void copy_async(void* place, const void* from) {
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(place));
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes) : "memory");
  }
}

/// Starts to copy `count` of at most `32 * Rows` units of 4 or 16 bytes to `place(i)` in shared memory.
template <int Rows, class Unit, class Place>
MYSCAN_DEVICE void load_units(Place place, const Unit* from, int count, int lane) {
  if constexpr (has_async_copies) {
    constexpr int batch = schedule::batch_size(Rows, sizeof(uint4));
#pragma unroll 1
    for (int first = 0; first < Rows && (first == 0 || first * warp_lanes < count); first += batch) {
#pragma unroll
      for (int row = first; row < first + batch; ++row) {
        const int i = row * warp_lanes + lane;
        Unit* const to = &place(i);
        if (i < count) device::copy_async<sizeof(Unit)>(to, from + i);
      }
    }
  } else {
    device::move_rows<Rows, schedule::batch_size(Rows, sizeof(Unit)), false>(
        count, lane, [&](int i) { return from[i]; }, [&](int i, const Unit& unit) { place(i) = unit; });
  }
}

enum class copy_kind { load, store };

/// Copies `bytes` of at most `Capacity`, whatever the addresses, which are multiples of `Alignment`.
template <copy_kind Kind, int Capacity, int Alignment>
MYSCAN_DEVICE void copy_words(char* to, const char* from, int bytes, int lane) {
  const copy_plan plan = device::plan_copy(device::address_of(to), device::address_of(from), bytes);
  const int tail = plan.tail_start() + lane;
  const char head_byte = lane < plan.head ? from[lane] : '\0';
  const char tail_byte = tail < bytes ? from[tail] : '\0';

  constexpr int rows = detail::ceil_div(Capacity / 4, warp_lanes);
  const auto* const in = reinterpret_cast<const unsigned*>(from + plan.head - plan.shift);
  auto* const out = reinterpret_cast<unsigned*>(to + plan.head);
  if (Alignment < 4 && plan.shift != 0) {
    device::move_rows<
        rows, schedule::batch_size(rows, Kind == copy_kind::load ? sizeof(uint2) : schedule::stored_word_bytes), false>(
        plan.words, lane, [&](int i) { return make_uint2(in[i], in[i + 1]); },
        [&](int i, const uint2& pair) { out[i] = __funnelshift_r(pair.x, pair.y, 8 * plan.shift); });
  } else if (Kind == copy_kind::load && rows > 2 && plan.words == rows * warp_lanes) {
    // Faster than asynchronous copies of words, but with guards it would take too many registers.
    device::move_rows<rows, schedule::batch_size(rows, sizeof(unsigned)), true>(
        rows * warp_lanes, lane, [&](int i) { return in[i]; }, [&](int i, unsigned word) { out[i] = word; });
  } else if constexpr (Kind == copy_kind::load) {
    device::load_units<rows>([&](int i) -> unsigned& { return out[i]; }, in, plan.words, lane);
  } else {
    device::move_rows<rows, schedule::batch_size(rows, schedule::stored_word_bytes), false>(
        plan.words, lane, [&](int i) { return in[i]; }, [&](int i, unsigned word) { out[i] = word; });
  }
  if (lane < plan.head) to[lane] = head_byte;
  if (tail < bytes) to[tail] = tail_byte;
}

/// After this, the whole warp sees what it has started to load.
MYSCAN_DEVICE void complete_loads() {
  if constexpr (has_async_copies) asm volatile("cp.async.wait_all;" ::: "memory");
  __syncwarp();
}

/// Starts to copy `count` of at most `Capacity` items to `to`, from its item `offset` on.
template <int Capacity, class T, int Padding>
MYSCAN_DEVICE void load_bytes(shared_items<T, Padding> to, int offset, const T* source, int count, int lane) {
  constexpr int capacity = Capacity * static_cast<int>(sizeof(T));
  const auto* const from = reinterpret_cast<const char*>(source);
  const int bytes = count * static_cast<int>(sizeof(T));
  if (offset == 0 && device::address_of(from) % max_vector_bytes == 0) {
    device::load_units<detail::ceil_div(capacity / max_vector_bytes, warp_lanes)>(
        [&](int i) -> uint4& { return to.uint4_at(i); }, reinterpret_cast<const uint4*>(from), bytes / max_vector_bytes,
        lane);
    const int tail = (bytes & -max_vector_bytes) + lane;
    if (tail < bytes) to.bytes[tail] = from[tail];
  } else if constexpr (Padding == 0) {
    device::copy_words<copy_kind::load, capacity, alignof(T)>(to.bytes + offset * sizeof(T), from, bytes, lane);
  } else {
    for (int i = 0; i < count; ++i) {
      device::copy_words<copy_kind::load, sizeof(T), alignof(T)>(to.bytes + i * to.stride, from + i * sizeof(T),
                                                                 sizeof(T), lane);
    }
  }
}

/// Copies `count` of at most `Capacity` items of `from`, starting at its item `offset`, to global memory.
template <int Capacity, class T, int Padding>
MYSCAN_DEVICE void store_bytes(T* target, shared_items<T, Padding> from, int offset, int count, int lane) {
  constexpr int capacity = Capacity * static_cast<int>(sizeof(T));
  auto* const to = reinterpret_cast<char*>(target);
  const int bytes = count * static_cast<int>(sizeof(T));
  if (offset == 0 && device::address_of(to) % max_vector_bytes == 0) {
    constexpr int rows = detail::ceil_div(capacity / max_vector_bytes, warp_lanes);
    device::move_rows<rows, detail::smaller(rows, int{schedule::store_batch}), false>(
        bytes / max_vector_bytes, lane, [&](int i) { return from.uint4_at(i); },
        [&](int i, const uint4& vector) { reinterpret_cast<uint4*>(to)[i] = vector; });
    const int tail = (bytes & -max_vector_bytes) + lane;
    if (tail < bytes) to[tail] = from.bytes[tail];
  } else if constexpr (Padding == 0) {
    device::copy_words<copy_kind::store, capacity, alignof(T)>(to, from.bytes + offset * sizeof(T), bytes, lane);
  } else {
    for (int i = 0; i < count; ++i) {
      device::copy_words<copy_kind::store, sizeof(T), alignof(T)>(to + i * sizeof(T), from.bytes + i * from.stride,
                                                                  sizeof(T), lane);
    }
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

}  // namespace detail::device
MYSCAN_END_NAMESPACE
