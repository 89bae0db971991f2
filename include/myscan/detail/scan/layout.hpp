// How the items of a scan, and then its results, lie in shared memory.
#pragma once

#include <myscan/detail/device/tile/part.hpp>
#include <myscan/detail/scan/results.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
struct scan_spec {
  using value = typename Job::value_type;
  using acc = typename Job::accumulator;
  using segments = typename Job::segments_type;

  /// The input waits as it is, if that takes no more room than accumulators would.
  using item = cstd::conditional_t<moves_as_bits<value> && sizeof(value) <= sizeof(acc) &&
                                       (sizeof(value) == sizeof(acc) || sizeof(acc) <= order::largest_widened_type),
                                   value, acc>;
  using result = staged_result_t<Job, item>;

  /// Integers are exact in any order, so if they are wide only in registers, the narrow type's shape will do. Bare
  /// results take that shape too, whatever the output.
  static constexpr bool narrow =
      sizeof(result) == sizeof(item) && (cstd::is_integral_v<acc> || device::has_bare_results<Job>());
  static constexpr int register_bytes = narrow ? sizeof(item) : sizeof(acc);

  static constexpr bool shortened = Goal == tuned_for::latency && cstd::is_integral_v<acc> && !segments::fixed_tiles &&
                                    (sizeof(acc) == 1 || is_standard_function<typename Job::op_type>);

  MYSCAN_HOST_DEVICE static constexpr tile_shape shape() {
    tile_shape whole = device::shape_for(sizeof(item), register_bytes, Job::segmented);
    // A full tile of input, the widened results and the maps of scattered items would not fit sm_75's shared memory.
    if (segments::scattered && sizeof(item) < sizeof(acc) && 2 * sizeof(item) >= sizeof(acc)) whole.rounds = 1;
    return whole;
  }
};

template <class Job, tuned_for Goal>
struct scan_layout : tile_layout<scan_spec<Job, Goal>> {
  using acc = typename Job::accumulator;
  using result = typename scan_spec<Job, Goal>::result;
  static constexpr bool in_place = sizeof(result) == sizeof(typename scan_layout::item);
};

/// Where a warp has the items and the results of each warp tile as it scans them.
///
/// Results replace items of their own size. Wider results lie after the first warp tile, over the items of the second.
/// So those wait in registers, and then take the place of the first.
template <class Layout>
class scan_space {
  static constexpr bool moves = !Layout::in_place && Layout::rounds > 1;
  static_assert(Layout::in_place || Layout::rounds <= 2, "Wider results can displace one warp tile only.");

 public:
  using items = shared_items<typename Layout::item, Layout::padding>;
  using results = shared_items<typename Layout::result, Layout::padding>;
  static constexpr int bytes =
      Layout::in_place ? Layout::part_bytes
                       : Layout::warp_tile_bytes + Layout::warp_tile_items * sizeof(typename Layout::result);

  MYSCAN_DEVICE scan_space(char* part, int lane) : front_(part) {
    if constexpr (moves) second_.take(front_ + Layout::warp_tile_bytes, lane);
  }

  /// Called once for each warp tile, in order.
  template <class Tile>
  MYSCAN_DEVICE items take_items(const Tile& tile) {
    if (moves && (tile.number & 1) != 0) second_.put(front_, tile.lane);
    return {Layout::in_place ? tile.bytes : front_};
  }

  template <class Tile>
  MYSCAN_DEVICE results results_of(const Tile& tile) const {
    return {Layout::in_place ? tile.bytes : front_ + Layout::warp_tile_bytes};
  }

 private:
  char* front_;
  parked_bytes<moves ? Layout::warp_tile_bytes : 0> second_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
