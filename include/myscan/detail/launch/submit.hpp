// The one way onto the GPU: measure the work's scratch memory, get it, and enqueue the work.
#pragma once

#include <myscan/detail/launch/queue.hpp>
#include <myscan/detail/runtime/nvtx.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// The scratch memory that `work(queue)` takes. For a scan it depends on no device, and never shrinks as the input
/// grows.
template <class Work>
runtime::scratch_size measure(const Work& work) {
  queue measuring;
  work(measuring);
  return measuring.scratch.taken();
}

/// `provide(size, context, result, enqueue)` gets the memory, calls `enqueue(scratch)`, and waits if it wants to. It
/// runs in the stream's context. `name` is what profilers show.
template <class Provide, class Work>
runtime::status submit(const char* name, cudaStream_t stream, const Provide& provide, const Work& work) {
  const runtime::nvtx_range range(name);
  const runtime::scratch_size size = launch::measure(work);
  runtime::status result;
  const runtime::stream_context context(stream, result);
  if (!result.ok()) return result;
  provide(size, context, result, [&](runtime::scratch memory) {
    queue q(memory, size, context, result);
    work(q);
  });
  return result;
}

MYSCAN_END_HOST_LAYER
