// A *mark* is a bit for an item: that it is selected, or ends a segment. Each lane has a word with those of its run.
#pragma once

#include <myscan/detail/device/warp/group_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

using mark_count = summary<int, false>;

/// Counts the marks in a tile's chunks. A barrier must lie before `add_up`, and another after it.
template <int Chunks>
class mark_counts {
 public:
  /// Called by the chunk's warp. Returns how many marks the lanes up to this one have.
  MYSCAN_DEVICE int add_chunk(int chunk, unsigned marks, int lane) {
    cstd::plus<> plus;
    return sums_.scan_chunk(plus, chunk, mark_count{__popc(marks)}, lane, true, warp_lanes - 1).value;
  }

  /// Called by one warp. Lane i gets how many the chunks up to the i-th have.
  MYSCAN_DEVICE int add_up(int chunks, int lane) {
    cstd::plus<> plus;
    return sums_.template scan_totals<mark_count>(plus, chunks, lane).value;
  }

  MYSCAN_DEVICE int before(int chunk) const { return chunk > 0 ? sums_.template before<mark_count>(chunk).value : 0; }
  MYSCAN_DEVICE int in(int chunk) const { return before(chunk + 1) - before(chunk); }

 private:
  block_scan<mark_count, Chunks> sums_;
};

/// Finds a chunk's marks by their rank, with no memory. A whole warp takes each step.
template <int Run>
class ranked_marks {
  unsigned marks_;
  int before_;  // the marks of the lanes before this one

 public:
  int count;

  MYSCAN_DEVICE ranked_marks(unsigned marks, int lane) : marks_(marks) {
    cstd::plus<> plus;
    const int through = device::scan_lanes(plus, mark_count{__popc(marks)}, lane, true).value;
    before_ = through - __popc(marks);
    count = device::shuffle(through, warp_lanes - 1);
  }

  /// Means nothing for a rank of `count` or more.
  MYSCAN_DEVICE int item_of(int rank) const {
    int lane = 0;
#pragma unroll
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      if (device::shuffle(before_, lane + step) <= rank) lane += step;
    }
    return lane * Run + device::place_of_bit(device::shuffle(marks_, lane), rank - device::shuffle(before_, lane));
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
