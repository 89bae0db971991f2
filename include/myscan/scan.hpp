// One scan with options: totals, direction, segments and axes.
#pragma once

#include <myscan/detail/front/scan_problem.hpp>
#include <myscan/execution_policy.hpp>
#include <myscan/options.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Scans [first, last) into `out`, and returns the end of the output. With no options, an inclusive sum.
///
/// `policy` is any CUDA policy, and the data may be the device's or the host's. `out` may equal `first`, the keys or
/// the flags; no other overlap is allowed. The same input gives the same bits on every run.
///
/// A sum of numbers accumulates in the common type of input, init and output, with `float` for the 16-bit floats.
/// Throws `std::invalid_argument`, before writing anything, if the segments do not fit the input.
MYSCAN_ANY_SPACE
template <class Derived, class In, class Out, class... Options>
MYSCAN_HOST_DEVICE Out scan(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, In first, In last, Out out,
                            Options... options) {
  return detail::front::run("myscan::scan", detail::front::derived_policy(policy),
                            detail::front::scan_problem(first, last, out, options...));
}

#if MYSCAN_CUDA_SYSTEM
template <class In, class Out, class... Options>
MYSCAN_HOST_DEVICE auto scan(cudaStream_t /*stream*/, In /*first*/, In /*last*/, Out out, Options... /*options*/) {
  return detail::front::refuse_stream(out);
}
#endif

MYSCAN_END_NAMESPACE
