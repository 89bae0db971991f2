#include <cuda_bf16.h>

#include <myscan/myscan.hpp>

#include "scans.hpp"

template <class T>
void cumsum(const scan_call& call, const T* in, void* out) {
  const auto scan = [&](auto... options) {
    myscan::scan(myscan::par_nosync.on(call.stream), in, in + call.size, static_cast<T*>(out),
                 myscan::along(call.length, call.stride), options...);
  };
  call.reverse ? scan(myscan::reverse) : scan();
}

void enqueue_cumsum(const scan_call& call, const void* in, void* out) {
  if (call.is_bfloat16) return cumsum(call, static_cast<const __nv_bfloat16*>(in), out);
  cumsum(call, static_cast<const float*>(in), out);
}
