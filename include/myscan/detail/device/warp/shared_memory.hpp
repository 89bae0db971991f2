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

/// The number of a barrier that keeps an SM to about so many `blocks`, in code for an architecture such as 900. A
/// kernel waits for SMs that are set up with shared memory for as many of its blocks as could fit, and an SM that is
/// running a block cannot be set up anew. A block takes all barriers up to the highest that it uses.
///
/// Only these three are known to have 64 barriers an SM. Earlier SMs do not count them, and code for those may be
/// compiled again for an SM with 24, such as sm_120's, which would then hold one block.
MYSCAN_HOST_DEVICE constexpr int limiting_barrier(int architecture, int blocks) {
  const bool has_64 = architecture == 900 || architecture == 1000 || architecture == 1030;
  return has_64 ? 64 / detail::clamped(blocks, 4, 64) - 1 : 0;
}

/// `__syncthreads`, on that barrier.
template <int Blocks>
MYSCAN_DEVICE void synchronize_one_of() {
#ifdef __CUDA_ARCH__
  asm volatile("bar.sync %0;" ::"n"(device::limiting_barrier(__CUDA_ARCH__, Blocks)) : "memory");
#endif
}

/// So many blocks with this `Memory` need no more of an SM's shared memory than CUB's. CUDA adds 1 KiB to each.
template <class Memory>
inline constexpr int modest_blocks =
    64 / detail::ceil_div<int>(64, schedule::direct_bytes_per_sm / (sizeof(Memory) + 1024));

template <class Memory>
MYSCAN_DEVICE void synchronize_modestly() {
  device::synchronize_one_of<modest_blocks<Memory>>();
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
