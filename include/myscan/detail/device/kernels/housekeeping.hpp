// The small kernels that run before, after or in place of a scan.
#pragma once

#include <myscan/detail/device/job/totals.hpp>
#include <myscan/detail/device/kernels/features.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A kernel that may be launched early calls this before it touches global memory.
MYSCAN_DEVICE void await_earlier_kernels() {
  if constexpr ((compiled_features & feature::early_launch) != 0) asm volatile("griddepcontrol.wait;" ::: "memory");
}

/// The same, and then lets the next such kernel be launched, which hides the time that takes. But if this one fills the
/// SMs unevenly, that one's blocks crowd onto the emptiest.
///
/// The wait must come first. Before its own wait, the next kernel may read what the one before this wrote.
MYSCAN_DEVICE void follow_earlier_kernels() {
  device::await_earlier_kernels();
  if constexpr ((compiled_features & feature::early_launch) != 0) {
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
  }
}

/// Zeroes tagged memory. Unlike a memset, it lets the launch of the next kernel overlap with it.
template <class Vector>
__global__ void clear_kernel(Vector* memory, index_t count) {
  device::follow_earlier_kernels();
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) memory[i] = Vector{};
}

template <class Acc, class Op, class Totals, class Init>
__global__ void empty_totals_kernel(Totals totals, Init init, index_t count) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) device::write_empty_total<Acc, Op>(totals, i, init);
}

template <class Acc, class Init>
__global__ void copy_init_kernel(Acc* copies, Init init, index_t count) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) ::new (static_cast<void*>(copies + i)) Acc(device::init_of<Acc>(init, i));
}

template <class T>
__global__ void destroy_kernel(T* objects, index_t count) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) objects[i].~T();
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
