// The scan of the aggregates of a tile's runs, in either order. The class is the tile's share of it, in shared memory.
// A `warp_state` is that of one warp tile, which only its warp uses, and `kept` that of one lane, in registers.
//
//   scan_warp_tile    the warp that has a warp tile's runs
//   scan_totals   one warp, after a barrier: returns what the `full` warp tiles reduce to in lane `WarpTiles - 1`
//   after_warp_tile   after another: the inclusive prefix of a warp tile within the tile
//   before_thread    what precedes a run, other than the first, within its warp tile
#pragma once

#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A warp scan over each warp tile, and one over the warp tiles. A warp with one warp tile may keep its prefixes
/// `InRegisters`.
template <class Aggregate, int WarpTiles, bool InRegisters>
class tree_tile_scan {
  using value_type = typename Aggregate::value_type;
  using unit = byte_vector<sizeof(value_type)>;

 public:
  using warp_state = cstd::conditional_t<InRegisters, none, unit[warp_lanes]>;
  using kept = cstd::conditional_t<InRegisters, words<value_type>, none>;

  template <class Op>
  MYSCAN_DEVICE void scan_warp_tile(Op& op, int number, [[maybe_unused]] warp_state& prefixes,
                                    [[maybe_unused]] kept& own, const Aggregate& aggregate, int lane, bool valid) {
    if constexpr (Aggregate::segmented) {
      const lane_flags flags = device::gather_flags(aggregate);
      if (lane == 0) flags_[number] = flags;
    }
    const value_type prefix = warp_tiles_.scan_warp_tile(op, number, aggregate, lane, valid, warp_lanes - 1).value;
    if constexpr (InRegisters) {
      own = words<value_type>::of(device::shuffle_up(prefix, 1));
    } else {
      prefixes[lane] = device::extract<unit>(words<value_type>::of(prefix));
    }
  }

  template <class Op>
  MYSCAN_DEVICE Aggregate scan_totals(Op& op, int full, int lane) {
    return warp_tiles_.template scan_totals<Aggregate>(op, full, lane);
  }

  MYSCAN_DEVICE Aggregate after_warp_tile(int number) const {
    return warp_tiles_.template before<Aggregate>(number + 1);
  }

  MYSCAN_DEVICE Aggregate before_thread(int number, [[maybe_unused]] const warp_state& prefixes,
                                        [[maybe_unused]] const kept& own, int lane) const {
    const unsigned flags = Aggregate::segmented ? flags_[number].up_to(lane - 1) : 0;
    if constexpr (InRegisters) {
      return Aggregate::of(own.get(), flags);
    } else {
      return Aggregate::of(device::extract<value_type>(unit(prefixes[lane - 1])), flags);
    }
  }

 private:
  block_scan<Aggregate, WarpTiles> warp_tiles_;
  lane_flags flags_[Aggregate::segmented ? WarpTiles : 1];
};

/// Left folds, for the nested order.
template <class Aggregate, int WarpTiles>
class serial_tile_scan {
 public:
  using warp_state = serial_scan<Aggregate>;
  using kept = none;

  template <class Op>
  MYSCAN_DEVICE void scan_warp_tile(Op& op, int number, warp_state& prefixes, kept /*own*/, const Aggregate& aggregate,
                                    int lane, bool valid) {
    prefixes.fill(aggregate, lane, valid);
    __syncwarp();
    if (lane == 0) {
      prefixes.scan(op);
      totals_[number] = words<Aggregate>::of(prefixes.at(warp_lanes - 1));
    }
    __syncwarp();
  }

  template <class Op>
  MYSCAN_DEVICE Aggregate scan_totals(Op& op, int full, int lane) {
    warp_tiles_.fill(lane < full ? totals_[lane].get() : Aggregate::unfilled(), lane, lane < full);
    __syncwarp();
    if (lane != WarpTiles - 1) return Aggregate::unfilled();
    warp_tiles_.scan(op);
    return warp_tiles_.at(WarpTiles - 1);
  }

  MYSCAN_DEVICE Aggregate after_warp_tile(int number) const { return warp_tiles_.at(number); }

  MYSCAN_DEVICE Aggregate before_thread(int /*number*/, const warp_state& prefixes, kept /*own*/, int lane) const {
    return prefixes.at(lane - 1);
  }

 private:
  words<Aggregate> totals_[WarpTiles];
  serial_scan<Aggregate, WarpTiles> warp_tiles_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
