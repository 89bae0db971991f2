#include <cuda_bf16.h>

#include <myscan/myscan.hpp>

#include "scans.hpp"

template <class T>
void recurrence(const scan_call& call, const T* a, const void* b, const float* states, void* out) {
  const auto solve = [&](auto option) {
    myscan::linear_recurrence(myscan::par_nosync.on(call.stream), a, a + call.size, static_cast<const T*>(b),
                              static_cast<T*>(out), myscan::along(call.length, call.stride), option);
  };
  call.reverse ? solve(myscan::reverse) : solve(myscan::init_each(states));
}

void enqueue_recurrence(const scan_call& call, const void* a, const void* b, const float* states, void* out) {
  if (call.is_bfloat16) return recurrence(call, static_cast<const __nv_bfloat16*>(a), b, states, out);
  recurrence(call, static_cast<const float*>(a), b, states, out);
}
