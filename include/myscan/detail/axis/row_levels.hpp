// The levels of short rows. A row is a column with a stride of 1 whose slabs are the runs of a plain scan,
// and its runs and chunks are joined as run_scan.hpp joins them, so it gets the bits that it would get alone. See
// patch_worker.hpp.
#pragma once

#include <myscan/detail/axis/agent.hpp>
#include <myscan/detail/scan/layout.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job>
struct row_levels {
  using layout = tile_layout<Job, tuned_for::throughput>;
  using summary_type = typename Job::summary_type;
  using held_acc = typename summary_type::value_type;
  using sum = words<held_acc>;
  using items = whole_items<Job>;
  using pieces = cstd::conditional_t<(layout::piece_items > 1), layout, none>;

  static constexpr int warps = detail::smaller(int{layout::chunks}, int{order::tile_patches});
  static constexpr int patch_chunks = layout::chunks / warps;
  static constexpr int item_bytes = sizeof(typename items::staged);
  static constexpr int chunked_items = patch_chunks * layout::chunk_items;

  /// Where memory allows, a patch has room for more items, and for the runs that short rows leave part empty.
  static constexpr bool roomy = sizeof(held_acc) <= 8 && chunked_items * item_bytes <= schedule::row_patch_bytes;
  static constexpr int most_slabs = patch_chunks * warp_lanes * (roomy ? 2 : 1);

  MYSCAN_HOST_DEVICE static constexpr patch_limits limits() {
    return {item_bytes, roomy ? schedule::row_patch_bytes / item_bytes / warp_lanes * warp_lanes : chunked_items,
            most_slabs, 1};
  }

  /// A row that does not fit a patch is cut between chunks. Integers are exact in any order, and take longer runs.
  MYSCAN_HOST_DEVICE static constexpr patch_shape full_patch(column_segments shape) {
    if constexpr (cstd::is_integral_v<typename Job::accumulator>) {
      const auto length = static_cast<int>(shape.length);
      const patch_shape once = patch_shape::of_one_round(length, limits(), layout::piece_items);
      const bool fits = detail::smaller(length, once.slabs * once.slab_rows) <= limits().items;
      if (fits && once.slab_rows > layout::run_items) return once;
    }
    const bool fits = shape.length <= detail::smaller(limits().items, most_slabs * layout::run_items);
    return {1, fits ? most_slabs : patch_chunks * warp_lanes, layout::run_items};
  }

  struct memory {
    sum sums[warps][most_slabs];  // the prefix of each run within its chunk
    // That of each chunk within its row. A row of several patches goes on into the next one's.
    sum chunks[warps * most_slabs / warp_lanes];
  };

  patch_tile<Job, memory> tile;

  MYSCAN_DEVICE void scan_slabs(int part, const patch& own, int followed) const {
    const int runs = tile.grid.where.patch_slabs;
    scan_by_32(tile.shared.sums[part], own.slices, runs, followed);
    const int full = followed / warp_lanes;
    if (tile.lane < own.slices * full) {
      const int row = tile.lane / full;
      const int chunk = tile.lane - row * full;
      chunks_of(part, own, row)[first_chunk(own) + chunk] =
          tile.shared.sums[part][row * runs + chunk * warp_lanes + warp_lanes - 1];
    }
  }

  MYSCAN_DEVICE void exchange(int warp) const {
    const patch own = tile.patches[warp];
    if (own.slices == 0 || own.place > 0 || followed_chunks() <= 1) return;
    scan_by_32(chunks_of(warp, own, 0), own.slices, followed_chunks(), followed_chunks());
  }

  MYSCAN_DEVICE prefix_t<Job, 2> prefix_of(int part, const patch& own, const slab& s) const {
    prefix_t<Job, 2> before;
    const int chunk = first_chunk(own) + s.place / warp_lanes;
    if (chunk > 0) before.append(tile.op, summary_type{chunks_of(part, own, s.slice)[chunk - 1].get()});
    if (s.place % warp_lanes > 0) before.append(tile.op, summary_type{tile.shared.sums[part][s.number - 1].get()});
    return before;
  }

 private:
  MYSCAN_DEVICE int followed_chunks() const {
    return tile.grid.where.by_slab_rows.into(static_cast<int>(tile.grid.where.shape.length - 1)) / warp_lanes;
  }

  MYSCAN_DEVICE int first_chunk(const patch& own) const { return own.place * tile.grid.where.patch_slabs / warp_lanes; }

  MYSCAN_DEVICE sum* chunks_of(int part, const patch& own, int row) const {
    return tile.shared.chunks + (part - own.place) * (most_slabs / warp_lanes) + row * followed_chunks();
  }

  /// Scans the first `count` summaries of each of some rows, which start `pitch` apart, 32 at a time.
  MYSCAN_DEVICE void scan_by_32(sum* sums, int rows, int pitch, int count) const {
    if constexpr (Job::nested) {
      const int folds = detail::ceil_div(count, int{warp_lanes});
      for (int i = tile.lane; count > 1 && i < rows * folds; i += warp_lanes) {
        const int row = i / folds;
        const int first = (i - row * folds) * warp_lanes;
        device::fold_in_place(tile.op, sums + row * pitch + first, 1, detail::smaller(count - first, int{warp_lanes}));
      }
    } else {
#pragma unroll 1
      for (int first = 0; first + 1 < count; first += warp_lanes) {
        // Short rows share a warp scan.
        const int width = detail::smaller(count - first, int{warp_lanes});
        const int together = warp_lanes / width;
        const int own = tile.lane / width;
        const int place = tile.lane - own * width;
#pragma unroll 1
        for (int row = own; row - own < rows; row += together) {
          const bool valid = own < together && row < rows;
          sum& slot = sums[valid ? row * pitch + first + place : 0];
          const held_acc prefix = device::scan_lanes<warp_lanes, tuned_for::throughput>(
                                      tile.op, summary_type{(valid ? slot : sum{}).get()}, place, valid)
                                      .value;
          if (valid) slot = sum::of(prefix);
        }
      }
    }
    __syncwarp();
  }
};

template <class Job, tuned_for /*Goal*/>
using row_worker = patch_worker<Job, row_levels<Job>>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
