// Kernels keep all their shared memory in the dynamic part, which leaves the static part to the user's operator.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class T>
MYSCAN_DEVICE T& dynamic_shared_memory() {
  extern __shared__ __align__(128) char myscan_shared_bytes[];
  return *reinterpret_cast<T*>(myscan_shared_bytes);
}

/// `__syncthreads`, on a barrier whose number keeps an SM to about so many `Blocks`. A kernel waits for SMs that are
/// set up with shared memory for as many of its blocks as could fit, and an SM that is running a block cannot be set up
/// anew. From sm_90 an SM has 64 barriers, and a block takes all up to the highest that it uses.
template <int Blocks>
MYSCAN_DEVICE void synchronize_one_of() {
  asm volatile("bar.sync %0;" ::"n"(64 / detail::clamped(Blocks, 4, 64) - 1) : "memory");
}

/// The same for blocks with this `Memory`, so that an SM needs no more shared memory for them than for CUB's.
template <class Memory>
MYSCAN_DEVICE void synchronize_modestly() {
  constexpr int fitting = schedule::direct_bytes_per_sm / (sizeof(Memory) + 1024);  // CUDA adds that to each block
  device::synchronize_one_of<64 / detail::ceil_div(64, fitting)>();
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
