// Chooses the backend of a problem: the host or the GPU. The rule:
//
//   A scan runs on the GPU unless an iterator proves that its data is ordinary host memory. A host container's iterator
//   proves it by its type. A pointer proves it by its address, except during a capture, and on a GPU that can read such
//   memory.
#pragma once

#include <myscan/detail/backend/host.hpp>
#include <myscan/detail/backend/memory_space.hpp>
#include <myscan/detail/backend/policy.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/backend/gpu.hpp>
#endif

MYSCAN_BEGIN_HOST_LAYER(backend)

#if MYSCAN_CUDA_SYSTEM

inline void throw_on_error(CUresult code, const char* step) {
#  if MYSCAN_HAS_KERNELS
  runtime::throw_on_error({static_cast<cudaError_t>(code), step});
#  else
  // Thrust's exception would make the program link the CUDA runtime.
  if (code != CUDA_SUCCESS) throw std::runtime_error(std::string("myscan failed to ") + step);
#  endif
}

/// The host, once the stream's earlier work is done, which may still be writing or reading the data. Nothing suggests
/// such work if the data is all in host containers that are not pinned, and the policy names no stream.
template <class Problem, class Policy>
host_backend host_after_stream(Policy& policy, const spaces_by_address& found) {
  if (found.device) {
    throw std::invalid_argument(
        MYSCAN_HAS_KERNELS
            ? "myscan cannot scan between a host container and device memory. Copy the data to one side first"
            : "myscan was given device memory in a file that nvcc did not compile");
  }
  const bool only_containers = spaces_by_type<Problem>::host && !found.pageable && !found.shared;
  if (found.cu == nullptr || (only_containers && !backend::names_stream(policy))) return {};
  cudaStream_t stream = backend::stream_of(policy);
  if (!runtime::is_capturing(found.cu, stream)) {
    backend::throw_on_error(runtime::wait_for(*found.cu, stream), "wait for the stream before a scan on the host");
  } else if (found.shared) {
    backend::throw_on_error(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                            "capture a scan on the host. Pass raw pointers to pinned memory, and the GPU scans it");
  }
  return {};
}

#endif

#if MYSCAN_HAS_KERNELS

inline bool gpu_reads_pageable() {
  int device = 0;
  int reads = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, device);
  return reads != 0;
}

/// A call of this stops the build. It is no `static_assert`, since device code may pass its own plain lambdas, and the
/// types do not show who calls.
[[gnu::error(
    "A lambda on device data needs __host__ __device__ after its captures, and nvcc --extended-lambda. For host data, "
    "pass the container's own iterators.")]] void
refuse_plain_lambda();

/// For ordinary host memory in a problem that the host does not run.
inline void require_gpu_reads_pageable(const spaces_by_address& found) {
  if (backend::gpu_reads_pageable()) return;
  throw std::invalid_argument(
      found.device ? "myscan was given both device memory and ordinary host memory. Copy the data to one side, or "
                     "allocate the host part with cudaMallocHost"
                   : "myscan was given raw pointers to host memory, and a function that may not run on the host. Pass "
                     "the container's own iterators, or use thrust::host");
}

#endif

/// Returns `f(backend)`. `f` is generic, so that a backend which the types rule out is not compiled.
template <class Policy, class Problem, class F>
auto with_backend_for([[maybe_unused]] const char* name, [[maybe_unused]] Policy& policy,
                      [[maybe_unused]] const Problem& p, F f) {
#if MYSCAN_HAS_KERNELS
  const spaces_by_address found(p);
  if constexpr (spaces_by_type<Problem>::host) {
    return f(backend::host_after_stream<Problem>(policy, found));
  } else if constexpr (spaces_by_type<Problem>::plain_lambda) {
    backend::refuse_plain_lambda();
    return f(host_backend{});
  } else {
    if (found.pageable && !runtime::is_capturing(found.cu, backend::stream_of(policy))) {
      if constexpr (spaces_by_type<Problem>::either_backend) {
        const bool suits_gpu =
            found.cu != nullptr && !spaces_by_type<Problem>::host_items && backend::gpu_reads_pageable();
        if (!found.device && !suits_gpu) return f(backend::host_after_stream<Problem>(policy, found));
      }
      backend::require_gpu_reads_pageable(found);
    }
    return f(gpu_backend<Policy>(name, policy));
  }
#elif MYSCAN_CUDA_SYSTEM
  return f(backend::host_after_stream<Problem>(policy, spaces_by_address(p)));
#else
  return f(host_backend{});
#endif
}

MYSCAN_END_HOST_LAYER
