// What the CUDA files offer to the extension. It names no type of PyTorch's, so they compile without its headers.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

/// A scan along the middle axis of contiguous tensors, seen as [outer][length][stride].
struct scan_call {
  std::int64_t size;
  std::int64_t length;
  std::int64_t stride;
  bool is_bfloat16;  // or else float
  bool reverse;
  cudaStream_t stream;
};

void enqueue_cumsum(const scan_call& call, const void* in, void* out);

/// A forward call starts from `states`, a float for each column, and a reverse one from zero.
void enqueue_recurrence(const scan_call& call, const void* a, const void* b, const float* states, void* out);
