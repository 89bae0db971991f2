// Counts and finds the flags of a warp tile: tail flags, or those of selected items. Each lane has a word with the
// flags of its own items.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Given that lane r holds the flags of a warp tile's items 32 r to 32 r + 31, returns those of the lane's own items.
template <int ThreadItems>
MYSCAN_DEVICE unsigned thread_flags(unsigned row_bits, int lane) {
  const int first = lane * ThreadItems;
  const unsigned low = __shfl_sync(all_lanes, row_bits, first / warp_lanes);
  const unsigned high = __shfl_sync(all_lanes, row_bits, first / warp_lanes + 1);
  return __funnelshift_r(low, high, first) & (~0U >> (32 - ThreadItems));
}

/// The sum over the lanes up to this one.
MYSCAN_DEVICE int sum_up_to(int own, int lane) {
  cstd::plus<> plus;
  return device::scan_lanes(plus, aggregate<int, false>{own}, lane, true).value;
}

/// Adds up a `Count` of each thread's flags over a tile. A barrier must lie before `add_up`, and another after it.
template <class Count, int WarpTiles>
class flag_counts {
  using sum = aggregate<Count, false>;

 public:
  /// Called by the warp tile's warp. Returns the sum of the lanes up to this one.
  MYSCAN_DEVICE Count add_warp_tile(int warp_tile, Count own, int lane) {
    cstd::plus<> plus;
    return sums_.scan_warp_tile(plus, warp_tile, sum{own}, lane, true, warp_lanes - 1).value;
  }

  /// Called by one warp. Lane i gets the sum of the warp tiles up to the i-th.
  MYSCAN_DEVICE Count add_up(int warp_tiles, int lane) {
    cstd::plus<> plus;
    return sums_.template scan_totals<sum>(plus, warp_tiles, lane).value;
  }

  MYSCAN_DEVICE Count through(int warp_tile) const { return sums_.template before<sum>(warp_tile + 1).value; }
  MYSCAN_DEVICE Count before(int warp_tile) const { return warp_tile > 0 ? through(warp_tile - 1) : Count{}; }

 private:
  block_scan<sum, WarpTiles> sums_;
};

/// Finds a warp tile's flagged items by their rank, with shuffles alone. A whole warp takes each step, and the answers
/// mean nothing for a rank of `count` or more.
template <int ThreadItems>
struct ranked_flags {
  unsigned own;
  int before;  // the flags of the lanes before this one
  int count;

  MYSCAN_DEVICE ranked_flags(unsigned flags, int lane) : own(flags) {
    const int through = device::sum_up_to(__popc(flags), lane);
    before = through - __popc(flags);
    count = device::shuffle(through, warp_lanes - 1);
  }

  MYSCAN_DEVICE int lane_of(int rank) const {
    int lane = 0;
#pragma unroll
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      if (device::shuffle(before, lane + step) <= rank) lane += step;
    }
    return lane;
  }

  MYSCAN_DEVICE int item_of(int rank) const {
    const int lane = lane_of(rank);
    return lane * ThreadItems + device::place_of_bit(device::shuffle(own, lane), rank - device::shuffle(before, lane));
  }

  struct rest {
    int rank;        // the number of flags before an item
    unsigned flags;  // its own in bit 0, and then those of its lane's later items
  };

  MYSCAN_DEVICE rest from(int item) const {
    const auto lane = static_cast<int>(static_cast<unsigned>(item) / ThreadItems);
    const unsigned all = device::shuffle(own, lane);
    const unsigned later = all >> (item - lane * ThreadItems);
    return {device::shuffle(before, lane) + __popc(all) - __popc(later), later};
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
