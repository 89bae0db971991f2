// The segments policy of a scan says where its tiles lie, how their items are loaded and stored, where segments end,
// and which policies deliver the init and write the totals.
//
// `single_segment` is the policy of a plain scan, and has the defaults. A kind of segment derives from
// `flagged_segments`, and hides the members in which it differs. See segments/equal_lengths.hpp for a short one.
#pragma once

#include <myscan/detail/device/look_back/tile_state.hpp>
#include <myscan/detail/device/tile/bounds.hpp>
#include <myscan/detail/device/tile/part.hpp>
#include <myscan/detail/scan/init.hpp>
#include <myscan/detail/scan/totals.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct single_segment {
  static constexpr bool has_tails = false;        // whether it has `tail_flags`
  static constexpr bool numbered = false;         // whether it can find the number of an item's segment
  static constexpr bool counted = false;          // whether the scan counts the segments
  static constexpr bool reads_array = false;      // whether it reads an element for each item
  static constexpr bool sized_on_device = false;  // whether it has `settle()`, which returns the number of items
  static constexpr bool scattered = false;        // whether each warp tile may lie somewhere else
  static constexpr bool fixed_tiles = false;      // whether the host relies on one size of tile

  template <class Aggregate>
  using tile_state = flat_tile_state<Aggregate>;
  template <class Job>
  using init_policy = common_init<Job>;
  template <class Job>
  using totals_policy = cstd::conditional_t<Job::has_totals, row_totals<Job>, no_totals<Job>>;

  /// What a warp tile has in shared memory.
  struct storage {};

  // Where tiles lie, among `size` items.

  MYSCAN_HOST_DEVICE static index_t row_length(index_t size) { return size; }
  MYSCAN_HOST_DEVICE static index_t count_tiles(index_t size, int tile_items) {
    return detail::ceil_div<index_t>(size, tile_items);
  }
  MYSCAN_DEVICE static tile_place place_of(unsigned tile, int tile_items, index_t size) {
    return {0, tile, index_t{tile} * tile_items, size};
  }
  template <class State>
  MYSCAN_DEVICE static State state_of_row(const State& all, unsigned /*row*/) {
    return all;
  }

  /// Whether the items lie end to end, and if so where the first one does.
  MYSCAN_DEVICE static bool is_packed() { return true; }
  MYSCAN_DEVICE static index_t origin() { return 0; }

  // The steps of a warp. They reach the policy itself through the job.

  template <class Job, class Part>
  MYSCAN_DEVICE static void load(Job& job, const Part& part) {
    part.template load<typename Job::value_type>(job.in, job.segments.origin());
  }

  template <class Job, class Part>
  MYSCAN_DEVICE static void find_tails(Job& /*job*/, const Part& /*part*/) {}

  /// Bit i says that the lane's item i ends a segment.
  template <class Tile>
  MYSCAN_DEVICE static unsigned tails_of(const Tile& /*tile*/) {
    return 0;
  }

  template <class Job, class Tile, class Results>
  MYSCAN_DEVICE static void store(Job& job, const Tile& tile, Results results) {
    if (tile.count <= 0) return;
    device::store_items<Tile::capacity>(job.out + (job.segments.origin() + tile.first()), results,
                                        item_range{tile.count}, tile.lane);
  }
};

template <>
inline constexpr bool is_built_in<single_segment> = true;

/// A kind that derives from this has `tail_flags<ThreadItems>(first, size, lane)`. A whole warp calls that for the warp
/// tile from item `first` on, and each lane gets the flags of its own items.
///
/// Tail flags rather than head flags let the output overwrite the keys: a tile reads the next tile's first key before
/// it publishes its aggregate, and the next tile stores nothing until it has seen that aggregate.
struct flagged_segments : single_segment {
  static constexpr bool has_tails = true;

  struct storage {
    unsigned tails[warp_lanes];
  };

  template <class Job, class Part>
  MYSCAN_DEVICE static void find_tails(Job& job, const Part& part) {
    using tile_type = typename Part::warp_tile;
    part.for_each_warp_tile([&](const tile_type& tile) {
      tile.storage.tails[tile.lane] =
          job.segments.template tail_flags<tile_type::layout::thread_items>(tile.first(), job.size, tile.lane);
    });
  }

  template <class Tile>
  MYSCAN_DEVICE static unsigned tails_of(const Tile& tile) {
    return tile.storage.tails[tile.lane];
  }
};

/// Whether a scan must find out which segment an item belongs to.
template <class Job>
inline constexpr bool needs_segment_numbers =
    Job::segments_type::numbered && (Job::has_totals || is_init_sequence<decltype(Job::init)>);

}  // namespace detail::device
MYSCAN_END_NAMESPACE
