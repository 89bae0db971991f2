// Keeps a stream, and some SMs, busy for as long as a test wants.
#pragma once

#include <thread>

#include "gpu.cuh"

namespace test {

/// Occupies SMs, and the stream it is on, until it is released. It gives up after some seconds, so that a scan which
/// waits for it fails its test rather than hang.
struct hold_signals {
  int started;
  int released;
  int gave_up;
};

static __global__ void hold_kernel(hold_signals* signals) {
  if (threadIdx.x == 0) atomicAdd_system(&signals->started, 1);
  for (const long long start = clock64();
       threadIdx.x == 0 && static_cast<volatile hold_signals*>(signals)->released == 0;) {
    for (const long long pause = clock64(); clock64() - pause < 1'000'000;) {
    }
    if (clock64() - start > 20'000'000'000) {
      signals->gave_up = 1;
      break;
    }
  }
  __syncthreads();
}

class occupier {
 public:
  /// By default each block takes a whole SM.
  occupier(cudaStream_t on, int blocks, int threads = 1,
           int shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    check(cudaMallocHost(&signals_, sizeof *signals_));
    *signals_ = {};
    check(cudaFuncSetAttribute(hold_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    hold_kernel<<<blocks, threads, shared_bytes, on>>>(signals_);
    while (static_cast<volatile hold_signals*>(signals_)->started < blocks) std::this_thread::yield();
  }
  ~occupier() {
    static_cast<void>(release());
    cudaFreeHost(signals_);
  }
  occupier(const occupier&) = delete;
  occupier& operator=(const occupier&) = delete;

  /// Returns whether the kernel was still holding.
  [[nodiscard]] bool release() {
    static_cast<volatile hold_signals*>(signals_)->released = 1;
    cudaDeviceSynchronize();
    return signals_->gave_up == 0;
  }

 private:
  hold_signals* signals_ = nullptr;
};

}  // namespace test
