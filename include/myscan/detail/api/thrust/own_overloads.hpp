// Whether a program has an overload of its own that a call of one of Thrust's algorithms would reach.
#pragma once

#include <myscan/detail/api/thrust/scans.hpp>
#include <myscan/detail/api/thrust/selections.hpp>
#include <myscan/detail/backend/policy.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)
namespace overload_probe {

struct stand_in {};

template <class Derived>
using base = thrust::cuda::execution_policy<Derived>;

// Each stand-in matches a call exactly as well as Thrust's overload does, which makes it ambiguous. Only an overload
// that beats Thrust's can then be called.
#define MYSCAN_OVERLOAD_PROBE(name)                                              \
  template <class Derived, class A>                                              \
  stand_in name(base<Derived>&, A, A);                                           \
  template <class Derived, class A, class B>                                     \
  stand_in name(base<Derived>&, A, A, B);                                        \
  template <class Derived, class A, class B, class C>                            \
  stand_in name(base<Derived>&, A, A, B, C);                                     \
  template <class Derived, class A, class B, class C, class D>                   \
  stand_in name(base<Derived>&, A, A, B, C, D);                                  \
  template <class Derived, class A, class B, class C, class D, class E>          \
  stand_in name(base<Derived>&, A, A, B, C, D, E);                               \
  template <class Derived, class A, class B, class C, class D, class E, class F> \
  stand_in name(base<Derived>&, A, A, B, C, D, E, F);                            \
                                                                                 \
  template <class Policy, class... Args>                                         \
  using own_##name = cstd::enable_if_t<                                          \
      !cstd::is_same_v<decltype(name(cstd::declval<Policy&>(), cstd::declval<Args>()...)), stand_in>>;
MYSCAN_FOR_EACH_THRUST_SCAN(MYSCAN_OVERLOAD_PROBE)
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_OVERLOAD_PROBE)
#undef MYSCAN_OVERLOAD_PROBE

}  // namespace overload_probe

template <template <class...> class Own, class... Args>
struct lacks_overload : cstd::bool_constant<!is_valid<Own, Args...>> {};

/// Enables a rerouting overload if the call would have reached Thrust's. Thrust passes the `First` argument as an
/// lvalue, and the probe does not, so it finds no rerouting overload.
template <template <class...> class Own, class Policy, class First, class... Args>
using if_rerouted_t =
    cstd::enable_if_t<cstd::conjunction_v<cstd::is_lvalue_reference<First>,
                                          cstd::is_base_of<thrust::cuda::execution_policy<Policy>, Policy>,
                                          lacks_overload<Own, Policy, cstd::decay_t<First>, Args...>>,
                      int>;

MYSCAN_END_HOST_LAYER
