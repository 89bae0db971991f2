// The small kernels that run before, after or in place of a scan.
#pragma once

#include <myscan/detail/scan/totals.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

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
