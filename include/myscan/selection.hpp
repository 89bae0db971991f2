// Thrust's selections and its reduction by key, in forms that leave their count in memory.
#pragma once

#include <myscan/detail/api/thrust/execute_selection.hpp>
#include <myscan/execution_policy.hpp>
#include <myscan/options.hpp>

MYSCAN_BEGIN_NAMESPACE

/// `myscan::copy_if(policy, ..., myscan::count_to(it))`, and likewise `remove`, `remove_if`, `remove_copy`,
/// `remove_copy_if`, `partition`, `stable_partition`, `partition_copy`, `stable_partition_copy`, `unique`,
/// `unique_copy`, `unique_by_key`, `unique_by_key_copy` and `reduce_by_key`.
///
/// Each takes the arguments of Thrust's algorithm, and writes the length of its first output in place of returning
/// the end. So under a policy that does not wait, it returns as soon as it is enqueued, and can be captured in a graph.
#define MYSCAN_COUNTED_SELECTION(name)                                                                         \
  template <class Derived, class... Args,                                                                      \
            ::std::enable_if_t<detail::ends_with_role<detail::role::count, Args...>, int> = 0>                 \
  void name(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, Args... args) {                      \
    detail::api::execute_counted_selection<detail::api::thrust_selections::name>(                              \
        detail::backend::derived_policy(policy), ::cuda::std::tie(args...),                                    \
        ::cuda::std::make_index_sequence<sizeof...(Args) - 1>{});                                              \
  }                                                                                                            \
  template <class... Args, ::std::enable_if_t<!detail::ends_with_role<detail::role::count, Args...>, int> = 0, \
            class Selection = detail::api::selection_t<detail::api::thrust_selections::name, Args...>>         \
  detail::api::ends_t<Selection> name(detail::api::last_resort /*policy*/, Args... /*args*/) {                 \
    return detail::api::refuse_without_count<Selection>();                                                     \
  }
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_COUNTED_SELECTION)
#undef MYSCAN_COUNTED_SELECTION

MYSCAN_END_NAMESPACE
