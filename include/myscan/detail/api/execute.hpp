// Solves a problem under an execution policy, for a caller on the host or on the device.
#pragma once

#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/backend/choice.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

template <class Policy, class Problem>
auto execute_from_host(const char* name, Policy& policy, Problem& p) -> decltype(p.out) {
  return backend::with_backend_for(name, policy, p, [&](auto chosen) -> decltype(p.out) { return chosen.execute(p); });
}

/// Returns the end of the output. `name` is what profilers show.
MYSCAN_ANY_SPACE
template <class Policy, class Problem>
MYSCAN_HOST_DEVICE auto execute([[maybe_unused]] const char* name, [[maybe_unused]] Policy& policy, Problem p)
    -> decltype(p.out) {
  if constexpr (is_sound<Problem>) {
#ifdef __CUDA_ARCH__
    // The device pass must see the host's code too, or it would not compile the kernels.
    static_cast<void>(&api::execute_from_host<Policy, Problem>);
    return sequential::execute(p);
#else
    return api::execute_from_host(name, policy, p);
#endif
  } else {
    return p.out;
  }
}

MYSCAN_END_HOST_LAYER
