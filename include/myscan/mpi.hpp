// One scan over a sequence that is spread across MPI ranks. Link the CMake target myscan::mpi.
#pragma once

#include <myscan/detail/mpi/error.hpp>
#include <myscan/detail/mpi/rank_scan.hpp>
#include <myscan/scan.hpp>

namespace myscan::mpi {
inline namespace MYSCAN_BUILD_NAMESPACE {

/// Scans the concatenation of all ranks' parts, in rank order, and returns the end of this rank's output.
///
/// Collective: every rank calls it with the same types and options, and any part may be empty. It takes `exclusive`,
/// `op`, `init`, `reverse`, `by_keys`, `by_flags` and `total_to`, which gets the total of the whole on every rank.
/// Otherwise as `myscan::scan`. The same partition gives the same bits on every run.
template <class Derived, class In, class Out, class... Options>
Out scan(const THRUST_NS_QUALIFIER::execution_policy<Derived>& policy, MPI_Comm communicator, In first, In last,
         Out out, Options... options) {
  using given = detail::scan_options<Options...>;
  static_assert(!detail::is_given<typename given::segments> ||
                    detail::is_instance_of<detail::key_segments, typename given::segments>,
                "myscan::mpi::scan takes segments by_keys or by_flags, which can span ranks.");
  static_assert(!detail::is_given<typename given::segments> ||
                    given::template count<detail::role::totals> + given::template count<detail::role::count> == 0,
                "myscan::mpi::scan has no totals or count for segments, which can span ranks.");
  static_assert(!detail::is_init_iterator<typename given::init> && !detail::is_init_sequence<typename given::init>,
                "myscan::mpi::scan takes its start value from myscan::init, the same on every rank.");
  static_assert(!std::is_void_v<detail::value_t<Out>> || detail::is_random_access<Out>,
                "myscan::mpi::scan writes its output in parts, so that cannot be an inserter.");

  return detail::mpi::scan_across(detail::backend::derived_policy(policy), communicator,
                                  detail::api::scan_problem(first, last, out, options...));
}

#if MYSCAN_CUDA_SYSTEM
template <class In, class Out, class... Options>
auto scan(cudaStream_t /*stream*/, MPI_Comm /*communicator*/, In /*first*/, In /*last*/, Out out,
          Options... /*options*/) {
  return detail::backend::refuse_stream(out);
}
#endif

}  // namespace MYSCAN_BUILD_NAMESPACE
}  // namespace myscan::mpi
