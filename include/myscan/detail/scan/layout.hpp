// How a job's tiles lie in shared memory.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/look_back/look_back.hpp>
#include <myscan/detail/device/primitives/nesting.hpp>
#include <myscan/detail/device/tile/parking.hpp>
#include <myscan/detail/device/tile/shape.hpp>
#include <myscan/detail/scan/job.hpp>
#include <myscan/detail/scan/results.hpp>
#include <myscan/detail/scan/tile_scan.hpp>
#include <myscan/detail/segments/counted.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A large type with a copy constructor of its own keeps to the engine that calls it.
template <class Acc>
inline constexpr bool fits_tiles =
    moves_as_bits<Acc> && sizeof(Acc) <= (cstd::is_trivially_copy_constructible_v<Acc> ? order::largest_tiled_type
                                                                                       : order::largest_medium_type);

template <class>
struct absent {};
template <bool Present, class Base>
using base_if = cstd::conditional_t<Present, Base, absent<Base>>;

template <class Job, tuned_for Goal>
struct tile_layout {
  using value = typename Job::value_type;
  using acc = typename Job::accumulator;
  using aggregate_type = typename Job::aggregate_type;

  /// What waits in shared memory: the input as it is, if that takes no more room than accumulators would.
  using staged = cstd::conditional_t<moves_as_bits<value> && sizeof(value) <= sizeof(acc) &&
                                         (sizeof(value) == sizeof(acc) || sizeof(acc) <= order::largest_widened_type),
                                     value, acc>;

  using result = staged_result_t<Job, staged>;  // the totals of segments are picked from these
  static constexpr bool in_place = sizeof(result) == sizeof(staged);

  /// Integers are exact in any order, so where they are wide only in registers, the narrow type's longer runs will do.
  /// Bare results take those runs too, whatever the output.
  static constexpr bool wide_in_registers = in_place && (cstd::is_integral_v<acc> || device::has_bare_results<Job>());

  /// For the same reason, they may take tiles of fewer items, which spread a short input over more SMs. A
  /// batch has counted its rows' tiles before a kernel is chosen.
  static constexpr bool shortened = Goal == tuned_for::latency && cstd::is_integral_v<acc> && !Job::batched &&
                                    (sizeof(acc) == 1 || is_standard_function<typename Job::op_type>);

  MYSCAN_HOST_DEVICE static constexpr tile_shape whole_shape() {
    tile_shape whole = device::shape_for(sizeof(staged), wide_in_registers ? sizeof(staged) : sizeof(acc),
                                         Job::segmented || Job::selects);
    // A full tile of input, the widened results and the maps would not all fit the shared memory of sm_75.
    if (Job::listed && sizeof(staged) < sizeof(acc) && 2 * sizeof(staged) >= sizeof(acc)) whole.rounds = 1;
    return whole;
  }
  MYSCAN_HOST_DEVICE static constexpr tile_shape shape() {
    return shortened ? device::shortened(whole_shape()) : whole_shape();
  }
  static constexpr int vector_items = shape().vector_items;
  static constexpr int thread_vectors = shape().thread_vectors;
  static constexpr int thread_items = shape().thread_items();
  static constexpr int warp_tile_items = shape().warp_tile_items();
  static constexpr int parts = shape().warps;
  static constexpr int rounds = shape().rounds;
  static constexpr int warp_tiles = shape().warp_tiles();
  static constexpr int items = shape().items();
  static constexpr bool large = sizeof(acc) > order::largest_medium_type;
  static constexpr int step = 1;  // from an item to the next
  static constexpr int padding = device::padding_for(sizeof(acc));
  static constexpr int part_bytes = rounds * warp_tile_items * (sizeof(staged) + padding);

  static_assert(parts == order::tile_warps || rounds == 1, "Registers hold the prefixes of one chunk only.");
  static_assert(in_place || rounds <= 2, "Wider results can displace one chunk only.");

  template <class IfNested, class Otherwise>
  using by_order = cstd::conditional_t<Job::nested, IfNested, Otherwise>;

  using prefix_type = prefix_t<Job>;
  using tile_scan = by_order<serial_tile_scan<aggregate_type, warp_tiles>,
                             tree_tile_scan<aggregate_type, warp_tiles, (parts < order::tile_warps)>>;

  // What tiles tell each other, how they combine that, and what a tile makes of it.
  using tile_aggregate = counted_aggregate_t<Job>;
  using tile_op = cstd::conditional_t<tallies<Job>, tally_op<typename Job::op_type>, typename Job::op_type&>;
  using tile_prefix_type = cstd::conditional_t<tallies<Job>, tallied_prefix<prefix_type>, prefix_type>;
  using look_back_type = look_back<tile_aggregate, Job::nested, Job::listed>;

  static constexpr bool parks =
      sizeof(acc) <= schedule::largest_parked_type && !(shortened && items < whole_shape().items());
  static constexpr int warp_tile_bytes = part_bytes / rounds;

  /// The shared memory of a tile.
  struct stage {
    cstd::conditional_t<Job::selects, none, tile_scan> runs;
    tile_prefix_type tile_prefix;                // of all earlier tiles
    typename look_back_type::row earlier_tiles;  // of its group
    flat_prefix<tile_aggregate> earlier_groups;
    held<acc> init;
    cstd::conditional_t<Job::counts, flag_counts<typename Job::count_type, warp_tiles>, none> counts;
  };

  // What a warp tile has besides its items. These are bases, so that one which is absent takes no room.
  struct with_tails {
    unsigned tails[warp_lanes];
  };
  struct with_runs {
    typename tile_scan::warp_state runs;
  };
  struct with_map {
    warp_tile_map map;
  };
  struct alignas(unsigned) whole_words {};
  struct warp_tile_state : whole_words,
                           base_if<Job::segmented, with_tails>,
                           base_if<!Job::selects, with_runs>,
                           base_if<Job::listed, with_map> {};
  static constexpr int state_bytes = sizeof(warp_tile_state) > sizeof(unsigned) ? rounds * sizeof(warp_tile_state) : 0;

  /// Those of a warp's items. Results that outgrow their items lie after the first warp tile.
  static constexpr int warp_bytes = in_place ? part_bytes : warp_tile_bytes + warp_tile_items * sizeof(result);

  /// What a lane keeps from step to step.
  struct registers {
    typename tile_scan::kept run;
    typename tile_scan::kept parked_run;
    parked_bytes<parks ? part_bytes : 0,
                 cstd::conditional_t<part_bytes % (warp_lanes * max_vector_bytes) == 0, uint4, unsigned>>
        parked_items;
    parked_bytes<parks ? state_bytes : 0> parked_warp_tiles;
  };
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
