// Scans of aggregates across a warp and across a block. The tiles of a scan are built on these, and so are the public
// warp and block scans.
#pragma once

#include <myscan/detail/device/primitives/aggregate.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Held, bool Segmented>
MYSCAN_DEVICE aggregate<Held, Segmented> aggregate_in_lane(const aggregate<Held, Segmented>& own, int lane) {
  return own.of(device::shuffle(own.value, lane), Segmented ? __shfl_sync(all_lanes, own.flags, lane) : 0);
}

template <class Aggregate>
MYSCAN_DEVICE lane_flags gather_flags(const Aggregate& own) {
  const auto lanes_with = [&](unsigned flag) {
    return Aggregate::segmented ? __ballot_sync(all_lanes, (own.flags & flag) != 0) : 0;
  };
  return {lanes_with(segment_flag::restarts), lanes_with(segment_flag::closed)};
}

/// Inclusive scan over the first `Lanes` of a warp, which may be a block's short last one. Lanes that are not `valid`
/// come last and never call the operator. A lane's order of operations does not depend on the lanes after it.
template <int Lanes = warp_lanes, tuned_for Goal = tuned_for::latency, class Held, bool Segmented, class Op>
MYSCAN_DEVICE aggregate<Held, Segmented> scan_lanes(Op& op, const aggregate<Held, Segmented>& own, int lane,
                                                    bool valid) {
  int reach = lane;  // how many lanes back the segment goes
  unsigned flags = 0;
  if constexpr (Segmented) {
    const unsigned heads = device::gather_flags(own).heads_to(lane);
    if (heads != 0) reach = __clz(static_cast<int>(heads));
    flags = device::combine_flags(heads, own.flags);
  }
  if (!valid) reach = 0;

  constexpr bool unrolls =
      is_built_in_op<Held, Op> || (Goal == tuned_for::latency && sizeof(Held) <= schedule::largest_unrolled_type);
  [[maybe_unused]] constexpr int copies = unrolls ? Lanes : 1;
  Held value = own.value;
#pragma unroll copies
  for (int distance = 1; distance < Lanes; distance *= 2) {
    value = device::combine_if(distance <= reach, op, device::shuffle_up(value, distance), value);
  }
  return own.of(value, flags);
}

/// The block-level scan, in shared memory. Warps scan *warp tiles* of 32 aggregates, and after a barrier one of them
/// scans the warp tiles' totals. A warp touches only its own warp tile's slot before and after that, so it can go on to
/// another scan.
template <class Stored, int WarpTiles>
class block_scan {
 public:
  /// Returns the lane's inclusive prefix within its warp tile. `last_lane` leaves the warp tile's total.
  template <class Op, class Aggregate>
  MYSCAN_DEVICE Aggregate scan_warp_tile(Op& op, int warp_tile, const Aggregate& own, int lane, bool valid,
                                         int last_lane) {
    const Aggregate prefix = device::scan_lanes(op, own, lane, valid);
    __syncwarp();
    if (lane == last_lane) set(warp_tile, prefix);
    return prefix;
  }

  /// Scans the first `count` totals. Lane i gets the inclusive prefix of warp tile i.
  template <class Aggregate, class Op>
  MYSCAN_DEVICE Aggregate scan_totals(Op& op, int count, int lane) {
    const Aggregate own = lane < count ? before<Aggregate>(lane) : Aggregate::unfilled();
    constexpr int few = detail::smaller<int>(WarpTiles, int{schedule::few_warp_tiles});
    const Aggregate prefix = few == WarpTiles || count <= few
                                 ? device::scan_lanes<few>(op, own, lane, lane < count)
                                 : device::scan_lanes<WarpTiles>(op, own, lane, lane < count);
    __syncwarp();
    if (lane < count) set(lane + 1, prefix);
    if (lane == count - 1) set(WarpTiles, prefix);
    return prefix;
  }

  /// After another barrier: the exclusive prefix of a warp tile other than the first.
  template <class Aggregate>
  MYSCAN_DEVICE Aggregate before(int warp_tile) const {
    return Aggregate::of(values_[warp_tile].get(), Aggregate::segmented ? flags_[warp_tile] : 0);
  }
  template <class Aggregate>
  MYSCAN_DEVICE Aggregate total() const {
    return before<Aggregate>(WarpTiles);
  }

 private:
  template <class Aggregate>
  MYSCAN_DEVICE void set(int slot, const Aggregate& s) {
    values_[slot] = value_bits::of(s.value);
    if constexpr (Aggregate::segmented) flags_[slot] = s.flags;
  }

  // As bits, so that the class can be declared `__shared__`.
  using value_bits = words<typename Stored::value_type>;
  alignas(alignof(byte_vector<sizeof(value_bits)>)) value_bits values_[WarpTiles + 1];
  unsigned flags_[Stored::segmented ? WarpTiles + 1 : 1];
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
