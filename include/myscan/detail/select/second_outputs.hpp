// What a selection writes besides the items that it keeps. `no_second_output` shows the members of a policy.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/segments/bitmap.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct no_second_output {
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

  struct dropped_items {
    template <class Bits>
    MYSCAN_DEVICE static void push(int /*i*/, const Bits& /*item*/) {}
  };

  /// Called by a whole warp with the sum `through` the thread. The result gets each item `i` that is not kept.
  template <class Tile, class Sum>
  MYSCAN_DEVICE static dropped_items pack_others(const Tile& /*tile*/, unsigned /*flags*/, Sum /*through*/) {
    return {};
  }

  MYSCAN_DEVICE static sum across_tiles(tile_sum own, const tile_place& /*place*/) { return own; }

  /// Called by a whole warp, which has `kept` items, once it knows the sum `before` its warp tile.
  template <class Tile>
  MYSCAN_DEVICE static void store(const Tile& /*tile*/, sum /*before*/, int /*kept*/) {}
};

template <class Sum>
MYSCAN_DEVICE auto count_in(const Sum& sum) {
  if constexpr (cstd::is_integral_v<Sum>) {
    return sum;
  } else {
    return sum.count;
  }
}

/// The flags, as a bitmap.
struct saved_flags : no_second_output {
  unsigned* bitmap;

  template <class Tile>
  MYSCAN_DEVICE int note(const Tile& tile, unsigned flags) const {
    device::store_flags<Tile::layout::thread_items>(bitmap, tile.first(), tile.count, flags, tile.lane);
    return __popc(flags);
  }
};

/// The values of the keys that are kept. Only those are read, after the look-back, so no output may overlap them.
template <class Value, class Values, class Out>
struct kept_values : no_second_output {
  struct storage {
    unsigned kept[warp_lanes];
  };

  Values values;
  Out out;

  template <class Tile>
  MYSCAN_DEVICE int note(const Tile& tile, unsigned flags) const {
    tile.storage.kept[tile.lane] = flags;
    return __popc(flags);
  }

  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, index_t before, int kept) {
    if (kept == 0) return;
    const ranked_flags<Tile::layout::thread_items> flags(tile.storage.kept[tile.lane], tile.lane);
    auto from = values + tile.first();
    auto to = out + before;
    if (kept > warp_lanes) return copy_rows(from, to, flags, tile.lane);
    const int item = flags.item_of(tile.lane);
    if (tile.lane < kept) device::write_at(to, tile.lane, device::read_as<Value, Value>(from, item));
  }

 private:
  /// Neighbouring lanes take neighbouring items.
  template <int Rows, class From, class To>
  MYSCAN_DEVICE static void copy_rows(From& from, To& to, const ranked_flags<Rows>& flags, int lane) {
    constexpr int batch = schedule::kept_value_batch(Rows, sizeof(Value));
#pragma unroll 1
    for (int row = 0; row < Rows; row += batch) {
      words<Value> loaded[batch] = {};
      int ranks[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int item = (row + i) * warp_lanes + lane;
        const auto found = flags.from(item);
        ranks[i] = (found.flags & 1) != 0 ? found.rank : -1;
        if (ranks[i] >= 0) loaded[i] = words<Value>::of(device::read_as<Value, Value>(from, item));
      }
      __syncwarp();  // see `move_rows`
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (ranks[i] >= 0) device::write_at(to, ranks[i], loaded[i].get());
      }
    }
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
#pragma unroll 8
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
