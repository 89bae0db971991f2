// The launch bounds of the tuned kernels.
#pragma once

#include <myscan/detail/scan/built_in.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// The linker refuses a kernel whose bounds leave fewer registers than a function from another file takes. So a kernel
/// that might call one has no bounds, and the plan goes by what it can be launched with once it is linked.
template <class Job>
inline constexpr bool may_have_bounds =
#ifdef __CUDACC_RDC__
    is_built_in<Job>;
#else
    true;
#endif

}  // namespace detail::device
MYSCAN_END_NAMESPACE

// A bound of 0 is none.
#define MYSCAN_TUNED_BOUNDS(Job, threads) \
  __launch_bounds__(may_have_bounds<Job> ? (threads) : 0, may_have_bounds<Job> ? 1 : 0)
