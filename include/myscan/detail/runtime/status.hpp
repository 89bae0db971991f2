// How a failure travels. The front ends of CUB's form return it, and so compile without exceptions.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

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
};

MYSCAN_END_HOST_LAYER
