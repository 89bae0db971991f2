// The execution policies. Under them Thrust's scans, selections and reduction by key run myscan's engines, and its
// other algorithms run as before.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/memory.h>
#include <thrust/scan.h>
#include <thrust/transform_scan.h>
#include <cuda/std/utility>

#include <myscan/detail/api/thrust/execute_selection.hpp>
#include <myscan/detail/api/thrust/scans.hpp>

MYSCAN_BEGIN_NAMESPACE

// Only policy types and Thrust's hooks belong here: argument-dependent lookup finds everything beside them.
namespace adl {

namespace thrust = THRUST_NS_QUALIFIER;

template <class Derived>
struct execution_policy : thrust::device_execution_policy<Derived> {};

// Each takes every argument list of its name. One that was left out would silently run Thrust's kernels.
#define MYSCAN_POLICY_SCAN(name)                                                    \
  MYSCAN_ANY_SPACE                                                                  \
  template <class Derived, class... Args>                                           \
  MYSCAN_HOST_DEVICE auto name(execution_policy<Derived>& policy, Args... args) {   \
    return detail::api::thrust_scans::name(static_cast<Derived&>(policy), args...); \
  }
MYSCAN_FOR_EACH_THRUST_SCAN(MYSCAN_POLICY_SCAN)
#undef MYSCAN_POLICY_SCAN

// Another device system keeps its own selections, which may run in parallel.
#if MYSCAN_CUDA_SYSTEM
#  define MYSCAN_POLICY_SELECTION(name)                                                             \
    MYSCAN_ANY_SPACE                                                                                \
    template <class Derived, class... Args, class Algorithm = detail::api::thrust_selections::name, \
              detail::api::if_taken_t<Algorithm, Args...> = 0>                                      \
    MYSCAN_HOST_DEVICE auto name(execution_policy<Derived>& policy, Args... args) {                 \
      return detail::api::execute_selection<Algorithm>(static_cast<Derived&>(policy), args...);     \
    }
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_POLICY_SELECTION)
#  undef MYSCAN_POLICY_SELECTION
#endif

/// Adds myscan's scans to one of Thrust's policies. Wrapping rather than imitating keeps what Thrust ties to the exact
/// type, such as the asynchronous allocations of `par_nosync`.
template <class Policy, bool Yields = false>
struct wrapped : execution_policy<wrapped<Policy, Yields>> {
  using wrapped_policy = Policy;
  static constexpr bool yields = Yields;
  Policy inner;

  constexpr wrapped() = default;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE constexpr explicit wrapped(const Policy& policy) : inner(policy) {}

  /// The same policy with an allocator, or a pointer to a memory resource, for scratch memory.
  MYSCAN_ANY_SPACE
  template <class Allocator>
  MYSCAN_HOST_DEVICE auto operator()(Allocator&& allocator) const {
    using result = decltype(inner(static_cast<Allocator&&>(allocator)));
    return wrapped<result, Yields>(inner(static_cast<Allocator&&>(allocator)));
  }

  /// The same policy with blocks that end sooner, so that high-priority kernels wait least. The results are the same.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE constexpr wrapped<Policy, true> yielding() const { return wrapped<Policy, true>(inner); }

#if MYSCAN_CUDA_SYSTEM
  template <class Self = wrapped>
  MYSCAN_HOST_DEVICE auto operator()(cudaStream_t /*stream*/) const {
    return detail::backend::refuse_stream<Self>(*this);
  }

  /// The same policy on another stream.
  MYSCAN_ANY_SPACE
  template <class Self = Policy>
  MYSCAN_HOST_DEVICE auto on(cudaStream_t stream) const {
    const Self& self = inner;
    return wrapped<decltype(self.on(stream)), Yields>(self.on(stream));
  }
#endif
};

#if MYSCAN_CUDA_SYSTEM
MYSCAN_ANY_SPACE
template <class Policy, bool Yields>
MYSCAN_HOST_DEVICE cudaStream_t get_stream(wrapped<Policy, Yields>& policy) {
  return thrust::cuda_cub::stream(policy.inner);
}

MYSCAN_ANY_SPACE
template <class Policy, bool Yields>
MYSCAN_HOST_DEVICE bool must_perform_optional_stream_synchronization(wrapped<Policy, Yields>& policy) {
  return thrust::cuda_cub::must_perform_optional_synchronization(policy.inner);
}

MYSCAN_ANY_SPACE
template <class Policy, bool Yields>
MYSCAN_HOST_DEVICE cudaError_t synchronize_stream(wrapped<Policy, Yields>& policy) {
  return thrust::cuda_cub::synchronize(policy.inner);
}
#endif

MYSCAN_ANY_SPACE
template <class T, class Policy, bool Yields>
MYSCAN_HOST_DEVICE ::cuda::std::pair<T*, std::ptrdiff_t> get_temporary_buffer(wrapped<Policy, Yields>& policy,
                                                                              std::ptrdiff_t count) {
  const auto buffer = thrust::get_temporary_buffer<T>(policy.inner, count);
  return {buffer.first.get(), buffer.second};
}

MYSCAN_ANY_SPACE
template <class Policy, bool Yields, class Pointer>
MYSCAN_HOST_DEVICE void return_temporary_buffer(wrapped<Policy, Yields>& policy, Pointer buffer, std::ptrdiff_t count) {
  auto* const raw = thrust::raw_pointer_cast(buffer);
  thrust::return_temporary_buffer(policy.inner, thrust::pointer<std::remove_pointer_t<decltype(raw)>, Policy>(raw),
                                  count);
}

}  // namespace adl

/// The base for a policy of your own, in place of `thrust::cuda::execution_policy`.
template <class Derived>
using execution_policy = adl::execution_policy<Derived>;

#if MYSCAN_CUDA_SYSTEM
/// Like `thrust::cuda::par`: a call returns when its results are complete.
MYSCAN_CONSTANT adl::wrapped<std::decay_t<decltype(THRUST_NS_QUALIFIER::cuda::par)>> par{};

/// Like `thrust::cuda::par_nosync`: a scan of device data returns as soon as it is enqueued.
MYSCAN_CONSTANT adl::wrapped<std::decay_t<decltype(THRUST_NS_QUALIFIER::cuda::par_nosync)>> par_nosync{};
#else
MYSCAN_CONSTANT adl::wrapped<std::decay_t<decltype(THRUST_NS_QUALIFIER::device)>> par{};
MYSCAN_CONSTANT adl::wrapped<std::decay_t<decltype(THRUST_NS_QUALIFIER::device)>> par_nosync{};
#endif

/// A copy of `policy` that runs myscan's scans, and keeps its stream, its allocator and whether it waits.
MYSCAN_ANY_SPACE
template <class Derived>
MYSCAN_HOST_DEVICE adl::wrapped<Derived> with(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy) {
  static_assert(!MYSCAN_CUDA_SYSTEM || std::is_convertible_v<Derived, THRUST_NS_QUALIFIER::device_system_tag>,
                "myscan::with takes a CUDA execution policy. Host data needs none: myscan::par recognises it.");
  return adl::wrapped<Derived>(static_cast<const Derived&>(policy));
}

#if MYSCAN_CUDA_SYSTEM
template <class Policy = decltype(par)>
MYSCAN_HOST_DEVICE auto with(cudaStream_t /*stream*/) {
  return detail::backend::refuse_stream(Policy{});
}
#endif

MYSCAN_END_NAMESPACE
