// Random data that is a pure function of the index, and the kernel that writes and checks it.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>

#include <type_traits>

#include "registry.hpp"

namespace bench {
namespace {  // NOLINT(google-build-namespaces): a file's instances belong to its version of CCCL

__host__ __device__ inline std::uint64_t noise(index_t i) {
  std::uint64_t x = (static_cast<std::uint64_t>(i) + 1) * 0x9E3779B97F4A7C15ULL;
  x = (x ^ x >> 31) * 0xD6E8FEB86659FD93ULL;
  return x ^ x >> 29;
}

/// The map x -> scale * x + shift.
template <class T>
struct affine {
  T scale;
  T shift;
  __host__ __device__ bool operator==(const affine& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

struct compose {
  template <class T>
  __host__ __device__ affine<T> operator()(const affine<T>& a, const affine<T>& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

/// A framework's own 16-bit float, made as PyTorch's is.
struct own_bfloat16 {
  __nv_bfloat16 value;

  own_bfloat16() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  __host__ __device__ own_bfloat16(float x) : value(x) {}
  __host__ __device__ operator float() const { return value; }
  // NOLINTEND(google-explicit-constructor)
  __host__ __device__ friend own_bfloat16 operator+(own_bfloat16 a, own_bfloat16 b) {
    return static_cast<float>(a) + static_cast<float>(b);
  }
};

/// A step between two random numbers below 8, which a float of 8 bits holds, as it does every sum of such steps.
__device__ inline float small_step(index_t i) {
  return static_cast<float>(noise(i + 1) >> 61) - static_cast<float>(noise(i) >> 61);
}

template <class T, class = void>
inline constexpr bool makes_own_items = false;
template <class T>
inline constexpr bool makes_own_items<T, std::void_t<decltype(&T::random)>> = true;

/// Floats are steps between random whole numbers, so that every order of addition gives the same, exact result.
template <class T>
__device__ T random_item(index_t i) {
  if constexpr (makes_own_items<T>) {
    return T::random(i);
  } else if constexpr (std::is_same_v<T, __uint128_t>) {
    return T{noise(i)} << 64 | noise(~i);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(noise(i));
  } else if constexpr (std::is_same_v<T, thrust::complex<float>> || std::is_same_v<T, thrust::complex<double>>) {
    return {random_item<typename T::value_type>(i), random_item<typename T::value_type>(i + 12345)};
  } else if constexpr (std::is_aggregate_v<T>) {
    return {random_item<decltype(T::scale)>(i) | 1, random_item<decltype(T::shift)>(~i)};
  } else if constexpr (sizeof(T) == 2) {
    return T(small_step(i));
  } else {
    constexpr int bits = sizeof(T) == 4 ? 23 : 52;
    return static_cast<T>(static_cast<double>(noise(i + 1) >> (64 - bits)) -
                          static_cast<double>(noise(i) >> (64 - bits)));
  }
}

/// The first item of segment s, for segments of random lengths with the given mean.
__host__ __device__ inline index_t segment_start(index_t s, index_t mean) {
  return s == 0 ? 0 : s * mean + static_cast<index_t>(noise(s) % mean);
}

__device__ inline index_t segment_at(index_t i, index_t mean) {
  return i / mean - (i < segment_start(i / mean, mean) ? 1 : 0);
}

__device__ inline bool starts_segment(index_t i, index_t mean) { return i == segment_start(i / mean, mean); }

template <class F>
__global__ void for_each_kernel(index_t count, F f) {
  for (index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += index_t{gridDim.x} * blockDim.x)
    f(i);
}

template <class F>
void for_each_index(const arena& a, index_t count, F f) {
  for_each_kernel<<<static_cast<unsigned>(std::min<index_t>(count / 256 + 1, 8192)), 256, 0, a.stream>>>(count, f);
  check(cudaGetLastError());
}

template <class T>
__host__ __device__ T* as(char* memory) {
  return reinterpret_cast<T*>(memory);
}

}  // namespace
}  // namespace bench
