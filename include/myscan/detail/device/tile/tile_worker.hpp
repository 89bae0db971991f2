// What the workers of scans and of selections share: where a tile's chunks lie, and how it learns its prefix.
#pragma once

#include <myscan/detail/device/job/built_in.hpp>
#include <myscan/detail/device/tile/layout.hpp>
#include <myscan/detail/device/warp/warp_io.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's view of a tile of consecutive items. kernels/pipeline.hpp says what kernels ask of a worker.
template <class Job, tuned_for Goal>
class tile_worker {
 protected:
  using layout = tile_layout<Job, Goal>;
  using staged = typename layout::staged;
  using tile_summary = typename layout::tile_summary;
  template <class T>
  using shared_items = device::shared_items<T, layout::padding>;
  static constexpr int chunk_items = layout::chunk_items;
  static constexpr int part_items = layout::rounds * chunk_items;
  static constexpr bool resumes = !Job::listed && !Job::batched;  // the fold over groups, from tile to tile

  /// A lane's run, in its registers, so that the warp can pack what it keeps of the chunk in place.
  class run {
   public:
    MYSCAN_DEVICE run(shared_items<staged> items, int lane) {
#pragma unroll
      for (int i = 0; i < layout::run_pieces; ++i) {
        pieces_[i] = items.template piece<layout::piece_items>(lane * layout::run_pieces + i);
      }
    }

    template <class T>
    MYSCAN_DEVICE T get(int i) const {
      return pieces_[i / layout::piece_items].template get<T>(i % layout::piece_items);
    }

    template <class T>
    MYSCAN_DEVICE void set(int i, const T& item) {
      device::insert(pieces_[i / layout::piece_items], item, i % layout::piece_items * sizeof(T));
    }

   private:
    packet<layout::piece_items * sizeof(staged)> pieces_[layout::run_pieces];
  };

 public:
  using job_type = Job;
  using grid_type = tile_grid<tile_summary, Job::listed>;
  using stage = typename layout::stage;
  using progress = group_fold<tile_summary>;
  using warp_memory = typename layout::warp_memory;
  static constexpr int warps = layout::warps;
  static constexpr int tile_items = layout::items;
  static constexpr int blocks_per_sm = schedule::direct_blocks_per_sm(sizeof(typename layout::acc));
  static constexpr int pipeline_warps = layout::large ? 0 : schedule::pipeline_warps(sizeof(typename layout::acc));
  static constexpr bool follows_up = false;
  static constexpr bool gathers = footprint<decltype(Job::in)>::gathers;
  static constexpr bool output_reads = footprint<decltype(Job::out)>::gathers;
  static constexpr bool copies_input = points_to<decltype(Job::in), staged>;
  static constexpr bool stages_bytes = copies_input && layout::padding == 0;

  MYSCAN_HOST_DEVICE static index_t count_tiles(const Job& job, const grid_type& /*grid*/) {
    return (Job::batched ? job.size / job.row_length() : 1) * detail::ceil_div<index_t>(job.row_length(), tile_items);
  }

  MYSCAN_DEVICE static tile_place place_of(const Job& job, unsigned tile) {
    if constexpr (Job::batched) {
      return job.ends.place_of(tile, tile_items);
    } else {
      return {0, tile, index_t{tile} * tile_items, job.size};
    }
  }

  MYSCAN_DEVICE static void settle(Job& job, [[maybe_unused]] grid_type& grid) {
    job.settle();
    if constexpr (Job::sized_on_device) grid.tiles = static_cast<unsigned>(count_tiles(job, grid));
  }

  MYSCAN_DEVICE tile_worker(Job& job, const grid_type& grid, stage& own, unsigned tile)
      : tile_worker(job, grid, own, place_of(job, tile)) {}

  /// Starts to bring a part into shared memory.
  MYSCAN_DEVICE void load(int part) {
    if (const int count = detail::smaller<int>(count_ - part * part_items, part_items); count > 0) {
      const int chunk = part * layout::rounds;
      device::load_items<part_items, typename layout::value>(items_of(chunk),
                                                             job_.in + job_.position_of(first_of(chunk)), count, lane_);
    }
  }

  // The steps of `find_prefix`, for the pipeline.

  MYSCAN_DEVICE void close_group() {
    const auto back = looking_back();
    if (tile_ == 0 || !back.closes_group()) return;
    back.publish(back.reduce_tiles(stage_.tile_rows[0], op_), slot_state::part);
  }

