// What the compiler offers, and the macros that depend on it.
#pragma once

#include <thrust/version.h>

#if __cplusplus < 201703L
#  error "myscan needs C++17 or later."
#elif THRUST_VERSION < 200800
#  error \
      "myscan needs CCCL 2.8 or later. CUDA 12.9 ships it; with an older toolkit, put a newer CCCL on the include path."
#endif

#include <thrust/detail/config.h>

#include <cstddef>
#include <cstdint>

#include <myscan/version.hpp>

#define MYSCAN_CUDA_SYSTEM (THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA)

#if defined(__CUDACC__) && MYSCAN_CUDA_SYSTEM
#  define MYSCAN_HAS_KERNELS 1
#else
#  define MYSCAN_HAS_KERNELS 0
#endif

#ifdef __CUDACC__
#  define MYSCAN_HOST_DEVICE __host__ __device__
#  define MYSCAN_DEVICE __device__ __forceinline__
#else
#  define MYSCAN_HOST_DEVICE
#endif

#define MYSCAN_NOINLINE __attribute__((noinline))

// Lets a host-device template handle types that work on one side only. Keep it off everything through which a kernel
// calls an operator: there it turns the error for a host-only operator into a kernel that does nothing.
#ifdef __NVCC__
#  define MYSCAN_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#  define MYSCAN_ANY_SPACE
#endif

// For a struct with members of the user's types. The implicit functions would be checked against both sides.
#define MYSCAN_COPIED_IN_ANY_SPACE(name) \
  MYSCAN_ANY_SPACE                       \
  name(const name&) = default;           \
  MYSCAN_ANY_SPACE                       \
  ~name() = default

// Declares a constant that both host and device code can name.
#ifdef __CUDA_ARCH__
#  define MYSCAN_CONSTANT [[maybe_unused]] static constexpr __device__
#else
#  define MYSCAN_CONSTANT inline constexpr
#endif

// Files built for other architectures, or without nvcc, define the same templates differently. An inline namespace
// per kind of build keeps the linker from exchanging them.
#define MYSCAN_PASTE_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p
#define MYSCAN_PASTE(...) MYSCAN_PASTE_16(__VA_ARGS__, , , , , , , , , , , , , , , , )
#if MYSCAN_HAS_KERNELS && defined(__CUDA_ARCH_LIST__)
#  define MYSCAN_BUILD_NAMESPACE MYSCAN_PASTE(sm_, __CUDA_ARCH_LIST__)
#else
#  define MYSCAN_BUILD_NAMESPACE MYSCAN_PASTE(system_, THRUST_DEVICE_SYSTEM)
#endif

#define MYSCAN_BEGIN_NAMESPACE \
  namespace myscan {           \
  inline namespace MYSCAN_BUILD_NAMESPACE {
#define MYSCAN_END_NAMESPACE \
  }                          \
  }

MYSCAN_BEGIN_NAMESPACE
namespace detail {

using index_t = std::int64_t;

template <class T>
MYSCAN_HOST_DEVICE constexpr T ceil_div(T a, T b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T round_up(T a, T multiple) {
  return ceil_div(a, multiple) * multiple;
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// How many of the `capacity` items from `first` on lie below `size`.
MYSCAN_HOST_DEVICE constexpr int items_within(index_t size, index_t first, int capacity) {
  return static_cast<int>(larger<index_t>(0, smaller<index_t>(size - first, capacity)));
}

}  // namespace detail
MYSCAN_END_NAMESPACE
