// How a tile learns its prefix: the aggregate of all tiles before it.
//
// The order of operations is fixed by position. The 32 tiles of a *group* are reduced by a warp scan, or in the nested
// order from left to right, and groups are reduced from left to right. The tile after a group *closes* it: it publishes
// the group's aggregate, and then its inclusive prefix. A tile starts from the nearest such prefix, which has the bits
// that reducing all groups would have given.
#pragma once

#include <myscan/detail/device/look_back/tile_state.hpp>
#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's steps in the look-back of a tile.
template <class State, class Prefix, bool Nested>
class look_back {
  using aggregate_type = typename State::aggregate_type;

 public:
  struct storage {
    Prefix prefix;  // of a tile other than the first, after `find_prefix` and a barrier
    cstd::conditional_t<Nested, serial_scan<aggregate_type>, none> earlier_tiles;
    flat_prefix<aggregate_type> earlier_groups;
  };

  MYSCAN_DEVICE look_back(const State& state, storage& shared, unsigned tile, int lane)
      : state_(state),
        shared_(shared),
        tile_(tile),
        group_(static_cast<int>((tile - 1) / group_tiles)),
        last_(static_cast<int>((tile - 1) % group_tiles)),
        lane_(lane) {}

  /// One thread publishes the tile's own aggregate, if another tile follows.
  MYSCAN_DEVICE void publish(const aggregate_type& own) const {
    if (tile_ + 1 < state_.tiles) state_.of_tile(tile_).publish(own);
  }

  /// Called by all `warps` of the block. One reduces the earlier tiles of the group while another reduces the earlier
  /// groups. Neither is the first warp, which is publishing, unless there are only two.
  template <class Op>
  MYSCAN_DEVICE void find_prefix(Op& op, int warp, int warps) const {
    if (tile_ > 0) {
      aggregate_type tiles = aggregate_type::unfilled();
      if (warp == 1) {
        tiles = reduce_tiles(op);
        publish_group(tiles, tile_status::partial);
      } else if (warp == (warps > 2 ? 2 : 0)) {
        const flat_prefix<aggregate_type> groups = reduce_groups(op);
        if (lane_ == 0) shared_.earlier_groups = groups;
      }
      device::sync_warps(warps);
      if (warp == 1) publish_group(set_prefix(op, shared_.earlier_groups, tiles), tile_status::inclusive);
    }
    if (warp == 1) state_.release(tile_, closes_group(), lane_);
  }

 private:
  MYSCAN_DEVICE bool closes_group() const { return last_ == group_tiles - 1; }

  /// The copy of a group's descriptor that this block reads.
  MYSCAN_DEVICE descriptor<aggregate_type> of_group(int group) const {
    return state_.of_group(static_cast<int>(blockIdx.x % schedule::group_copies), group);
  }

  /// Does nothing unless the tile closes the group. The first group's aggregate is its prefix.
  MYSCAN_DEVICE void publish_group(const aggregate_type& value, tile_status status) const {
    if (!closes_group() || lane_ >= schedule::group_copies) return;
    state_.of_group(lane_, group_).publish(value, group_ == 0 ? tile_status::inclusive : status);
  }

  template <class Op>
  MYSCAN_DEVICE aggregate_type reduce_tiles(Op& op) const {
    if (!closes_group()) await_older_groups();
    const aggregate_type own = poll(state_.of_tile(group_ * group_tiles + detail::smaller(lane_, last_)),
                                    [](tile_status status) { return status == tile_status::invalid; });
    if constexpr (Nested) {
      return shared_.earlier_tiles.reduce(op, own, lane_, last_);
    } else {
      return device::aggregate_in_lane(device::scan_lanes(op, own, lane_, lane_ <= last_), last_);
    }
  }

  /// Starts from the nearest group whose prefix is published. Lane i watches the i-th group back.
  template <class Op>
  MYSCAN_DEVICE flat_prefix<aggregate_type> reduce_groups(Op& op) const {
    if (group_ == 0) return {};
    await_older_groups();
    int start = 0;
    const aggregate_type own = poll(of_group(detail::larger(group_ - 1 - lane_, 0)), [&](tile_status status) {
      start = __ffs(static_cast<int>(__ballot_sync(all_lanes, status == tile_status::inclusive))) - 1;
      return start < 0 || (lane_ < start && status == tile_status::invalid);
    });
    aggregate_type all = device::aggregate_in_lane(own, start);
#pragma unroll 1
    for (int i = start - 1; i >= 0; --i) all = device::combine(op, all, device::aggregate_in_lane(own, i));
    return {all, true};
  }

  /// Combines the earlier `groups` and `tiles`, except in the nested order, where they are levels of their own. Returns
  /// the group's inclusive prefix, if the tile closes it.
  template <class Op>
  MYSCAN_DEVICE aggregate_type set_prefix(Op& op, flat_prefix<aggregate_type> groups,
                                          const aggregate_type& tiles) const {
    Prefix prefix;
    if (Nested && !closes_group() && groups.filled) {
      prefix.append(op, groups.sum);
      groups = {};
    }
    groups.append(op, tiles);
    prefix.append(op, groups.sum);
    if (lane_ == 0) shared_.prefix = prefix;
    return groups.sum;
  }

  /// Polls delay the writes that they wait for, so a tile that has long to wait watches a single word, and seldom.
  MYSCAN_DEVICE void await_older_groups() const {
    if (group_ <= schedule::group_lag || state_.tiles <= schedule::few_tiles) return;
    const descriptor<aggregate_type> older = of_group(group_ - 1 - schedule::group_lag);
    while (__any_sync(all_lanes, older.status_of(older.template peek<1>()) == tile_status::invalid)) {
      __nanosleep(schedule::lag_pause_ns);
    }
  }

  /// Reads the lane's descriptor again while it `lacks(status)`. The warp stays together, since one that has split here
  /// takes several times as long over every later shuffle.
  template <class Lacks>
  MYSCAN_DEVICE static aggregate_type poll(const descriptor<aggregate_type>& watched, Lacks lacks) {
    typename descriptor<aggregate_type>::snapshot seen{};
    for (bool again = true;;) {
      if (again) seen = watched.peek();
      again = lacks(watched.status_of(seen));
      if (!__any_sync(all_lanes, again)) return seen.aggregate();
    }
  }

  const State& state_;
  storage& shared_;
  unsigned tile_;
  int group_;  // of the previous tile
  int last_;   // the place of the previous tile in that group
  int lane_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
