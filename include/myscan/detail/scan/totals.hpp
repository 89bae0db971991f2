// How a scan writes totals. A policy is made for each warp tile, before that is scanned. `no_totals` shows its members,
// and segments/numbered.hpp and segments/counted.hpp have the policies for segments.
#pragma once

#include <myscan/detail/device/primitives/nesting.hpp>
#include <myscan/detail/model/identity.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job>
struct no_totals {
  /// Whether totals are picked from the results in shared memory, which must then be inclusive.
  static constexpr bool reads_results = false;

  /// Whether the last thread must stop at the last item.
  static constexpr bool needs_last_sum = false;

  // What tiles publish, how the look-back combines that, and what it yields. A policy may add to the scan's own.
  using tile_aggregate = typename Job::aggregate_type;
  using tile_op = typename Job::op_type&;
  using tile_prefix = prefix_t<Job>;

  /// In the tile's shared memory. Each warp calls `add` with its tail flags, and after a barrier one calls `add_up`.
  template <int WarpTiles>
  struct storage {
    template <class Tile>
    MYSCAN_DEVICE void add(const Tile& /*tile*/, unsigned /*tails*/) {}
    MYSCAN_DEVICE tile_aggregate add_up(const tile_aggregate& own, int /*warp_tiles*/, int /*lane*/) { return own; }
  };

  template <class Tile>
  MYSCAN_DEVICE no_totals(Job& /*job*/, const Tile& /*tile*/) {}

  /// A thread has scanned `count` items, up to the inclusive `sum`.
  template <class Tile, class Held>
  MYSCAN_DEVICE void after_thread(Job& /*job*/, const Tile& /*tile*/, int /*count*/, const Held& /*sum*/) const {}

  /// All lanes have. `shared` is the agent's `block_storage`.
  template <class Shared, class Tile, class Results>
  MYSCAN_DEVICE void after_warp_tile(Job& /*job*/, const Shared& /*shared*/, const Tile& /*tile*/,
                                     Results /*results*/) const {}
};

/// The thread with the last item of a row writes that row's total.
template <class Job>
struct row_totals : no_totals<Job> {
  static constexpr bool needs_last_sum = true;
  using no_totals<Job>::no_totals;

  template <class Tile, class Held>
  MYSCAN_DEVICE void after_thread(Job& job, const Tile& tile, int count, const Held& sum) const {
    if (tile.first() + index_t{tile.thread_first() + count} != tile.place.end) return;
    device::write_at(job.totals, index_t{tile.place.row}, device::object_in(sum));
  }
};

/// Writes the total of a segment with no items, if it has one.
template <class Acc, class Op, class Totals, class Init>
MYSCAN_DEVICE void write_empty_total([[maybe_unused]] Totals& totals, [[maybe_unused]] index_t segment,
                                     [[maybe_unused]] Init& init) {
  if constexpr (is_given<Totals> && is_given<Init>) {
    device::write_at(totals, segment, device::init_of<Acc>(init, segment));
  } else if constexpr (is_given<Totals> && cstd::is_default_constructible_v<Acc>) {
    device::write_at(totals, segment, detail::default_start<typename unflipped<Op>::type, Acc>());
  }
}

template <class Count>
MYSCAN_DEVICE void write_count([[maybe_unused]] Count& target, [[maybe_unused]] index_t count) {
  if constexpr (is_given<Count>) device::write_at(target, 0, count);
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
