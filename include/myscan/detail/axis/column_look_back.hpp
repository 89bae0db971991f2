// How a block tile learns the prefix of each of its columns.
//
// The block tiles of each group are reduced from left to right, and so are the groups. As in look_back.hpp, the block
// tile after a group closes it, and starts from the nearest inclusive prefix. A group's first block tile is an
// inclusive prefix within its group, so one function serves both levels.
#pragma once

#include <myscan/detail/axis/tile_state.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// The steps of one block tile, each for a warp of its own. A node is a block tile or a group.
template <class State>
class column_look_back {
  using aggregate_type = typename State::aggregate_type;
  using value_type = typename aggregate_type::value_type;
  static constexpr int window = order::group_block_tiles;
  static constexpr int value_words = words<value_type>::count;

 public:
  MYSCAN_DEVICE column_look_back(const State& state, const warp_tile& own, int lane)
      : descriptors_(state.of_strip(own.strip)),
        last_group_(state.where.group_node(own.block_tile / window) - 1),
        block_tile_(own.block_tile),
        width_(own.width),
        lane_(lane) {}

  MYSCAN_DEVICE void publish_block_tile(int column, const value_type& total) const {
    publish(block_tile_, column, total, block_tile_ % window == 0);
  }

  /// Sets `sums` to the earlier block tiles of the group. A group's first block tile has none, and closes the group
  /// before it.
  template <class Op>
  MYSCAN_DEVICE void reduce_block_tiles(Op& op, words<value_type>* sums) const {
    if (block_tile_ == 0) return;
    reduce(op, block_tile_ - 1, static_cast<int>((block_tile_ - 1) % window) + 1,
           [&](int column, const value_type& sum) {
             if (block_tile_ % window == 0) publish(last_group_, column, sum, block_tile_ == window);
             sums[column] = words<value_type>::of(sum);
           });
  }

  /// The same for the earlier groups.
  template <class Op>
  MYSCAN_DEVICE void reduce_groups(Op& op, words<value_type>* sums) const {
    if (block_tile_ < window) return;
    reduce(op, last_group_, static_cast<int>(block_tile_ / window), [&](int column, const value_type& sum) {
      if (block_tile_ % window == 0) publish(last_group_, column, sum, true);
      sums[column] = words<value_type>::of(sum);
    });
  }

 private:
  MYSCAN_DEVICE void publish(index_t node, int column, const value_type& value, bool is_prefix) const {
    descriptors_(node, column).publish({value}, is_prefix ? tile_status::inclusive : tile_status::partial);
  }

  /// Reduces from the nearest inclusive prefix among the `count` nodes up to `last`, and calls `use(column, sum)` in
  /// one lane for each column. A lane polls one word of one column, so a whole window fits its registers, whatever the
  /// type.
  template <class Op, class Use>
  MYSCAN_DEVICE void reduce(Op& op, index_t last, int count, Use use) const {
    constexpr int together = warp_lanes / value_words;
    const int first_lane = detail::smaller(lane_ / value_words, together - 1) * value_words;
#pragma unroll 1
    for (int first = 0; first < width_; first += together) {
      const int column = first + first_lane / value_words;
      unsigned seen[window] = {};
      const int start = await(seen, last, detail::smaller(column, width_ - 1), count, first_lane);

      value_type sum = device::placeholder<value_type>();
      [[maybe_unused]] constexpr int copies = is_built_in_op<value_type, Op> ? window : 1;
#pragma unroll copies
      for (int back = window - 1; back >= 0; --back) {
        words<value_type> node;
#pragma unroll
        for (int i = 0; i < value_words; ++i) {
          node.word[i] = value_words == 1 ? seen[window - 1] : __shfl_sync(all_lanes, seen[window - 1], first_lane + i);
        }
#pragma unroll
        for (int i = window - 1; i > 0; --i) seen[i] = seen[i - 1];  // a loop cannot index registers
        sum = device::combine_if(back < start, op, sum, node.get());
      }
      if (lane_ == first_lane && column < width_) use(column, sum);
    }
  }

  /// Returns how far back from the `last` node the nearest prefix is, once all nodes after it are published.
  MYSCAN_DEVICE int await(unsigned (&seen)[window], index_t last, int column, int count, int first_lane) const {
    typename descriptor<aggregate_type>::snapshot snapshots[window] = {};
    const auto node = [&](int back) { return descriptors_(last - back, column); };
    bool waits = false;  // for a node: only those that are invalid are then polled again
    for (;; __nanosleep(schedule::poll_pause_ns)) {
#pragma unroll
      for (int back = 0; back < window; ++back) {
        if (back < count && !(waits && node(back).status_of(snapshots[back]) != tile_status::invalid)) {
          snapshots[back] = node(back).template peek<1>(lane_ % value_words);
        }
      }
      int start = -1;
      waits = false;
#pragma unroll
      for (int back = window - 1; back >= 0; --back) {
        seen[back] = snapshots[back].value.word[0];
        const tile_status status = node(back).status_of(snapshots[back]);
        if (status == tile_status::partial) continue;
        waits = status == tile_status::invalid;
        start = waits ? -1 : back;
      }
      const bool words_agree = value_words == 1 || start == __shfl_sync(all_lanes, start, first_lane);
      if (__all_sync(all_lanes, start >= 0 && words_agree)) return start;
    }
  }

  typename State::strip descriptors_;
  index_t last_group_;  // the node of the one before this block tile's
  unsigned block_tile_;
  int width_;
  int lane_;
};

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
