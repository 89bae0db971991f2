// One scan over a sequence that is spread across MPI ranks. Link the CMake target myscan::mpi.
#pragma once

#include <myscan/detail/mpi/rank_scan.hpp>
#include <myscan/scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace mpi {

/// Thrown when an MPI call fails, and on the other ranks when one rank's first pass does. `code()` is MPI's error code.
using error = mpi_detail::error;

/// Scans the concatenation of all ranks' parts, in rank order, and returns the end of this rank's output.
///
/// Collective: every rank calls it with the same types and options, and any part may be empty. It takes `exclusive`,
/// `op`, `init`, `reverse`, `by_keys`, `by_flags` and `total_to`, which gets the total of the whole on every rank.
/// Otherwise as `myscan::scan`. The same partition gives the same bits on every run.
template <class Derived, class In, class Out, class... Options>
Out scan(const thrust::execution_policy<Derived>& policy, MPI_Comm communicator, In first, In last, Out out,
         Options... options) {
  using given = detail::scan_options<Options...>;
  static_assert(!detail::is_given<typename given::segments> ||
                    detail::is_instance_of<detail::key_segments, typename given::segments>,
                "myscan::mpi::scan takes segments by_keys or by_flags, which can span ranks.");
  static_assert(!detail::is_init_iterator<typename given::init>,
                "myscan::mpi::scan takes its start value from myscan::init, the same on every rank.");
  static_assert(!std::is_void_v<detail::value_t<Out>> || detail::is_random_access<Out>,
                "myscan::mpi::scan writes its output in parts, so that cannot be an inserter.");

  const auto p = detail::problem_from_options(first, last, out, options...);
  using problem_type = std::remove_const_t<decltype(p)>;
  using summary = typename detail::mpi::rank_scan<problem_type>::summary;
  static_assert(std::is_trivially_destructible_v<summary>,
                "Values and keys travel between ranks as bytes, so they cannot own memory.");

  const mpi_detail::communicator ranks(communicator);
  const detail::mpi::rank_scan<problem_type> own(p);
  const auto on_own_side = [&](auto pass) {
    return detail::on_side_of(
        p, detail::derived_policy(policy),
        [&](auto& host_policy) { return pass(detail::mpi::host_side<std::decay_t<decltype(host_policy)>>{}); },
        [&](auto& gpu_policy) { return pass(detail::mpi::gpu_side<std::decay_t<decltype(gpu_policy)>>{gpu_policy}); });
  };
  const auto summaries =
      mpi_detail::exchange<summary>(ranks, [&] { return on_own_side([&](auto side) { return own.summarize(side); }); });
  on_own_side([&](auto side) { own.finish(side, summaries); });
  return detail::advanced(out, own.size());
}

}  // namespace mpi
MYSCAN_END_NAMESPACE
