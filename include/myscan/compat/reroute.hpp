// Makes Thrust's scans, selections and reduction by key run myscan's kernels under every CUDA policy, and with no
// policy, in code that is not edited.
//
// Link the CMake target myscan::reroute, or pass `-include myscan/compat/reroute.hpp`, for every CUDA file of a program
// or for none. docs/limits.md has the limits.
#pragma once

#ifdef MYSCAN_REROUTE_CUB
#  include <myscan/compat/reroute_cub.hpp>  // which must come first, in whichever order the targets are linked
#endif

#include <myscan/execution_policy.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/api/thrust/own_overloads.hpp>

MYSCAN_SYSTEM_HEADER
THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

// Thrust's own overloads take the policy's base class, so an exact match beats them.
#  define MYSCAN_IF_REROUTED(name) \
    ::myscan::detail::api::if_rerouted_t<::myscan::detail::api::overload_probe::own_##name, Policy, First, Args...>

#  define MYSCAN_REROUTED_SCAN(name)                                                  \
    MYSCAN_ANY_SPACE                                                                  \
    template <class Policy, class First, class... Args, MYSCAN_IF_REROUTED(name) = 0> \
    MYSCAN_HOST_DEVICE auto name(Policy& policy, First&& first, Args... args) {       \
      return ::myscan::detail::api::thrust_scans::name(policy, first, args...);       \
    }
MYSCAN_FOR_EACH_THRUST_SCAN(MYSCAN_REROUTED_SCAN)
#  undef MYSCAN_REROUTED_SCAN

#  define MYSCAN_REROUTED_SELECTION(name)                                                 \
    MYSCAN_ANY_SPACE                                                                      \
    template <class Policy, class First, class... Args, MYSCAN_IF_REROUTED(name) = 0,     \
              class Algorithm = ::myscan::detail::api::thrust_selections::name,           \
              ::myscan::detail::api::if_taken_t<Algorithm, First, Args...> = 0>           \
    MYSCAN_HOST_DEVICE auto name(Policy& policy, First&& first, Args... args) {           \
      return ::myscan::detail::api::execute_selection<Algorithm>(policy, first, args...); \
    }
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_REROUTED_SELECTION)
#  undef MYSCAN_REROUTED_SELECTION
#  undef MYSCAN_IF_REROUTED

}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
