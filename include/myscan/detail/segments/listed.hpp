// Segments that lie anywhere, in any order. Earlier kernels list those that have items end to end, and the scan goes
// through that sequence, so its work is split by items. See kernels/listing.hpp.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/segments/keys.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

enum list_side { input_side, output_side };

/// A *shift* is where an item lies in memory, less its number in the sequence.
struct list_header {
  index_t size;       // of the sequence
  index_t count;      // of its segments
  index_t shifts[2];  // for each side, of all items if they are `packed`
  int hint_shift;     // hint i is the segment in which warp tile `i << hint_shift` starts
  bool packed;        // whether the segments lie end to end in memory too
};

struct segment_list {
  list_header* header;
  index_t* offsets;    // segment s ends before item `offsets[s + 1]` of the sequence
  index_t* shifts[2];  // for each side and segment, unless they are packed
  index_t* hints;
};

/// Which segments the items of a warp tile belong to. In shared memory.
struct warp_tile_map {
  struct alignas(8) row {
    unsigned tails;    // of 32 items
    unsigned earlier;  // the number of tails in the rows before
  };
  row rows[warp_lanes];
  index_t first_segment;

  /// How many segments end before the warp tile's item `i`.
  MYSCAN_DEVICE unsigned rank(unsigned i) const {
    const row own = rows[i / warp_lanes];
    return own.earlier + __popc(own.tails & ((1U << i % warp_lanes) - 1));
  }
};

/// Where each item of a warp tile lies. Those past its end repeat the last: a branch would keep lookups from
/// overlapping.
struct item_positions {
  const warp_tile_map& map;
  const index_t* shifts;  // from the warp tile's first segment on
  index_t first;
  int count;

  MYSCAN_DEVICE index_t operator()(int i) const {
    const auto item = static_cast<unsigned>(detail::smaller(i, count - 1));
    return first + item + shifts[map.rank(item)];
  }
};

/// As the kinds in segment_ends.hpp, with a `map` for the warp tile of `count` items from `first` on. It also moves the
/// items. Unless they are packed, that takes the map as `tail_flags` leaves it.
struct by_list {
  segment_list list;
  list_header header{};

  MYSCAN_DEVICE index_t settle() {
    header = *list.header;
    return header.size;
  }

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(warp_tile_map& map, index_t first, int count, int lane) const {
    const index_t hint = first / (ThreadItems * warp_lanes) >> header.hint_shift;
    index_t low = list.hints[hint];
    const index_t high = list.hints[hint + 1];
    if (header.hint_shift > 0) low = narrowed(low, high, first, lane);
    const index_t* const ends = list.offsets + low + 1;
    const auto last = static_cast<int>(detail::smaller<index_t>(high - low, (ThreadItems + 1) * warp_lanes));

    constexpr int batch = schedule::list_batch;
    map.rows[lane].tails = 0;
    __syncwarp();
    bool more = true;
#pragma unroll 1
    for (int row = 0; more; row += batch * warp_lanes) {
      index_t end[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) end[i] = ends[detail::smaller(row + i * warp_lanes + lane, last)];
      if (row == 0) {
        const int passed = __popc(__ballot_sync(all_lanes, end[0] <= first));
        if (lane == 0) map.first_segment = low + passed;
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (row + i * warp_lanes > last) break;
        const auto tail = static_cast<cstd::uint64_t>(end[i] - first - 1);
        if (tail < static_cast<unsigned>(count) && row + i * warp_lanes + lane <= last) {
          atomicOr(&map.rows[static_cast<unsigned>(tail) / warp_lanes].tails, 1U << tail % warp_lanes);
        }
      }
      more = __all_sync(all_lanes, end[batch - 1] < first + count);
    }
    __syncwarp();

    const unsigned tails = map.rows[lane].tails;
    if (!header.packed) {
      cstd::plus<> plus;
      const auto own = static_cast<unsigned>(__popc(tails));
      map.rows[lane].earlier = device::scan_lanes(plus, aggregate<unsigned, false>{own}, lane, true).value - own;
      __syncwarp();
    }
    return device::thread_flags<ThreadItems>(tails, lane);
  }

  /// As `load_items`.
  template <int Capacity, class Value, class Staged, int Padding, class In>
  MYSCAN_DEVICE void load(const warp_tile_map& map, shared_items<Staged, Padding> staged, In& in, index_t first,
                          int count, int lane) const {
    if (is_contiguous(map, count)) {
      return device::load_items<Capacity, Value>(staged, in + (first + first_shift(map, input_side)), item_range{count},
                                                 lane);
    }
    constexpr int rows = Capacity / warp_lanes;
    constexpr int bytes = sizeof(Staged);
    const auto position = positions(map, input_side, first, count);
    if constexpr (has_async_copies && points_to<In, Staged> && alignof(Staged) == bytes && bytes >= 4 && bytes <= 16) {
      device::move_rows<rows, schedule::batch_size(rows, schedule::listed_place_bytes), true>(
          Capacity, lane, position,
          [&](int i, index_t at) { device::copy_async<bytes>(&staged.template vector<1>(i), in + at); });
    } else {
      device::move_rows<rows, schedule::batch_size(rows, detail::larger<int>(sizeof(Value), bytes) + 8), true>(
          Capacity, lane, [&](int i) { return words<Staged>::of(device::read_as<Staged, Value>(in, position(i))); },
          [&](int i, const words<Staged>& item) {
            staged.template vector<1>(i) = device::extract<byte_vector<bytes>>(item);
          });
    }
  }

  /// As `store_items`.
  template <int Capacity, class Out, class Results>
  MYSCAN_DEVICE void store(const warp_tile_map& map, Out& out, index_t first, Results results, int count,
                           int lane) const {
    if (is_contiguous(map, count)) {
      return device::store_items<Capacity>(out + (first + first_shift(map, output_side)), results, item_range{count},
                                           lane);
    }
    constexpr int rows = Capacity / warp_lanes;
    device::move_rows<rows, schedule::batch_size(rows, schedule::listed_place_bytes), true>(
        Capacity, lane, positions(map, output_side, first, count), [&](int i, index_t at) {
          if (i < count) device::write_at(out, at, results.get(i));
        });
  }

 private:
  MYSCAN_DEVICE bool is_contiguous(const warp_tile_map& map, int count) const {
    return header.packed || map.rank(count - 1) == 0;
  }

  MYSCAN_DEVICE index_t first_shift(const warp_tile_map& map, list_side side) const {
    return header.packed ? header.shifts[side] : list.shifts[side][map.first_segment];
  }

  MYSCAN_DEVICE item_positions positions(const warp_tile_map& map, list_side side, index_t first, int count) const {
    return {map, list.shifts[side] + map.first_segment, first, count};
  }

  /// Given that the segment of `item` is one of `low` to `high`, returns one that is less than 32 before it.
  MYSCAN_DEVICE index_t narrowed(index_t low, index_t high, index_t item, int lane) const {
    while (high - low >= warp_lanes) {
      const index_t step = (high - low) / warp_lanes + 1;
      const index_t end = list.offsets[detail::smaller(low + (lane + 1) * step, high + 1)];
      low += step * __popc(__ballot_sync(all_lanes, end <= item));
      high = detail::smaller(low + step - 1, high);
    }
    return low;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
