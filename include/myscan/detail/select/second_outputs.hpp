// What a selection writes besides the items that it keeps. `no_second_output` shows the members of a policy.
#pragma once

#include <myscan/detail/segments/bitmap.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct no_second_output {
  /// Whether a warp packs the other items behind those that it keeps.
  static constexpr bool takes_rejected = false;

  // What the selection adds up within a tile, and across tiles. `count_in` gives the number of kept items in either.
  using tile_sum = int;
  using sum = index_t;

  /// What a warp tile has in shared memory.
  struct storage {};

  /// Called by a whole warp with the flags of the items to keep. Returns the thread's sum.
  template <class Tile>
  MYSCAN_DEVICE static tile_sum note(const Tile& /*tile*/, unsigned flags) {
    return __popc(flags);
  }

  MYSCAN_DEVICE static sum across_tiles(tile_sum own, const tile_place& /*place*/) { return own; }

  /// Called by a whole warp, which has `kept` items, once it knows the sum `before` its warp tile.
  template <class Tile>
  MYSCAN_DEVICE static void store(const Tile& /*tile*/, sum /*before*/, int /*kept*/) {}
};

template <class Integer>
MYSCAN_DEVICE Integer count_in(Integer sum) {
  return sum;
}

/// The items that are not kept.
template <class Out>
struct rejected_items : no_second_output {
  static constexpr bool takes_rejected = true;
  Out out;

  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, index_t before, int kept) {
    if (kept == tile.count) return;
    device::store_packed<Tile::capacity>(out + (tile.first() - before), tile.items(), kept, tile.count - kept,
                                         tile.lane);
  }
};

/// The flags, as a bitmap.
struct saved_flags : no_second_output {
  unsigned* bitmap;

  template <class Tile>
  MYSCAN_DEVICE int note(const Tile& tile, unsigned flags) const {
    device::store_flags<Tile::layout::thread_items>(bitmap, tile.first(), tile.count, flags, tile.lane);
    return __popc(flags);
  }
};

/// How many items of a range are kept, and where the item after the last of them lies, or zero.
template <class Index>
struct count_and_end {
  Index count;
  Index end;

  MYSCAN_DEVICE count_and_end operator+(const count_and_end& later) const {
    return {count + later.count, detail::larger(end, later.end)};
  }
};

template <class Index>
MYSCAN_DEVICE Index count_in(const count_and_end<Index>& sum) {
  return sum.count;
}

/// For a selection of the last item of each run: the run's length times a `weight`, which is the sum of so many equal
/// integers.
template <class Out, class Integer>
struct run_lengths : no_second_output {
  using tile_sum = count_and_end<int>;
  using sum = count_and_end<index_t>;

  struct storage {
    unsigned tails[warp_lanes];
  };

  Out out;
  Integer weight;

  template <class Tile>
  MYSCAN_DEVICE static tile_sum note(const Tile& tile, unsigned flags) {
    tile.storage.tails[tile.lane] = flags;
    if (flags == 0) return {};
    return {__popc(flags), tile.number * Tile::capacity + tile.thread_first() + cstd::bit_width(flags)};
  }

  MYSCAN_DEVICE static sum across_tiles(tile_sum own, const tile_place& place) {
    return {own.count, own.count > 0 ? place.first + own.end : 0};
  }

  /// A lane writes the length of its first run, which may have begun anywhere. Its others fit a byte each, and go
  /// through the place of the items, which have left, so that their stores coalesce.
  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, sum before, int kept) {
    if (kept == 0) return;
    const unsigned tails = tile.storage.tails[tile.lane];
    const unsigned lanes = __ballot_sync(all_lanes, tails != 0);
    const unsigned earlier_lanes = lanes & ((1U << tile.lane) - 1);
    const int earlier_end =
        device::shuffle(tile.thread_first() + cstd::bit_width(tails), cstd::bit_width(earlier_lanes) - 1);
    const int rank = device::sum_up_to(__popc(tails), tile.lane) - __popc(tails);
    auto totals = out + before.count;
    if (tails != 0) {
      const int end = tile.thread_first() + __ffs(static_cast<int>(tails));
      write(totals, rank, earlier_lanes != 0 ? end - earlier_end : tile.first() + end - before.end);
    }
    if (kept == __popc(lanes)) return;

    auto* const lengths = reinterpret_cast<unsigned char*>(tile.bytes);
    __syncwarp();
    unsigned char* next = lengths + rank;
    int last = Tile::layout::thread_items;  // which marks the first as written, since the difference wraps
#pragma unroll
    for (int i = 0; i < Tile::layout::thread_items; ++i) {
      if ((tails >> i & 1) == 0) continue;
      *next++ = static_cast<unsigned char>(i - last);
      last = i;
    }
    __syncwarp();
#pragma unroll 4
    for (int i = tile.lane; i < kept; i += warp_lanes) {
      if (lengths[i] < Tile::layout::thread_items) write(totals, i, lengths[i]);
    }
  }

 private:
  template <class Totals>
  MYSCAN_DEVICE void write(Totals& totals, int rank, index_t length) const {
    device::write_at(totals, rank, static_cast<Integer>(static_cast<cstd::uint64_t>(weight) * length));
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
