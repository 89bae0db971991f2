// The two things that only the driver can do. Its functions are looked up at run time, so programs need not link it.
#pragma once

#include <cuda_runtime_api.h>

#include <myscan/detail/runtime/status.hpp>

namespace myscan::runtime_detail {

/// A function of the driver's. Its error codes have the same numbers as the runtime's.
template <class... Args>
class driver_function {
 public:
  explicit driver_function(const char* name) {
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &address_, 12000, cudaEnableDefault, nullptr);
#else
    cudaGetDriverEntryPoint(name, &address_, cudaEnableDefault, nullptr);
#endif
  }

  cudaError_t operator()(Args... args) const {
    if (address_ == nullptr) return cudaErrorInsufficientDriver;
    return static_cast<cudaError_t>(reinterpret_cast<int (*)(Args...)>(address_)(args...));
  }

 private:
  void* address_ = nullptr;
};

/// Unique for the life of the process, so it changes when the device is reset.
inline unsigned long long current_context_id(status& result) {
  static const driver_function<void*, unsigned long long*> get_id("cuCtxGetId");
  unsigned long long id = 0;
  if (get_id(nullptr, &id) == cudaSuccess) return id;

  // The runtime has yet to bind a context to this thread.
  const char* const step = "identify the CUDA context";
  int device = 0;
  if (result.check(step, cudaGetDevice(&device)) && result.check(step, cudaSetDevice(device))) {
    result.check(step, get_id(nullptr, &id));
  }
  return id;
}

/// As `cudaFuncSetAttribute`, which would clear an error that the caller left pending.
inline cudaError_t set_shared_bytes(cudaFunction_t kernel, int bytes) {
  static const driver_function<cudaFunction_t, int, int> set_attribute("cuFuncSetAttribute");
  return set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

}  // namespace myscan::runtime_detail
