// When the blocks of the tile kernel start and end. Free of CUDA, so that the host can test it.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// By default a block has a warp for each part of a tile, starts at once, and ends with its first tile.
struct tile_pacing {
  static constexpr int no_turns = 31;

  bool parks = false;   // whether a warp takes two parts
  int turn_bits = 0;    // one tile in 2^turn_bits ends the block that took it
  unsigned wave = 0;    // the tiles that start together, on an idle GPU
  unsigned cycles = 0;  // between their starts, which is about what memory takes for a tile
  unsigned ahead = 0;   // a block prefetches the tile that lies so far after its own

  /// Blocks that live on save a launch per tile. Blocks that end let other kernels in.
  MYSCAN_HOST_DEVICE constexpr bool ends_block(unsigned tile) const {
    return ((tile + 1) & ((1U << turn_bits) - 1)) == 0;
  }

  /// A block draws a tile from the counter when it starts, and after each tile that does not end it.
  MYSCAN_HOST_DEVICE constexpr unsigned count_draws(unsigned blocks, unsigned tiles) const {
    return blocks + tiles - (tiles >> turn_bits);
  }

  /// The cycles that a tile waits before it loads. If a whole wave loads at once, its first tile arrives no sooner than
  /// its last, and memory then idles while the prefixes spread.
  MYSCAN_HOST_DEVICE constexpr int delay_of(unsigned tile, unsigned tiles) const {
    return tile < wave && tiles > wave ? static_cast<int>(tile * cycles) - schedule::lead_cycles : 0;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
