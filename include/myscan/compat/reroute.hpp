// Makes Thrust's scans, selections and reduction by key run myscan's kernels under every CUDA policy, and with no
// policy, in code that is not edited.
//
// Link the CMake target myscan::reroute, or pass `-include myscan/compat/reroute.hpp`, for every CUDA file of a program
// or for none. docs/migration.md has the limits.
#pragma once

#ifdef MYSCAN_REROUTE_CUB
#  include <myscan/compat/reroute_cub.hpp>  // which must come first, in whichever order the targets are linked
#endif

#include <myscan/execution_policy.hpp>

#if MYSCAN_HAS_KERNELS

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

// Thrust's own overloads take the policy's base class, so an exact match beats them. A user's overload on a concrete
// policy is as exact and more specialised, so it beats these.
#  define MYSCAN_REROUTED_SCAN(name)                                                              \
    MYSCAN_ANY_SPACE                                                                              \
    template <class Policy, class... Args,                                                        \
              ::std::enable_if_t<::std::is_base_of_v<execution_policy<Policy>, Policy>, int> = 0> \
    MYSCAN_HOST_DEVICE auto name(Policy& policy, Args... args) {                                  \
      return ::myscan::detail::front::thrust_scans::name(policy, args...);                        \
    }
MYSCAN_FOR_EACH_THRUST_SCAN(MYSCAN_REROUTED_SCAN)
#  undef MYSCAN_REROUTED_SCAN

#  define MYSCAN_REROUTED_SELECTION(name)                                                                      \
    MYSCAN_ANY_SPACE                                                                                           \
    template <class Policy, class... Args, class Algorithm = ::myscan::detail::front::thrust_selections::name, \
              ::std::enable_if_t<::std::is_base_of_v<execution_policy<Policy>, Policy>, int> = 0,              \
              ::myscan::detail::front::if_taken_t<Algorithm, Args...> = 0>                                     \
    MYSCAN_HOST_DEVICE auto name(Policy& policy, Args... args) {                                               \
      return ::myscan::detail::front::run_selection<Algorithm>(policy, args...);                               \
    }
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_REROUTED_SELECTION)
#  undef MYSCAN_REROUTED_SELECTION

}  // namespace cuda_cub
THRUST_NAMESPACE_END

#endif
