// The scan of the aggregates of a tile's threads, in either order of operations. The class lies in the tile's shared
// memory, a `storage` in that of each warp tile, and a `registers` in those of each lane.
//
//   scan_warp_tile    the warp that has a warp tile's aggregates
//   scan_totals       one warp, after a barrier: lane `WarpTiles - 1` gets the aggregate of the `full` warp tiles
//   after_warp_tile   after another: the inclusive prefix of a warp tile within the tile
//   before_thread     the exclusive prefix of a thread, other than the first, within its warp tile
#pragma once

#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A warp scan over each warp tile, and one over the warp tiles. Large prefixes stay `InRegisters`.
template <class Aggregate, int WarpTiles, bool InRegisters>
class tree_tile_scan {
  using value_type = typename Aggregate::value_type;
  using bits = byte_vector<sizeof(value_type)>;
  struct no_prefixes {};
  struct thread_prefixes {
    bits prefixes[warp_lanes];
  };

 public:
  using storage = cstd::conditional_t<InRegisters, no_prefixes, thread_prefixes>;
  using registers = cstd::conditional_t<InRegisters, words<value_type>, none>;

  template <class Op, class Tile>
  MYSCAN_DEVICE void scan_warp_tile(Op& op, const Tile& tile, [[maybe_unused]] registers& kept, const Aggregate& own,
                                    bool valid) {
    static_assert(!InRegisters || Tile::layout::rounds == 1, "Registers hold the prefixes of one warp tile only.");
    if constexpr (Aggregate::segmented) {
      const lane_flags flags = device::gather_flags(own);
      if (tile.lane == 0) flags_[tile.number] = flags;
    }
    const value_type prefix = warp_tiles_.scan_warp_tile(op, tile.number, own, tile.lane, valid, warp_lanes - 1).value;
    if constexpr (InRegisters) {
      kept = words<value_type>::of(device::shuffle_up(prefix, 1));
    } else {
      tile.storage.prefixes[tile.lane] = device::extract<bits>(words<value_type>::of(prefix));
    }
  }

  template <class Op>
  MYSCAN_DEVICE Aggregate scan_totals(Op& op, int full, int lane) {
    return warp_tiles_.template scan_totals<Aggregate>(op, full, lane);
  }

  MYSCAN_DEVICE Aggregate after_warp_tile(int number) const {
    return warp_tiles_.template before<Aggregate>(number + 1);
  }

  template <class Tile>
  MYSCAN_DEVICE Aggregate before_thread(const Tile& tile, [[maybe_unused]] const registers& kept) const {
    const unsigned flags = Aggregate::segmented ? flags_[tile.number].up_to(tile.lane - 1) : 0;
    if constexpr (InRegisters) {
      return Aggregate::of(kept.get(), flags);
    } else {
      return Aggregate::of(device::extract<value_type>(bits(tile.storage.prefixes[tile.lane - 1])), flags);
    }
  }

 private:
  block_scan<Aggregate, WarpTiles> warp_tiles_;
  lane_flags flags_[Aggregate::segmented ? WarpTiles : 1];
};

/// Scans from left to right, for the nested order.
template <class Aggregate, int WarpTiles>
class serial_tile_scan {
 public:
  struct storage {
    serial_scan<Aggregate> prefixes;
  };
  using registers = none;

  template <class Op, class Tile>
  MYSCAN_DEVICE void scan_warp_tile(Op& op, const Tile& tile, registers /*kept*/, const Aggregate& own, bool valid) {
    serial_scan<Aggregate>& prefixes = tile.storage.prefixes;
    prefixes.fill(own, tile.lane, valid);
    __syncwarp();
    if (tile.lane == 0) {
      prefixes.scan(op);
      totals_[tile.number] = words<Aggregate>::of(prefixes.at(warp_lanes - 1));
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

  template <class Tile>
  MYSCAN_DEVICE Aggregate before_thread(const Tile& tile, registers /*kept*/) const {
    return tile.storage.prefixes.at(tile.lane - 1);
  }

 private:
  words<Aggregate> totals_[WarpTiles];
  serial_scan<Aggregate, WarpTiles> warp_tiles_;
};

/// A job with no output uses its prefixes before it parks.
template <class Job, class Layout>
inline constexpr bool has_prefixes_in_registers =
    Layout::parts < order::tile_warps || (!is_given<decltype(Job::out)> && Layout::rounds == 1);

template <class Job, class Layout, class Aggregate = typename Job::aggregate_type>
using tile_scan_t =
    cstd::conditional_t<Job::nested, serial_tile_scan<Aggregate, Layout::warp_tiles>,
                        tree_tile_scan<Aggregate, Layout::warp_tiles, has_prefixes_in_registers<Job, Layout>>>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
