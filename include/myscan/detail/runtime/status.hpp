// How a failure travels: the launch layer returns it, and the Thrust-style front ends throw it.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/detail/bad_alloc.h>
#include <thrust/system_error.h>

#include <string>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

/// The first failure in a series of runtime calls.
struct status {
  cudaError_t code = cudaSuccess;
  const char* step = "";

  [[nodiscard]] bool ok() const { return code == cudaSuccess; }

  /// Records `result`, and returns whether all is still well.
  bool check(const char* what, cudaError_t result) {
    if (ok() && result != cudaSuccess) {
      code = result;
      step = what;
      // The runtime's last error is now this one, which would fail the caller's next check as well.
      static_cast<void>(cudaGetLastError());
    }
    return ok();
  }

  /// The driver's errors have the same numbers as the runtime's.
  bool check(const char* what, CUresult result) { return check(what, static_cast<cudaError_t>(result)); }

  void throw_on_error() const {
    if (ok()) return;
    const std::string message = std::string("myscan failed to ") + step;
    if (code == cudaErrorMemoryAllocation) throw thrust::system::detail::bad_alloc(message + ": out of memory");
    throw thrust::system_error(code, thrust::cuda_category(), message);
  }
};

MYSCAN_END_HOST_LAYER
