// Counts to offsets, with the total returned to the host.
#pragma once

#include <myscan/detail/api/offsets.hpp>
#include <myscan/scan.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Turns n counts into n + 1 offsets that start at 0, and returns the total. It waits for the result under any policy.
///
/// `out` may equal `first`. Throws `std::overflow_error` if the total does not fit the output's type or a count is
/// negative; the offsets are then unspecified.
template <class Derived, class In, class Out>
auto offsets(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, In first, In last, Out out) {
  return detail::api::execute_offsets(detail::backend::derived_policy(policy), first, last, out);
}

#if MYSCAN_CUDA_SYSTEM
template <class In, class Out>
auto offsets(cudaStream_t /*stream*/, In /*first*/, In /*last*/, Out /*out*/) {
  return detail::backend::refuse_stream(detail::value_t<In>{});
}
#endif

MYSCAN_END_NAMESPACE
