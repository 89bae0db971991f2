// What a CUDA policy asks for: its stream, its way to wait and its source of scratch memory.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/memory.h>

#include <myscan/detail/base/traits.hpp>

#if MYSCAN_CUDA_SYSTEM
#  include <thrust/system/cuda/execution_policy.h>

#  include <myscan/detail/runtime/queries.hpp>
#endif

MYSCAN_BEGIN_HOST_LAYER(backend)

/// The policy as its most derived type, which is where Thrust's hooks are attached. Hooks take it as mutable.
MYSCAN_ANY_SPACE
template <class Derived>
MYSCAN_HOST_DEVICE auto& derived_policy(const thrust::execution_policy<Derived>& policy) {
  if constexpr (!MYSCAN_CUDA_SYSTEM || cstd::is_convertible_v<Derived, thrust::device_system_tag>) {
    return static_cast<Derived&>(const_cast<thrust::execution_policy<Derived>&>(policy));
  } else {
    static_assert(refused<Derived>, "myscan takes a CUDA execution policy such as myscan::par, for host data too.");
    return const_cast<cstd::decay_t<decltype(thrust::device)>&>(thrust::device);  // so that no second error follows
  }
}

#if MYSCAN_CUDA_SYSTEM

/// Refuses a stream where a policy belongs.
template <class Out>
MYSCAN_HOST_DEVICE auto refuse_stream(Out out) {
  static_assert(refused<Out>, "A stream is not an execution policy: write myscan::par.on(stream).");
  return out;
}

/// The policy inside any number of myscan's wrappers.
template <class Policy, class = void>
struct unwrapped : type_is<Policy> {};
template <class Policy>
struct unwrapped<Policy, cstd::void_t<typename Policy::wrapped_policy>> : unwrapped<typename Policy::wrapped_policy> {};

template <class Policy>
using unwrapped_t = typename unwrapped<Policy>::type;

/// Whether any of those wrappers asks for small, short-lived blocks.
template <class Policy, class = void>
inline constexpr bool yields = false;
template <class Policy>
inline constexpr bool yields<Policy, cstd::void_t<typename Policy::wrapped_policy>> =
    Policy::yields || yields<typename Policy::wrapped_policy>;

// Stand-ins for two of Thrust's hooks. A call resolves past them only if the policy has an overload of its own.
namespace hook_probe {

struct default_hook {};

template <class T, class Derived>
default_hook get_temporary_buffer(thrust::cuda::execution_policy<Derived>&, std::ptrdiff_t);
template <class Derived>
default_hook synchronize_stream(thrust::cuda::execution_policy<Derived>&);  // ambiguous with Thrust's default

template <class Policy>
using buffer_hook = decltype(get_temporary_buffer<char>(cstd::declval<Policy&>(), std::ptrdiff_t{}));
template <class Policy>
using synchronize_hook = decltype(synchronize_stream(cstd::declval<Policy&>()));

}  // namespace hook_probe

/// The overloads for Thrust's nosync policies are its own default, not a user's choice.
template <class Policy, class Inner = unwrapped_t<Policy>>
inline constexpr bool has_own_allocator =
    !cstd::is_same_v<hook_probe::buffer_hook<Inner>, hook_probe::default_hook> &&
    !cstd::is_base_of_v<cstd::decay_t<decltype(thrust::cuda::par_nosync)>, Inner> &&
    !cstd::is_base_of_v<decltype(thrust::cuda::par_nosync.on(nullptr)), Inner>;

template <class Policy>
inline constexpr bool has_own_synchronize = is_valid<hook_probe::synchronize_hook, unwrapped_t<Policy>>;

template <class Policy>
cudaStream_t stream_of(Policy& policy) {
  return runtime::explicit_stream(thrust::cuda_cub::stream(policy));
}

/// A policy that has room for a stream counts as naming one, even if that is the default.
template <class Policy>
bool names_stream(Policy& policy) {
  return !cstd::is_empty_v<unwrapped_t<Policy>> ||
         thrust::cuda_cub::stream(policy) != thrust::cuda_cub::default_stream();
}

#endif

MYSCAN_END_HOST_LAYER
