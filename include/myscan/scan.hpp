// One scan with options: totals, direction, segments and axes.
#pragma once

#include <myscan/detail/api/tensor_problem.hpp>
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
MYSCAN_HOST_DEVICE ::cuda::std::enable_if_t<!detail::api::is_tensor<In>, Out> scan(
    const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, In first, In last, Out out, Options... options) {
  return detail::api::execute("myscan::scan", detail::backend::derived_policy(policy),
                              detail::api::scan_problem(first, last, out, options...));
}

/// Scans the mdspan `in` into `out`, along the dimension that `myscan::axis` names. Either may have any layout and
/// accessor, and they may be the same view. Nothing outside `out` is written.
///
/// Throws `std::invalid_argument`, before writing anything, if their extents differ or the axis is out of range.
MYSCAN_ANY_SPACE
template <class Derived, class In, class Out, class... Options>
MYSCAN_HOST_DEVICE ::cuda::std::enable_if_t<detail::api::is_tensor<In>> scan(
    [[maybe_unused]] const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, [[maybe_unused]] const In& in,
    [[maybe_unused]] const Out& out, [[maybe_unused]] Options... options) {
  if constexpr (detail::api::check_tensors<In, Out, typename detail::scan_options<Options...>::segments>()) {
    detail::api::execute("myscan::scan", detail::backend::derived_policy(policy),
                         detail::api::tensor_problem(in, out, options...));
  }
}

#if MYSCAN_CUDA_SYSTEM
template <class In, class Next, class Out, class... Options>
MYSCAN_HOST_DEVICE auto scan(cudaStream_t /*stream*/, In /*first*/, Next /*last*/, Out out, Options... /*options*/) {
  return detail::backend::refuse_stream(out);
}
#endif

MYSCAN_END_NAMESPACE
