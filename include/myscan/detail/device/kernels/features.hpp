// What compiled kernels can do, and how the host learns it.
#pragma once

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

namespace feature {
inline constexpr unsigned mbarriers = 1;
inline constexpr unsigned bulk_copies = 2;
}  // namespace feature

/// The features of code that is compiled for an architecture such as 900.
MYSCAN_HOST_DEVICE constexpr unsigned features_of(int architecture) {
  return (architecture >= 800 ? feature::mbarriers : 0) | (architecture >= 900 ? feature::bulk_copies : 0);
}

#ifdef __CUDA_ARCH__
inline constexpr unsigned compiled_features = device::features_of(__CUDA_ARCH__);
#else
inline constexpr unsigned compiled_features = 0;
#endif

#if MYSCAN_HAS_KERNELS
/// Never launched: its largest block, less one, is the features of the kernels for `Job`, beside which it is compiled
/// and linked. A kernel's `ptxVersion` does not tell, since link-time optimisation raises it.
template <class Job>
__global__ __launch_bounds__(compiled_features + 1) void features_kernel(const Job* /*unused*/) {}
#endif

}  // namespace detail::device
MYSCAN_END_NAMESPACE
