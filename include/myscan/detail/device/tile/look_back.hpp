// How a tile learns what all tiles before it reduce to.
//
// The order of operations is fixed by position: a warp scan within each group of 32 tiles, or in the nested order a
// left fold, then a left fold over the groups. The tile after a group *closes* it: it publishes the group's total.
// A block that takes many tiles resumes the fold over groups from tile to tile. One that takes a single tile starts it
// from a prefix that an earlier block has published, which has the bits that the fold would have given. So does
// every block in a batch of rows, where its last tile may be of another row, or if the board has laps, since the groups
// after that tile may have been overwritten.
#pragma once

#include <myscan/detail/device/job/board.hpp>
#include <myscan/detail/device/warp/lane_row.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Where summaries lie on the board: a slot for each tile, and then `copies` rows with one for each group. Reads of a
/// line that is being written take turns, and all blocks read the latest groups, so they share out the copies.
template <class Count>
struct board_layout {
  Count tile_slots;
  Count row_slots;
  int copies;

  MYSCAN_HOST_DEVICE constexpr board_layout(Count tiles, int accumulator_bytes)
      : tile_slots((tiles + 31) / 32 * 32),
        row_slots((tiles / 32 + 16) / 16 * 16),
        copies(schedule::group_copies(accumulator_bytes)) {}

  MYSCAN_HOST_DEVICE static constexpr Count tile_slot(Count tile) { return tile; }
  MYSCAN_HOST_DEVICE constexpr Count group_slot(int copy, int group) const {
    return tile_slots + copy * row_slots + group;
  }
  MYSCAN_HOST_DEVICE constexpr Count slot_count() const { return group_slot(copies, 0); }
};

/// How far a warp has folded the totals of groups.
template <class Summary>
struct group_fold {
  summary_chain<Summary> total;
  int groups = 0;
};

/// One warp's steps towards the prefix of one tile, which is not the first. Its group is that of the tile before it.
template <class Summary, bool Nested, bool Laps, tuned_for Goal>
class look_back {
  using board = summary_board<Summary, Laps>;
  using snapshot = typename board::snapshot;

 public:
  using layout = cstd::conditional_t<Laps, laps::layout, board_layout<unsigned>>;

  /// The shared memory for `reduce_tiles`.
  using row = cstd::conditional_t<Nested, lane_row<Summary>, none>;

  MYSCAN_DEVICE look_back(const tile_grid<Summary, Laps>& grid, unsigned tile, int lane)
      : board_(grid.board),
        layout_(grid.tiles, sizeof(typename Summary::value_type)),
        copy_(static_cast<int>(blockIdx.x % layout_.copies)),
        group_(static_cast<int>((tile - 1) / warp_lanes)),
        last_(static_cast<int>((tile - 1) % warp_lanes)),
        lane_(lane) {}

  MYSCAN_DEVICE bool closes_group() const { return last_ == warp_lanes - 1; }

  /// The earlier tiles of the group.
  template <class Op>
  MYSCAN_DEVICE Summary reduce_tiles([[maybe_unused]] row& shared, Op& op) const {
    const Summary own = await(layout::tile_slot(group_ * warp_lanes), last_);
    if constexpr (Nested) {
      return shared.fold(op, own, lane_, last_);
    } else {
      return device::summary_in_lane(device::scan_lanes<warp_lanes, Goal>(op, own, lane_, lane_ <= last_), last_);
    }
  }

  /// Does nothing unless the tile closes the group. The first group's total is its prefix.
  MYSCAN_DEVICE void publish(const Summary& s, slot_state state) const {
    if (!closes_group() || lane_ >= layout_.copies) return;
    board_.publish(layout_.group_slot(lane_, group_), s, group_ == 0 ? slot_state::prefix : state);
  }

  /// The same for a prefix, by one lane alone.
  MYSCAN_DEVICE void publish_alone(const Summary& prefix) const {
    for (int copy = 0; closes_group() && copy < layout_.copies; ++copy) {
      board_.publish(layout_.group_slot(copy, group_), prefix, slot_state::prefix);
    }
  }

  /// Extends `fold` to all earlier groups.
  template <class Op>
  MYSCAN_DEVICE void resume(group_fold<Summary>& fold, Op& op) const {
    while (fold.groups < group_) {
      const int count = detail::smaller<int>(group_ - fold.groups, warp_lanes);
      const Summary own = await(layout_.group_slot(copy_, fold.groups), count - 1);
#pragma unroll 1
      for (int i = 0; i < count; ++i) fold.total.append(op, device::summary_in_lane(own, i));
      fold.groups += count;
    }
  }

  /// All earlier groups, from the nearest one whose prefix is published. Lane i watches the i-th one back.
  template <class Op>
  MYSCAN_DEVICE summary_chain<Summary> fold_from_prefix(Op& op) const {
    if (group_ == 0) return {};
    int start = 0;
    const Summary own = poll(layout_.group_slot(copy_, detail::larger(group_ - 1 - lane_, 0)), [&](slot_state state) {
      start = __ffs(static_cast<int>(__ballot_sync(all_lanes, state == slot_state::prefix))) - 1;
      return __all_sync(all_lanes, start >= 0 && (lane_ > start || state != slot_state::pending));
    });
    Summary all = device::summary_in_lane(own, start);
#pragma unroll 1
    for (int i = start - 1; i >= 0; --i) all = device::combine(op, all, device::summary_in_lane(own, i));
    return {all, true};
  }

  /// Joins the earlier `groups` and `tiles`, except in the nested order, where they are levels of their own.
  /// If the tile closes the group, `all` becomes the group's prefix.
  template <class Prefix, class Op>
  MYSCAN_DEVICE Prefix prefix_of(summary_chain<Summary> groups, const Summary& tiles, Op& op, Summary& all) const {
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
  MYSCAN_DEVICE static void pause() {
    if constexpr (Goal == tuned_for::throughput) __nanosleep(schedule::poll_pause_ns);
  }

  /// Reads the lane's `slot` until `done(state)`, which all lanes must agree on: a warp that has split here runs every
  /// later shuffle several times more slowly.
  template <class Done>
  MYSCAN_DEVICE Summary poll(unsigned slot, Done done) const {
    if constexpr (board::slot_words > schedule::most_polled_words) {
      while (!done(board_.state_of(board_.template peek<1>(slot)))) pause();
    }
    for (;; pause()) {
      const snapshot seen = board_.peek(slot);
      if (done(board_.state_of(seen))) return seen.summary();
    }
  }

  /// Lane i gets slot `first + i`, up to `first + last`.
  MYSCAN_DEVICE Summary await(unsigned first, int last) const {
    return poll(first + detail::smaller(lane_, last),
                [](slot_state state) { return __all_sync(all_lanes, state != slot_state::pending); });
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
