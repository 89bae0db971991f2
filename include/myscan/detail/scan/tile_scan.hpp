// The scan of the summaries of a tile's runs, in either order. The class is the tile's share of it, in shared memory.
// A `chunk` is that of one chunk, which only its warp uses, and `kept` that of one lane, in registers.
//
//   scan_chunk    the warp that has a chunk's runs
//   scan_totals   one warp, after a barrier: returns what the `full` chunks reduce to in lane `Chunks - 1`
//   after_chunk   after another: the inclusive prefix of a chunk within the tile
//   before_run    what precedes a run, other than the first, within its chunk
#pragma once

#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A warp scan over each chunk, and one over the chunks. A warp with one chunk may keep its prefixes `InRegisters`.
template <class Summary, int Chunks, bool InRegisters>
class doubling_run_scan {
  using value_type = typename Summary::value_type;
  using unit = packet<sizeof(value_type)>;

 public:
  using chunk = cstd::conditional_t<InRegisters, none, unit[warp_lanes]>;
  using kept = cstd::conditional_t<InRegisters, words<value_type>, none>;

  template <class Op>
  MYSCAN_DEVICE void scan_chunk(Op& op, int number, [[maybe_unused]] chunk& runs, [[maybe_unused]] kept& own,
                                const Summary& run, int lane, bool valid) {
    if constexpr (Summary::segmented) {
      const lane_flags flags = device::gather_flags(run);
      if (lane == 0) flags_[number] = flags;
    }
    const value_type prefix = chunks_.scan_chunk(op, number, run, lane, valid, warp_lanes - 1).value;
    if constexpr (InRegisters) {
      own = words<value_type>::of(device::shuffle_up(prefix, 1));
    } else {
      runs[lane] = device::extract<unit>(words<value_type>::of(prefix));
    }
  }

  template <class Op>
  MYSCAN_DEVICE Summary scan_totals(Op& op, int full, int lane) {
    return chunks_.template scan_totals<Summary>(op, full, lane);
  }

  MYSCAN_DEVICE Summary after_chunk(int number) const { return chunks_.template before<Summary>(number + 1); }

  MYSCAN_DEVICE Summary before_run(int number, [[maybe_unused]] const chunk& runs, [[maybe_unused]] const kept& own,
                                   int lane) const {
    const unsigned flags = Summary::segmented ? flags_[number].up_to(lane - 1) : 0;
    if constexpr (InRegisters) {
      return Summary::of(own.get(), flags);
    } else {
      return Summary::of(device::extract<value_type>(unit(runs[lane - 1])), flags);
    }
  }

 private:
  block_scan<Summary, Chunks> chunks_;
  lane_flags flags_[Summary::segmented ? Chunks : 1];
};

/// Left folds, for the nested order.
template <class Summary, int Chunks>
class folding_run_scan {
 public:
  using chunk = lane_row<Summary>;
  using kept = none;

  template <class Op>
  MYSCAN_DEVICE void scan_chunk(Op& op, int number, chunk& runs, kept /*own*/, const Summary& run, int lane,
                                bool valid) {
    runs.fill(run, lane, valid);
    __syncwarp();
    if (lane == 0) {
      runs.scan(op);
      totals_[number] = words<Summary>::of(runs.at(warp_lanes - 1));
    }
    __syncwarp();
  }

  template <class Op>
  MYSCAN_DEVICE Summary scan_totals(Op& op, int full, int lane) {
    chunks_.fill(lane < full ? totals_[lane].get() : Summary::unfilled(), lane, lane < full);
    __syncwarp();
    if (lane != Chunks - 1) return Summary::unfilled();
    chunks_.scan(op);
    return chunks_.at(Chunks - 1);
  }

  MYSCAN_DEVICE Summary after_chunk(int number) const { return chunks_.at(number); }

  MYSCAN_DEVICE Summary before_run(int /*number*/, const chunk& runs, kept /*own*/, int lane) const {
    return runs.at(lane - 1);
  }

 private:
  words<Summary> totals_[Chunks];
  lane_row<Summary, Chunks> chunks_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
