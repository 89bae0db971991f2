// The scan of the summaries of a tile's runs, in shared memory and in either order.
//
//   scan_chunk    the warp that has a chunk's runs
//   scan_totals   one warp, after a barrier: returns what the `full` chunks reduce to in lane `Chunks - 1`
//   after_chunk   after another: the inclusive prefix of a chunk within the tile
//   after_run     and of a run within its chunk
#pragma once

#include <myscan/detail/device/warp/lane_row.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A warp scan over each chunk, and one over the chunks.
template <class Summary, int Chunks, int Padding, tuned_for Goal>
class doubling_run_scan {
  using value_type = typename Summary::value_type;
  using unit = packet<sizeof(value_type)>;

 public:
  template <class Op>
  MYSCAN_DEVICE void scan_chunk(Op& op, int chunk, const Summary& run, int lane, bool valid) {
    if constexpr (Summary::segmented) {
      const lane_flags flags = device::gather_flags(run);
      if (lane == 0) flags_[chunk] = flags;
    }
    const value_type prefix = chunks_.scan_chunk(op, chunk, run, lane, valid, warp_lanes - 1).value;
    *reinterpret_cast<unit*>(runs_[chunk][lane]) = device::extract<unit>(words<value_type>::of(prefix));
  }

  template <class Op>
  MYSCAN_DEVICE Summary scan_totals(Op& op, int full, int /*started*/, int lane) {
    return chunks_.template scan_totals<Summary>(op, full, lane);
  }

  MYSCAN_DEVICE Summary after_chunk(int chunk) const { return chunks_.template before<Summary>(chunk + 1); }
  MYSCAN_DEVICE Summary after_run(int chunk, int lane) const {
    return Summary::of(device::extract<value_type>(unit(*reinterpret_cast<const unit*>(runs_[chunk][lane]))),
                       Summary::segmented ? flags_[chunk].up_to(lane) : 0);
  }

 private:
  alignas(unit) char runs_[Chunks][warp_lanes][sizeof(unit) + Padding];
  block_scan<Summary, Chunks, Goal> chunks_;
  lane_flags flags_[Summary::segmented ? Chunks : 1];
};

/// Left folds, for the nested order. One warp takes them all, with a lane for each chunk.
template <class Summary, int Chunks>
class folding_run_scan {
 public:
  template <class Op>
  MYSCAN_DEVICE void scan_chunk(Op& /*op*/, int chunk, const Summary& run, int lane, bool valid) {
    runs_[chunk].fill(run, lane, valid);
  }

  template <class Op>
  MYSCAN_DEVICE Summary scan_totals(Op& op, int full, int started, int lane) {
    if (lane < started) runs_[lane].scan(op);
    chunks_.fill(lane < full ? runs_[lane].at(warp_lanes - 1) : Summary::unfilled(), lane, lane < full);
    __syncwarp();
    if (lane != Chunks - 1) return Summary::unfilled();
    chunks_.scan(op);
    return chunks_.at(Chunks - 1);
  }

  MYSCAN_DEVICE Summary after_chunk(int chunk) const { return chunks_.at(chunk); }
  MYSCAN_DEVICE Summary after_run(int chunk, int lane) const { return runs_[chunk].at(lane); }

 private:
  lane_row<Summary> runs_[Chunks];
  lane_row<Summary, Chunks> chunks_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
