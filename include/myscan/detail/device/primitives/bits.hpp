// Moves values as bits, which asks nothing of their constructors.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>
#include <myscan/detail/base/numbers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

inline constexpr unsigned all_lanes = ~0U;

/// Whether kernels may copy a `T` as bits. That is looser than trivially copyable, which `__half2` is not.
template <class T>
inline constexpr bool moves_as_bits = cstd::is_trivially_destructible_v<T>;

/// Whether copying and assigning a `T` run no code of its own.
template <class T>
inline constexpr bool is_plain_data = cstd::is_trivially_copyable_v<T> && cstd::is_trivially_copy_assignable_v<T>;

/// The compiler sends these through local memory when they are copied as bytes, so they are taken in halves.
template <class T>
inline constexpr bool is_wide_integer = cstd::is_integral_v<T> && sizeof(T) == 16;

/// Reads a `T` from the bytes of `source`, starting at byte `offset`.
template <class T, class Source>
MYSCAN_DEVICE T extract(const Source& source, int offset = 0) {
  if constexpr (is_wide_integer<T>) {
    return static_cast<T>(device::extract<cstd::uint64_t>(source, offset + 8)) << 64 |
           device::extract<cstd::uint64_t>(source, offset);
  } else {
    union uninitialized {
      T value;
      MYSCAN_DEVICE uninitialized() {}  // a defaulted one would be deleted
      MYSCAN_DEVICE ~uninitialized() {}
    } result;
    ::memcpy(&reinterpret_cast<char&>(result), &reinterpret_cast<const char&>(source) + offset, sizeof(T));
    return result.value;
  }
}

template <class T, class Target>
MYSCAN_DEVICE void insert(Target& target, const T& value, int offset = 0) {
  if constexpr (is_wide_integer<T>) {
    device::insert(target, static_cast<cstd::uint64_t>(value), offset);
    device::insert(target, static_cast<cstd::uint64_t>(value >> 64), offset + 8);
  } else {
    ::memcpy(&reinterpret_cast<char&>(target) + offset, &reinterpret_cast<const char&>(value), sizeof(T));
  }
}

/// The bits of a `T`, padded to whole words.
template <class T>
struct words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  unsigned word[count];

  MYSCAN_DEVICE static words of(const T& value) {
    words result{};
    if constexpr (cstd::is_integral_v<T> && sizeof(T) < 4) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): the padding may hold anything, and clearing it is not free
      result.word[0] = static_cast<unsigned>(value);
    } else {
      device::insert(result, value);
    }
    return result;
  }

  MYSCAN_DEVICE T get() const {
    if constexpr (cstd::is_integral_v<T> && sizeof(T) < 4) {
      return static_cast<T>(word[0]);
    } else {
      return device::extract<T>(*this);
    }
  }
};

/// How kernels keep a `T`. They assign to raw memory and copy variables that hold no item, which a type with copy
/// operations of its own would notice. So that type stays bits, and is an object only when user code is to see it.
template <class T>
using held = cstd::conditional_t<is_plain_data<T>, T, words<T>>;

template <class T>
MYSCAN_DEVICE held<T> hold(const T& value) {
  if constexpr (is_plain_data<T>) {
    return value;
  } else {
    return words<T>::of(value);
  }
}

template <class T>
MYSCAN_DEVICE const T& object_in(const T& kept) {
  return kept;  // NOLINT(bugprone-return-const-ref-from-parameter): a large total would need another copy
}
template <class T>
MYSCAN_DEVICE T object_in(const words<T>& kept) {
  return kept.get();
}

/// The value of a `held` variable that has no item yet. No user code will see it.
template <class Held>
MYSCAN_DEVICE Held placeholder() {
  return words<Held>{}.get();
}

/// The low halves of two words, taken straight from the 16-bit registers in which the compiler keeps bytes.
MYSCAN_DEVICE unsigned pair_up(unsigned low, unsigned high) {
  unsigned both = 0;
  asm("mov.b32 %0, {%1, %2};"
      : "=r"(both)
      : "h"(static_cast<unsigned short>(low)), "h"(static_cast<unsigned short>(high)));
  return both;
}

/// `Bytes` bytes, aligned so that they move with the widest accesses that divide them.
template <int Bytes>
struct alignas(detail::smaller(Bytes & -Bytes, 16)) byte_vector {
  using unit = cstd::conditional_t<Bytes % 4 == 0, unsigned, cstd::conditional_t<Bytes % 2 == 0, unsigned short, char>>;
  unit units[Bytes / sizeof(unit)];

  // Shifts and masks are too slow for bytes to keep up with memory. So byte permutations pack them, and dot products,
  // which run on another unit, pick them out.
  template <class T>
  static constexpr bool is_byte = is_number<T> && is_plain_data<T> && sizeof(T) == 1 && sizeof(unit) == 4;

  template <class T>
  MYSCAN_DEVICE T get(int i) const {
    if constexpr (is_byte<T>) {
      const unsigned byte = __dp4a(units[i / 4], 1U << 8 * (i % 4), 0U);
      __builtin_assume(byte < 256);
      return words<T>{{byte}}.get();
    } else {
      return device::extract<T>(*this, i * sizeof(T));
    }
  }

  template <class T, int Count>
  MYSCAN_DEVICE static byte_vector of(const words<T> (&items)[Count]) {
    byte_vector result;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if constexpr (!is_plain_data<T>) {
        device::insert(result, device::extract<byte_vector<sizeof(T)>>(items[i]),
                       i * sizeof(T));  // it may hold no item
      } else if constexpr (!is_byte<T>) {
        device::insert(result, items[i].get(), i * sizeof(T));
      } else if (i % 4 == 0) {
        result.units[i / 4] = __byte_perm(device::pair_up(items[i].word[0], items[i + 1].word[0]),
                                          device::pair_up(items[i + 2].word[0], items[i + 3].word[0]), 0x6420);
      }
    }
    return result;
  }
};

/// The calling warp's number, in a form that the compiler knows to be the same in all lanes.
MYSCAN_DEVICE int warp_index() { return __shfl_sync(all_lanes, static_cast<int>(threadIdx.x / 32), 0); }

/// A barrier for the block's first `warps`. `__barrier_sync_count` hangs under -G, where it is a call that a divergent
/// warp can pass in halves, and after `__syncthreads` ptxas reorders the code until it spills.
MYSCAN_DEVICE void sync_warps(int warps) { asm volatile("barrier.sync 0, %0;" ::"r"(warps * 32) : "memory"); }

/// The calling lane's number, hidden from the optimiser. That would otherwise compute everything that follows from it
/// ahead of a loop, and run out of registers.
MYSCAN_DEVICE int fresh_lane_index() {
  unsigned thread = threadIdx.x;
  asm volatile("" : "+r"(thread));
  return static_cast<int>(thread % 32);
}

template <class Held>
MYSCAN_DEVICE Held shuffle(const Held& value, int lane) {
  auto bits = words<Held>::of(value);
#pragma unroll
  for (unsigned& word : bits.word) word = __shfl_sync(all_lanes, word, lane);
  return bits.get();
}

template <class Held>
MYSCAN_DEVICE Held shuffle_up(const Held& value, int distance) {
  auto bits = words<Held>::of(value);
#pragma unroll
  for (unsigned& word : bits.word) word = __shfl_up_sync(all_lanes, word, distance);
  return bits.get();
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
