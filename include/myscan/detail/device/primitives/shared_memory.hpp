// Kernels keep all their shared memory in the dynamic part, which leaves the static part to the user's operator.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// It starts on a multiple of the size of a cache line. Asynchronous copies lose a tenth of their speed unless the
/// lines of global memory land on such boundaries.
template <class T>
MYSCAN_DEVICE T& dynamic_shared_memory() {
  extern __shared__ __align__(cache_line_bytes) char myscan_shared_bytes[];
  return *reinterpret_cast<T*>(myscan_shared_bytes);
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
