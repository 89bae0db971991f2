// Turns a failure into one of Thrust's exceptions.
#pragma once

#include <thrust/system/cuda/error.h>
#include <thrust/system/detail/bad_alloc.h>
#include <thrust/system_error.h>

#include <string>

#include <myscan/detail/runtime/status.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

inline void throw_on_error(const status& result) {
  if (result.ok()) return;
  const std::string message = std::string("myscan failed to ") + result.step;
  if (result.code == cudaErrorMemoryAllocation) throw thrust::system::detail::bad_alloc(message + ": out of memory");
  throw thrust::system_error(result.code, thrust::cuda_category(), message);
}

MYSCAN_END_HOST_LAYER
