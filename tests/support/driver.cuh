// The CUDA driver, which the tests do not link because not every machine has one.
#pragma once

#include <cuda.h>

#include "gpu.cuh"

namespace test {

template <class... Args>
void driver_call(const char* name, Args... args) {
  void* address = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &address, 12050, cudaEnableDefault, nullptr));
  check(static_cast<cudaError_t>(reinterpret_cast<CUresult (*)(Args...)>(address)(args...)));
}

}  // namespace test
