// How a tile learns what all tiles before it reduce to.
//
// The order of operations is fixed by position: a warp scan within each group of 32 tiles, or in the nested order a
// left fold, then a left fold over the groups. The tile after a group *closes* it: it publishes the group's total.
// A tile starts the fold over groups from a prefix that an earlier tile has published, which has the bits that the
// whole fold would have given.
#pragma once

#include <myscan/detail/device/look_back/descriptors.hpp>
#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Where aggregates lie on the tile state: a slot for each tile, and then several rows with one for each group. All
/// blocks read the latest groups, so they share out those copies.
template <class Count>
struct flat_slots {
  Count tile_slots;
  Count row_slots;

  MYSCAN_HOST_DEVICE constexpr explicit flat_slots(Count tiles)
      : tile_slots((tiles + 31) / 32 * 32), row_slots((tiles / 32 + 16) / 16 * 16) {}

  MYSCAN_HOST_DEVICE static constexpr Count tile_slot(Count tile) { return tile; }
  MYSCAN_HOST_DEVICE constexpr Count group_slot(int copy, unsigned group) const {
    return tile_slots + copy * row_slots + device::spread(group, static_cast<unsigned>(row_slots));
  }
  MYSCAN_HOST_DEVICE constexpr Count slot_count() const { return group_slot(schedule::group_copies, 0); }
};

/// One warp's steps towards the prefix of one tile, which is not the first. Its group is that of the tile before it.
template <class Aggregate, bool Nested, bool Laps>
class look_back {
  using board = descriptor_array<Aggregate, Laps>;
  using snapshot = typename board::snapshot;

 public:
  using layout = cstd::conditional_t<Laps, laps::layout, flat_slots<unsigned>>;

  /// The shared memory for `reduce_tiles`.
  using row = cstd::conditional_t<Nested, serial_scan<Aggregate>, none>;

  MYSCAN_DEVICE look_back(const tile_grid<Aggregate, Laps>& grid, unsigned tile, int lane)
      : board_(grid.board),
        layout_(grid.tiles),
        copy_(static_cast<int>(blockIdx.x % schedule::group_copies)),
        group_(static_cast<int>((tile - 1) / warp_lanes)),
        last_(static_cast<int>((tile - 1) % warp_lanes)),
        lane_(lane) {}

  MYSCAN_DEVICE bool closes_group() const { return last_ == warp_lanes - 1; }

  /// The earlier tiles of the group.
  template <class Op>
  MYSCAN_DEVICE Aggregate reduce_tiles([[maybe_unused]] row& shared, Op& op) const {
    if (!closes_group()) await_older_groups();
    const Aggregate own = poll(layout::tile_slot(group_ * warp_lanes) + detail::smaller(lane_, last_),
                               [](tile_status state) { return state == tile_status::invalid; });
    if constexpr (Nested) {
      return shared.reduce(op, own, lane_, last_);
    } else {
      return device::aggregate_in_lane(device::scan_lanes(op, own, lane_, lane_ <= last_), last_);
    }
  }

  /// Does nothing unless the tile closes the group. The first group's total is its prefix.
  MYSCAN_DEVICE void publish(const Aggregate& s, tile_status state) const {
    if (!closes_group() || lane_ >= schedule::group_copies) return;
    board_.publish(layout_.group_slot(lane_, group_), s, group_ == 0 ? tile_status::inclusive : state);
  }

  /// All earlier groups, from the nearest one whose prefix is published. Lane i watches the i-th one back.
  template <class Op>
  MYSCAN_DEVICE flat_prefix<Aggregate> reduce_groups(Op& op) const {
    if (group_ == 0) return {};
    await_older_groups();
    int start = 0;
    const Aggregate own =
        poll(layout_.group_slot(copy_, detail::larger(group_ - 1 - lane_, 0)), [&](tile_status state) {
          start = __ffs(static_cast<int>(__ballot_sync(all_lanes, state == tile_status::inclusive))) - 1;
          return start < 0 || (lane_ < start && state == tile_status::invalid);
        });
    Aggregate all = device::aggregate_in_lane(own, start);
#pragma unroll 1
    for (int i = start - 1; i >= 0; --i) all = device::combine(op, all, device::aggregate_in_lane(own, i));
    return {all, true};
  }

  /// Combines the earlier `groups` and `tiles`, except in the nested order, where they are levels of their own.
  /// If the tile closes the group, `all` becomes the group's prefix.
  template <class Prefix, class Op>
  MYSCAN_DEVICE Prefix prefix_of(flat_prefix<Aggregate> groups, const Aggregate& tiles, Op& op, Aggregate& all) const {
    Prefix prefix;
    if (Nested && !closes_group() && groups.filled) {
      prefix.append(op, groups.sum);
      groups = {};
    }
    groups.append(op, tiles);
    all = groups.sum;
    prefix.append(op, all);
    return prefix;
  }

 private:
  /// Polls delay the writes that they wait for, so a tile that has long to wait watches a single word, and seldom.
  MYSCAN_DEVICE void await_older_groups() const {
    if (group_ <= schedule::group_lag) return;
    const unsigned slot = layout_.group_slot(copy_, group_ - 1 - schedule::group_lag);
    while (__any_sync(all_lanes, board_.state_of(board_.template peek<1>(slot)) == tile_status::invalid)) {
      __nanosleep(schedule::lag_pause_ns);
    }
  }

  /// Reads the lane's `slot` again while it `lacks(state)`. The warp stays together: one that has split here runs
  /// every later shuffle several times more slowly.
  template <class Lacks>
  MYSCAN_DEVICE Aggregate poll(unsigned slot, Lacks lacks) const {
    if constexpr (board::slot_words > schedule::most_polled_words) poll_words<1>(slot, lacks);
    return poll_words<board::slot_words>(slot, lacks).aggregate();
  }

  template <int Words, class Lacks>
  MYSCAN_DEVICE snapshot poll_words(unsigned slot, Lacks lacks) const {
    snapshot seen{};
    for (bool again = true;;) {
      if (again) seen = board_.template peek<Words>(slot);
      again = lacks(board_.state_of(seen));
      if (!__any_sync(all_lanes, again)) return seen;
    }
  }

  const board& board_;
  layout layout_;
  int copy_;  // of the groups, which this block reads
  int group_;
  int last_;  // the place of the previous tile in it
  int lane_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
