// The levels of a scan along a strided axis: groups, bands, patches and slabs, each a left fold. See patch_worker.hpp.
#pragma once

#include <myscan/detail/axis/agent.hpp>
#include <myscan/detail/axis/column_look_back.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Acc>
inline constexpr bool fits_columns = sizeof(Acc) <= order::largest_column_type && moves_as_bits<Acc>;

template <class Job>
struct column_levels {
  using summary_type = typename Job::summary_type;
  using sum = words<typename summary_type::value_type>;
  using items = column_items<Job>;
  using pieces = none;

  static constexpr int warps = order::tile_patches;
  MYSCAN_HOST_DEVICE static constexpr patch_limits limits() {
    return patch_limits::of(sizeof(typename Job::value_type), sizeof(typename Job::accumulator),
                            is_instance_of<coefficients, typename Job::value_type> ? 2 : 1);
  }
  MYSCAN_HOST_DEVICE static constexpr patch_shape full_patch(column_segments shape) {
    return patch_shape::of(shape.stride, limits());
  }
  static constexpr int most_slabs = limits().slabs;
  static constexpr int widest = limits().width;

  struct memory {
    // The prefix of each slab within its patch. That of a column's last becomes the patch's within its band.
    sum sums[warps][most_slabs];
    sum bands[widest];  // the earlier ones of the group
    sum groups[widest];
  };

  patch_tile<Job, memory> tile;

  MYSCAN_DEVICE void scan_slabs(int part, const patch& own, int followed) const {
    const column_tiles& where = tile.grid.where;
    for (int i = tile.lane; followed > 1 && i < own.slices * where.width; i += warp_lanes) {
      const int slice = where.by_width.into(i);
      const int column = i - slice * where.width;
      if (column >= own.width) continue;
      device::fold_in_place(tile.op, &tile.shared.sums[part][slice * where.patch_slabs * where.width + column],
                            where.width, followed);
    }
  }

  MYSCAN_DEVICE void exchange(int warp) const {
    if (tile.grid.where.band_patches == 1) return;
    if (warp == 0) scan_patches();
    if (warp == 1) looking_back().fold_bands(tile.op, tile.shared.bands);
    if (warp == 2) looking_back().fold_groups(tile.op, tile.shared.groups);
  }

  MYSCAN_DEVICE prefix_t<Job> prefix_of(int part, const patch& own, const slab& s) const {
    prefix_t<Job> before;
    const auto append = [&](const sum& level) { before.append(tile.op, summary_type{level.get()}); };
    if (own.band >= order::group_bands) append(tile.shared.groups[s.column]);
    if (own.band % order::group_bands > 0) append(tile.shared.bands[s.column]);
    if (own.place > 0) append(sum_of_patch(part - 1, s.column));
    if (s.place > 0) append(tile.shared.sums[part][s.number - tile.grid.where.width]);
    return before;
  }

 private:
  MYSCAN_DEVICE column_look_back<summary_type, widest> looking_back() const {
    return {tile.grid.board, tile.grid.where, tile.patches[0], tile.lane};
  }

  MYSCAN_DEVICE sum& sum_of_patch(int part, int column) const {
    return tile.shared.sums[part][(tile.grid.where.patch_slabs - 1) * tile.grid.where.width + column];
  }

  /// Scans the summaries of the patches that others follow, and publishes the band's if another band does.
  MYSCAN_DEVICE void scan_patches() const {
#pragma unroll 1
    for (int part = 0; part + tile.grid.where.band_patches <= warps; part += tile.grid.where.band_patches) {
      const patch own = tile.patches[part];
      const int followed = (own.rows_on - 1) / tile.grid.where.patch_rows();
      if (own.slices == 0 || followed == 0) continue;
      for (int column = tile.lane; column < own.width; column += warp_lanes) {
        const auto total = device::fold_in_place(tile.op, &sum_of_patch(part, column), most_slabs, followed);
        if (followed == warps) looking_back().publish_band(column, total);
      }
    }
  }
};

template <class Job, tuned_for /*Goal*/>
using column_worker = patch_worker<Job, column_levels<Job>>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
