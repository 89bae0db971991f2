// The agent of a scan of columns. A warp tile moves between memory and shared memory in the order of its addresses,
// which coalesces for any stride, and there each lane goes down a column. shape.hpp says how an input is cut up.
#pragma once

#include <myscan/detail/axis/column_levels.hpp>
#include <myscan/detail/axis/thread_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// A warp's part of a tile is one warp tile.
template <class Job, tuned_for /*Goal*/>
class column_agent {
  using levels = column_levels<Job>;
  using acc = typename Job::accumulator;
  using held_acc = held<acc>;

  using items = column_items<Job>;
  using staged = typename items::staged;
  using result = typename items::result;
  static constexpr int capacity = levels::limits().items;

  /// Arrays that are scanned in reverse lie in a warp tile as they do in memory, so that they too move as bytes.
  static constexpr bool mirrored = goes_backwards<decltype(Job::in)> && goes_backwards<decltype(Job::out)>;
  using thread_tiles = thread_scan<Job, items, capacity, none, mirrored ? -1 : 1>;

 public:
  using job_type = Job;
  using tile_state = typename levels::tile_state;
  using warp_storage = none;
  using thread_storage = none;
  static constexpr int parts = order::axis_warps;
  static constexpr int warp_bytes = items::planes * capacity * sizeof(staged) + max_vector_bytes;
  static constexpr int item_bytes = sizeof(staged) + sizeof(result);
  static constexpr bool parks = false;
  static constexpr bool prefetches = !calls_user_code<decltype(Job::in)>;

  MYSCAN_HOST_DEVICE static constexpr int sm_warps(int /*shared_bytes*/) { return schedule::column_warps_per_sm; }

  struct block_storage {
    typename levels::storage sums;
    warp_tile warp_tiles[parts];
  };

  MYSCAN_HOST_DEVICE static tiling tiles_for(column_segments shape, index_t size) {
    const staging_facts staging{sizeof(staged), 1, is_strided<decltype(Job::in)>};
    return axis::tiling_for(shape, size, levels::limits(), staging);
  }
  MYSCAN_HOST_DEVICE static index_t count_tiles(const Job& /*job*/, const tile_state& state) {
    return state.where.count();
  }
  MYSCAN_DEVICE static void settle(Job& /*job*/, tile_state& /*state*/) {}

  /// Only blocks that look back leave memory idle, so the others ask for nothing.
  MYSCAN_DEVICE static void prefetch(Job& job, const tile_state& state, unsigned tile) {
    const tiling& where = state.where;
    if (where.block_tiles == 1) return;
    const warp_tile top = where.warp_tile_of(tile, 0);
    const int rows = detail::smaller(top.rows_on, parts * where.warp_rows());
    const int lane = device::fresh_lane_index();
    if (where.strips == 1) return device::prefetch(job.in, top.first, rows * top.width, lane);
    constexpr int line_items = cache_line_bytes / levels::limits().item_bytes;
#pragma unroll 1
    for (int row = lane; row < rows; row += warp_lanes) {
#pragma unroll 1
      for (int column = 0; column < top.width; column += line_items)
        device::prefetch(job.in, top.first + row * where.shape.stride + column, 1, 0);
    }
  }

  template <class Context>
  MYSCAN_DEVICE column_agent(const Context& context, int part)
      : job_(context.job),
        where_(context.state.where),
        shared_(context.block),
        bytes_(context.items),
        tile_(context.tile),
        part_(part),
        lane_(device::fresh_lane_index()),
        levels_{job_.op, context.state, shared_.sums, shared_.warp_tiles, lane_} {}

  MYSCAN_DEVICE void load() {
    warp_tile own = where_.warp_tile_of(tile_, part_);
    const line_set all = lines_of(own);
    const auto in = lowest_of(job_.in, own);
    if constexpr (can_skew<items, cstd::decay_t<decltype(in)>, decltype(lowest_of(job_.out, own))>) {
      if (all.are_one() || where_.row_pitch > where_.width)
        own.skew = static_cast<int>(device::address_of(in) % max_vector_bytes);
    }
    if (lane_ == 0) shared_.warp_tiles[part_] = own;
    if (own.slices > 0) items::template load<capacity>(bytes_ + own.skew, in, all, lane_);
  }

