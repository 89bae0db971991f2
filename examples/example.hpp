// What the examples share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <exception>
#include <stdexcept>

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

inline bool have_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

/// Runs an example that returns whether its results are right, and gives the program's exit status.
template <class Example>
int report(Example example) {
  try {
    const bool right = example();
    std::puts(right ? "The results are right." : "The results are WRONG.");
    return right ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

template <class Example>
int report_on_gpu(Example example) {
  if (have_gpu()) return report(example);
  std::puts("SKIPPED: there is no GPU");
  return 0;
}
