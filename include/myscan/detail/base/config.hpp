// What the compiler offers, and the macros that depend on it.
#pragma once

#include <cuda/std/cstddef>
#include <cuda/std/cstdint>

#if __cplusplus < 201703L
#  error "myscan needs C++17 or later."
#elif CCCL_VERSION < 2008000
#  error \
      "myscan needs CCCL 2.8 or later. CUDA 12.9 ships it; with an older toolkit, put a newer CCCL on the include path."
#endif

#include <myscan/version.hpp>

#ifdef __CUDACC_RTC__
#  define MYSCAN_CUDA_SYSTEM 1
#else
#  include <thrust/detail/config.h>
#  define MYSCAN_CUDA_SYSTEM (THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA)
#endif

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

// Lets a host-device template handle types that work only on the host, or only on the device. Keep it off everything
// through which a kernel calls an operator: there it turns the error for a host-only operator into a kernel that does
// nothing.
#ifdef __NVCC__
#  define MYSCAN_ANY_SPACE _Pragma("nv_exec_check_disable")
#else
#  define MYSCAN_ANY_SPACE
#endif

// For a struct with members of the user's types. The implicit functions would be checked for both.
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

#define MYSCAN_PASTE_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p
#define MYSCAN_PASTE(...) MYSCAN_PASTE_16(__VA_ARGS__, , , , , , , , , , , , , , , , )

// Files built with another version of myscan or CCCL, for other architectures, or without nvcc, define the same
// templates differently. An inline namespace per kind of build keeps the linker from exchanging them.
#define MYSCAN_RELEASE_TAG MYSCAN_PASTE(v, MYSCAN_VERSION_MAJOR, _, MYSCAN_VERSION_MINOR, _, MYSCAN_VERSION_PATCH)
#ifdef THRUST_WRAPPED_NAMESPACE
#  define MYSCAN_CCCL_TAG MYSCAN_PASTE(THRUST_WRAPPED_NAMESPACE, CCCL_VERSION)
#else
#  define MYSCAN_CCCL_TAG MYSCAN_PASTE(cccl, CCCL_VERSION)
#endif
#if MYSCAN_HAS_KERNELS
#  define MYSCAN_TARGET_TAG MYSCAN_PASTE(sm, __CUDA_ARCH_LIST__)
#else
#  define MYSCAN_TARGET_TAG MYSCAN_PASTE(system, THRUST_DEVICE_SYSTEM)
#endif
#define MYSCAN_BUILD_NAMESPACE MYSCAN_PASTE(MYSCAN_RELEASE_TAG, _, MYSCAN_CCCL_TAG, _, MYSCAN_TARGET_TAG)

// CCCL's headers are system headers, so the conversions that a call asks of them draw no warnings. A build that swaps
// must get none from ours. myscan's own builds define MYSCAN_SHOW_WARNINGS.
#if defined(MYSCAN_SHOW_WARNINGS) || defined(__CUDACC_RTC__)
#  define MYSCAN_SYSTEM_HEADER
#else
#  define MYSCAN_SYSTEM_HEADER _Pragma("GCC system_header")
#endif

// Clang warns of each request to unroll that it does not follow, even in a system header.
#if defined(__clang__) && defined(__CUDA__)
#  define MYSCAN_BEGIN_HINTS _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpass-failed\"")
#  define MYSCAN_END_HINTS _Pragma("clang diagnostic pop")
#else
#  define MYSCAN_BEGIN_HINTS
#  define MYSCAN_END_HINTS
#endif

#define MYSCAN_BEGIN_NAMESPACE \
  MYSCAN_SYSTEM_HEADER         \
  MYSCAN_BEGIN_HINTS           \
  namespace myscan {           \
  inline namespace MYSCAN_BUILD_NAMESPACE {
#define MYSCAN_END_NAMESPACE \
  }                          \
  }                          \
  MYSCAN_END_HINTS

// Opens `detail::name` for host code, of which each shared library keeps its own copy. A library may have a CUDA
// runtime of its own, and that knows only the library's kernels.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a namespace
#define MYSCAN_BEGIN_HOST_LAYER(name) \
  MYSCAN_BEGIN_NAMESPACE              \
  namespace detail {                  \
  namespace __attribute__((visibility("hidden"))) name {
// NOLINTEND(bugprone-macro-parentheses)
#define MYSCAN_END_HOST_LAYER \
  }                           \
  }                           \
  MYSCAN_END_NAMESPACE

MYSCAN_BEGIN_NAMESPACE
namespace detail {

namespace cstd = ::cuda::std;
#ifndef __CUDACC_RTC__
namespace thrust = THRUST_NS_QUALIFIER;  // which the user may have wrapped in another namespace
#endif

using index_t = cstd::int64_t;

}  // namespace detail
MYSCAN_END_NAMESPACE