  MYSCAN_DEVICE void reduce_group() {
    if (tile_ == 0) return;
    const tile_summary tiles = looking_back().reduce_tiles(stage_.tile_rows[1], op_);
    if (lane_ == 0) stage_.earlier_tiles = tiles;
  }

  MYSCAN_DEVICE void fold_groups(progress& earlier) {
    if constexpr (resumes) {
      if (tile_ > 0) looking_back().resume(earlier, op_);
    } else {
      if (tile_ > 0) earlier.total = looking_back().fold_from_prefix(op_);
    }
  }

  MYSCAN_DEVICE void join_prefix(const progress& earlier) {
    if (tile_ > 0) {
      [[maybe_unused]] const tile_summary all = set_prefix(earlier.total, stage_.earlier_tiles);
      if constexpr (!resumes) looking_back().publish_alone(all);
    }
    if constexpr (Job::listed) grid_.tickets.retire(tile_, looking_back().closes_group());
  }

 protected:
  /// Publishes the summary that the lane of the last chunk has, if another tile follows.
  MYSCAN_DEVICE void publish_summary(const tile_summary& whole) {
    if (lane_ == layout::chunks - 1 && tile_ + 1 < grid_.tiles) {
      grid_.board.publish(layout::look_back_type::layout::tile_slot(tile_), whole);
    }
  }

  /// Finds the prefix in a block that has no other tile.
  MYSCAN_DEVICE void find_prefix() {
    const auto back = looking_back();
    if (tile_ > 0) {
      const tile_summary tiles = back.reduce_tiles(stage_.tile_rows[0], op_);
      back.publish(tiles, slot_state::part);
      back.publish(set_prefix(back.fold_from_prefix(op_), tiles), slot_state::prefix);
    }
    if constexpr (Job::listed) {
      __syncwarp();
      if (lane_ == 0) grid_.tickets.retire(tile_, back.closes_group());
    }
  }

  MYSCAN_DEVICE index_t first_of(int chunk) const { return first_ + static_cast<index_t>(chunk * chunk_items); }
  template <class T = staged>
  MYSCAN_DEVICE shared_items<T> items_of(int chunk) const {
    return {stage_.items + chunk * chunk_items * shared_items<staged>::stride};
  }

  /// Calls `f(chunk, count)` for the chunks of a part that have items.
  template <class F>
  MYSCAN_DEVICE void for_each_chunk(int part, F f) const {
#pragma unroll 1
    for (int round = 0; round < layout::rounds; ++round) {
      const int chunk = part * layout::rounds + round;
      const int count = detail::smaller<int>(count_ - chunk * chunk_items, chunk_items);
      if (count > 0) f(chunk, count);
    }
  }

 private:
  /// In a batch, each row is a scan of its own, with its own stretch of the board.
  using own_grid = cstd::conditional_t<Job::batched, grid_type, const grid_type&>;

  MYSCAN_DEVICE static own_grid grid_of(const Job& job, const grid_type& all, [[maybe_unused]] unsigned row) {
    if constexpr (Job::batched) {
      return {job.ends.tiles, all.tickets, all.board.from_slot(index_t{row} * job.ends.slot_count)};
    } else {
      return all;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the kernel's argument
    }
  }

  MYSCAN_DEVICE tile_worker(Job& job, const grid_type& grid, stage& own, const tile_place& place)
      : job_(job),
        grid_(grid_of(job, grid, place.row)),
        stage_(own),
        row_(place.row),
        tile_(place.tile),
        first_(place.first),
        end_(place.end),
        count_(detail::items_within(place.end, place.first, layout::items)),
        lane_(device::fresh_lane_index()),
        op_{job.op} {}

  MYSCAN_DEVICE typename layout::look_back_type looking_back() const { return {grid_, tile_, lane_}; }

  /// Returns what all earlier tiles reduce to, if the tile closes a group.
  MYSCAN_DEVICE tile_summary set_prefix(const summary_chain<tile_summary>& groups, const tile_summary& tiles) {
    tile_summary all = tiles;
    const auto prefix = looking_back().template prefix_of<typename layout::tile_prefix_type>(groups, tiles, op_, all);
    if (lane_ == 0) stage_.tile_prefix = prefix;
    return all;
  }

 protected:
  Job& job_;
  own_grid grid_;
  stage& stage_;
  unsigned row_;
  unsigned tile_;
  index_t first_;
  index_t end_;
  int count_;
  int lane_;

 private:
  typename layout::tile_op op_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
