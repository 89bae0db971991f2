// A *mark* is a bit for an item: that it is selected, or ends a segment. Each lane has a word with those of its run.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// The sum over the lanes up to this one.
MYSCAN_DEVICE int sum_up_to(int own, int lane) {
  cstd::plus<> plus;
  return device::scan_lanes(plus, summary<int, false>{own}, lane, true).value;
}

/// Adds up a `Count` of the marks of each run in a tile. A barrier must lie before `add_up`, and another after it.
template <class Count, int Chunks>
class mark_counts {
  using sum = summary<Count, false>;

 public:
  /// Called by the chunk's warp. Returns the sum of the lanes up to this one.
  MYSCAN_DEVICE Count add_chunk(int chunk, Count own, int lane) {
    cstd::plus<> plus;
    return sums_.scan_chunk(plus, chunk, sum{own}, lane, true, warp_lanes - 1).value;
  }

  /// Called by one warp. Lane i gets the sum of the chunks up to the i-th.
  MYSCAN_DEVICE Count add_up(int chunks, int lane) {
    cstd::plus<> plus;
    return sums_.template scan_totals<sum>(plus, chunks, lane).value;
  }

  MYSCAN_DEVICE Count through(int chunk) const { return sums_.template before<sum>(chunk + 1).value; }
  MYSCAN_DEVICE Count before(int chunk) const { return chunk > 0 ? through(chunk - 1) : Count{}; }

 private:
  block_scan<sum, Chunks> sums_;
};

/// Finds a chunk's marks by their rank, with no memory. A whole warp takes each step, and the answers mean nothing for
/// a rank of `count` or more.
template <int Run>
struct ranked_marks {
  unsigned own;
  int before;  // the marks of the lanes before this one
  int count;

  MYSCAN_DEVICE ranked_marks(unsigned marks, int lane) : own(marks) {
    const int through = device::sum_up_to(__popc(marks), lane);
    before = through - __popc(marks);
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
    return lane * Run + device::place_of_bit(device::shuffle(own, lane), rank - device::shuffle(before, lane));
  }

  /// The other way, or -1 for an item with no mark.
  MYSCAN_DEVICE int rank_of(int item) const {
    const auto lane = static_cast<int>(static_cast<unsigned>(item) / Run);
    const unsigned up_to = device::shuffle(own, lane) << (31 - (item - lane * Run));
    const int rank = device::shuffle(before, lane) + __popc(up_to) - 1;
    return lane < warp_lanes && up_to >> 31 != 0 ? rank : -1;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
