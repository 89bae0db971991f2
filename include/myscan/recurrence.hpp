// First-order linear recurrences.
#pragma once

#include <myscan/detail/api/recurrence_problem.hpp>
#include <myscan/scan.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Writes the states h[t] = a[t] * h[t - 1] + b[t] to `out`, and returns its end. The state before a segment is the
/// init, or else zero. With `reverse`, h[t] = a[t] * h[t + 1] + b[t].
///
/// It takes the options of `myscan::scan`, except `op`; a total is the final state. `out` may equal either input.
/// States are computed in the common type of the inputs, the init and the output, with `float` for the 16-bit floats.
MYSCAN_ANY_SPACE
template <class Derived, class A, class B, class Out, class... Options>
MYSCAN_HOST_DEVICE Out linear_recurrence(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, A a_first,
                                         A a_last, B b_first, Out out, Options... options) {
  return detail::api::execute("myscan::linear_recurrence", detail::backend::derived_policy(policy),
                              detail::api::recurrence_problem(a_first, a_last, b_first, out, options...));
}

#if MYSCAN_CUDA_SYSTEM
template <class A, class B, class Out, class... Options>
MYSCAN_HOST_DEVICE auto linear_recurrence(cudaStream_t /*stream*/, A /*a_first*/, A /*a_last*/, B /*b_first*/, Out out,
                                          Options... /*options*/) {
  return detail::backend::refuse_stream(out);
}
#endif

MYSCAN_END_NAMESPACE