  MYSCAN_DEVICE void prepare() {}

  /// Reduces each thread tile that another follows in its column.
  MYSCAN_DEVICE void reduce() {
    const warp_tile own = shared_.warp_tiles[part_];
    if (own.slices == 0) return;
    const int followed = own.rows_on > own.rows ? where_.column_threads : where_.by_thread_rows.into(own.rows - 1);
    if (followed == 0) return;
    for_each_thread_tile(own, followed, [&](const thread_tile& s) {
      shared_.sums.threads[part_][s.number] =
          words<held_acc>::of(thread_scan_of(own).reduce(s.first, where_.thread_rows));
    });
    __syncwarp();
    levels_.scan_thread_tiles(part_, own, followed);
  }

  MYSCAN_DEVICE void publish(int /*warps*/) { levels_.publish(part_); }

  /// Scans the thread tiles, and stores the results.
  MYSCAN_DEVICE void store() {
    const warp_tile own = shared_.warp_tiles[part_];
    if (own.slices == 0) return;
    const auto init_of = [&](int column) { return device::hold_init<acc>(job_.init, own.column + column); };
    const auto write_total = [&]([[maybe_unused]] int column, [[maybe_unused]] const held_acc& total) {
      if constexpr (Job::has_totals) device::write_at(job_.totals, own.column + column, device::object_in(total));
    };
    if (where_.shape.length <= where_.thread_rows && thread_scan_of(own).are_short(own.rows)) {
      const auto first = [&](int i) { return i + where_.by_width.into(i) * (where_.slice_pitch - where_.width); };
      thread_scan_of(own).scan_short(own.slices * own.width, own.rows, lane_, first, init_of, write_total);
    } else {
      for_each_thread_tile(own, where_.column_threads, [&](const thread_tile& s) {
        const int rows_on = own.rows_on - s.place * where_.thread_rows;
        const int column = s.slice * where_.width + s.column;
        const held_acc last = thread_scan_of(own).scan(s.first, detail::smaller(rows_on, where_.thread_rows),
                                                       levels_.prefix_of(part_, own, s), init_of(column));
        if (rows_on <= where_.thread_rows) write_total(column, last);
      });
    }
    __syncwarp();
    device::store_items<capacity>(lowest_of(job_.out, own), shared_items<result, 0>{bytes_ + own.skew}, lines_of(own),
                                  lane_);
  }

 private:
  /// Calls `f` for the first `count` thread tiles of each column.
  template <class F>
  MYSCAN_DEVICE void for_each_thread_tile(const warp_tile& own, int count, F f) const {
#pragma unroll 1
    for (int i = lane_; i < own.slices * count * where_.width; i += warp_lanes) {
      const thread_tile s = where_.thread_tile_of(i, own.slices);
      if (s.column < own.width && s.place * where_.thread_rows < own.rows) f(s);
    }
  }

  MYSCAN_DEVICE thread_tiles thread_scan_of(const warp_tile& own) const {
    const int first = mirrored ? lines_of(own).place_span() - 1 : 0;
    return {job_, bytes_ + own.skew + first * sizeof(staged), where_.row_pitch, vectorized::no_items};
  }

  /// The iterator to the item that lies first in shared memory.
  template <class It>
  MYSCAN_DEVICE auto lowest_of(It& it, const warp_tile& own) const {
    if constexpr (mirrored) {
      return device::turned(it + (own.first + lines_of(own).span() - 1));
    } else {
      return it + own.first;
    }
  }

  MYSCAN_DEVICE line_set lines_of(const warp_tile& own) const {
    if (where_.strips > 1) return {own.rows, own.width, where_.shape.stride, where_.row_pitch};
    const int slice_items = own.rows * own.width;
    return {own.slices, slice_items, slice_items, where_.slice_pitch};
  }

  Job& job_;
  const tiling& where_;
  block_storage& shared_;
  char* bytes_;
  unsigned tile_;
  int part_;
  int lane_;
  levels levels_;
};

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
