// The steps that take one tile from the input to the output. The direct kernel and the pipeline share them, and
// differ only in which warp does what when, so their results have the same bits.
#pragma once

#include <myscan/detail/device/job/built_in.hpp>
#include <myscan/detail/device/job/run_inits.hpp>
#include <myscan/detail/device/job/totals.hpp>
#include <myscan/detail/device/tile/layout.hpp>
#include <myscan/detail/device/tile/run_loop.hpp>
#include <myscan/detail/device/warp/warp_io.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's view of a tile of a scan. kernels/pipeline.hpp says what kernels ask of a worker.
template <class Job, tuned_for Goal>
class scan_worker {
  using layout = tile_layout<Job, Goal>;
  using acc = typename layout::acc;
  using held_acc = held<acc>;
  using staged = typename layout::staged;
  using result = typename layout::result;
  using summary_type = typename layout::summary_type;
  template <class T>
  using shared_items = device::shared_items<T, layout::padding>;
  static constexpr int run_items = layout::run_items;
  static constexpr int chunk_items = layout::chunk_items;
  static constexpr int part_items = layout::rounds * chunk_items;
  static constexpr bool resumes = !Job::listed && !Job::batched;  // the fold over groups, from tile to tile
  static constexpr bool has_common_init = Job::has_init && !Job::has_segment_inits;  // to the whole tile
  static constexpr bool stores_parts = layout::in_place && !Job::listed;

  /// In the pipeline, a warp that waited for a row's init would hold up the tile. The one that folds has the time.
  static constexpr bool folds_with_init =
      Goal == tuned_for::throughput && Job::batched && is_init_sequence<decltype(Job::init)>;

  /// Whether a run can go on past the end of the input, which is faster than asking where that is. No user code
  /// would see the stale items, and no result that is stored depends on them.
  static constexpr bool overruns = is_built_in_join<acc, typename Job::op_type> && is_built_in_number<staged> &&
                                   is_built_in_number<result> && (Job::segmented || !Job::has_totals) &&
                                   !Job::has_segment_inits;

 public:
  using job_type = Job;
  using grid_type = tile_grid<summary_type, Job::listed>;
  using stage = typename layout::stage;
  using progress = group_fold<summary_type>;
  using warp_memory = typename layout::warp_memory;
  static constexpr int warps = layout::warps;
  static constexpr int tile_items = layout::items;
  static constexpr int blocks_per_sm = schedule::direct_blocks_per_sm(sizeof(acc));
  static constexpr int pipeline_warps = layout::large ? 0 : schedule::pipeline_warps(sizeof(acc));
  static constexpr bool prepares = Job::segmented && !cstd::is_same_v<decltype(Job::ends), row_ends>;
  static constexpr bool light = is_built_in<Job> && !Job::segmented && cstd::is_pointer_v<decltype(Job::out)> &&
                                (!Job::nested || (sizeof(acc) >= 4 && sizeof(acc) == sizeof(staged)));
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

  MYSCAN_DEVICE scan_worker(Job& job, const grid_type& grid, stage& own, unsigned tile)
      : scan_worker(job, grid, own, place_of(job, tile)) {}

  /// Starts to bring a part into shared memory.
  MYSCAN_DEVICE void load(int part) {
    using value = typename layout::value;
    if constexpr (Job::listed) {
      for_each_chunk(part, [&](int chunk, int count) {
        if (!job_.is_packed()) find_tails(chunk, count);
        job_.ends.template load<chunk_items, value>(stage_.maps[chunk], items_of(chunk), job_.in, first_of(chunk),
                                                    count, lane_);
      });
    } else if (const int count = detail::smaller<int>(count_ - part * part_items, part_items); count > 0) {
      const int chunk = part * layout::rounds;
      device::load_items<part_items, value>(items_of(chunk), job_.in + job_.position_of(first_of(chunk)), count, lane_);
    }
  }

  /// Reads the init, and finds where segments end.
  MYSCAN_DEVICE void prepare([[maybe_unused]] int part) {
    // Results may replace an init in memory, so only the first tile reads it there, and passes it on.
    if constexpr (has_common_init && !folds_with_init) {
      if ((tile_ == 0 || !Job::init_in_memory) && part == 1 && lane_ == 0) {
        stage_.init = device::hold_init<acc>(job_.init, row_);
        if (Job::init_in_memory && grid_.tiles > 1) grid_.board.publish(init_slot(), summary_type::of(stage_.init, 0));
      }
    }
    if (Job::segmented && job_.is_packed())
      for_each_chunk(part, [&](int chunk, int count) { find_tails(chunk, count); });
  }

  /// Summarises each full run, and scans the summaries within each chunk. A short run precedes nothing.
  MYSCAN_DEVICE void reduce(int part) {
    device::complete_loads();
    for_each_chunk(part, [&](int chunk, int count) {
      const bool full = overruns || (lane_ + 1) * run_items <= count;
      stage_.runs.scan_chunk(job_.op, chunk, full ? summary_of_run(chunk) : summary_type::unfilled(), lane_, full);
    });
  }

  /// Scans the summaries of the full chunks, and publishes the tile's if another tile follows.
  MYSCAN_DEVICE void publish() {
    const summary_type prefix =
        stage_.runs.scan_totals(job_.op, count_ / chunk_items, detail::ceil_div<int>(count_, chunk_items), lane_);
    if (lane_ == layout::chunks - 1 && tile_ + 1 < grid_.tiles) {
      grid_.board.publish(layout::look_back_type::layout::tile_slot(tile_), prefix);
    }
    if constexpr (Job::init_in_memory) {
      if (tile_ > 0 && lane_ == 0) stage_.init = grid_.board.read(init_slot()).value;
      __syncwarp();
    }
  }

  /// Publishes the tile's summary and finds its prefix, in a block that has no other tile.
  MYSCAN_DEVICE void exchange(int warp) {
    if (warp == 0) publish();
    if (warp != 1) return;
    const auto back = looking_back();
    if (tile_ > 0) {
      const summary_type tiles = back.reduce_tiles(stage_.tile_rows[0], job_.op);
      back.publish(tiles, slot_state::part);
      back.publish(set_prefix(back.fold_from_prefix(job_.op), tiles), slot_state::prefix);
    }
    if constexpr (Job::listed) {
      __syncwarp();
      if (lane_ == 0) grid_.tickets.retire(tile_, back.closes_group());
    }
  }

  // The same in four steps, for the pipeline.

  MYSCAN_DEVICE void close_group() {
    const auto back = looking_back();
    if (tile_ == 0 || !back.closes_group()) return;
    back.publish(back.reduce_tiles(stage_.tile_rows[0], job_.op), slot_state::part);
  }

  MYSCAN_DEVICE void reduce_group() {
    if (tile_ == 0) return;
    const summary_type tiles = looking_back().reduce_tiles(stage_.tile_rows[1], job_.op);
    if (lane_ == 0) stage_.earlier_tiles = tiles;
  }

  MYSCAN_DEVICE void fold_groups(progress& earlier) {
    [[maybe_unused]] held_acc init = device::placeholder<held_acc>();
    if constexpr (folds_with_init) init = device::hold_init<acc>(job_.init, row_);
    if constexpr (resumes) {
      if (tile_ > 0) looking_back().resume(earlier, job_.op);
    } else {
      if (tile_ > 0) earlier.total = looking_back().fold_from_prefix(job_.op);
    }
    if (folds_with_init && lane_ == 0) stage_.init = init;
  }

  MYSCAN_DEVICE void join_prefix(const progress& earlier) {
    if (tile_ > 0) {
      [[maybe_unused]] const summary_type all = set_prefix(earlier.total, stage_.earlier_tiles);
      if constexpr (!resumes) looking_back().publish_alone(all);
    }
    if constexpr (Job::listed) grid_.tickets.retire(tile_, looking_back().closes_group());
  }

  /// Scans the runs, and stores the results.
  MYSCAN_DEVICE void finish(int part, warp_memory& memory) {
    for_each_chunk(part, [&](int chunk, int count) {
      const auto results = layout::in_place ? items_of<result>(chunk) : shared_items<result>{memory.results};
      const int own = detail::smaller<int>(count - lane_ * run_items, run_items);
      const held_acc init = has_common_init ? stage_.init : device::placeholder<held_acc>();
      [[maybe_unused]] held_acc start = init;
      segment_range segments{};  // looked up while the runs are scanned
      if constexpr (Job::numbers_segments) {
        segments = job_.ends.template ending_in<chunk_items>(first_of(chunk), count);
      }
      const auto inits = [&] {
        return run_inits<Job>(job_, init, first_of(chunk) + index_t{lane_ * run_items}, segments);
      };
      if (overruns || (!layout::large && !Job::has_segment_inits && count == chunk_items)) {
        start = scan_run<run_loop::unrolled>(chunk, run_items, inits(), results);
      } else if (own > 0) {
        start = scan_run<run_loop::rolled>(chunk, own, inits(), results);
      }
      if constexpr (Job::has_segment_totals) {
        __syncwarp();
        device::write_segment_totals<run_items>(job_, segments, first_of(chunk), count, tails_of(chunk), lane_,
                                                [&](int i) { return results.get(i); });
        __syncwarp();
        if (Job::exclusive && own > 0) shift_run(chunk, own, start, inits(), results);
      }
      if constexpr (!stores_parts) store<chunk_items>(chunk, results);
    });
    if constexpr (stores_parts) store<part_items>(part * layout::rounds, items_of<result>(part * layout::rounds));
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

  MYSCAN_DEVICE scan_worker(Job& job, const grid_type& grid, stage& own, const tile_place& place)
      : job_(job),
        grid_(grid_of(job, grid, place.row)),
        stage_(own),
        row_(place.row),
        tile_(place.tile),
        first_(place.first),
        end_(place.end),
        count_(detail::items_within(place.end, place.first, layout::items)),
        lane_(device::fresh_lane_index()) {}

  MYSCAN_DEVICE typename layout::look_back_type looking_back() const { return {grid_, tile_, lane_}; }

  /// Returns what all earlier tiles reduce to, if the tile closes a group.
  MYSCAN_DEVICE summary_type set_prefix(const summary_chain<summary_type>& groups, const summary_type& tiles) {
    summary_type all = tiles;
    const auto prefix = looking_back().template prefix_of<typename layout::prefix_type>(groups, tiles, job_.op, all);
    if (lane_ == 0) stage_.tile_prefix = prefix;
    return all;
  }

  /// That of the last tile, which publishes no summary.
  MYSCAN_DEVICE unsigned init_slot() const { return grid_.tiles - 1; }

  MYSCAN_DEVICE index_t first_of(int chunk) const { return first_ + static_cast<index_t>(chunk * chunk_items); }
  template <class T = staged>
  MYSCAN_DEVICE shared_items<T> items_of(int chunk) const {
    return {stage_.items + chunk * chunk_items * shared_items<staged>::stride};
  }

  /// Stores up to `Capacity` results, from the start of `chunk` on.
  template <int Capacity>
  MYSCAN_DEVICE void store(int chunk, shared_items<result> results) {
    const int count = detail::smaller<int>(count_ - chunk * chunk_items, Capacity);
    __syncwarp();
    if constexpr (Job::listed) {
      job_.ends.template store<Capacity>(stage_.maps[chunk], job_.out, first_of(chunk), results, count, lane_);
    } else if (count > 0) {
      device::store_items<Capacity>(job_.out + job_.position_of(first_of(chunk)), results, count, lane_);
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void find_tails([[maybe_unused]] int chunk, [[maybe_unused]] int count) {
    if constexpr (Job::listed) {
      stage_.tails[chunk][lane_] =
          job_.ends.template run_tails<run_items>(stage_.maps[chunk], first_of(chunk), count, lane_);
    } else if constexpr (Job::segmented) {
      stage_.tails[chunk][lane_] = job_.ends.template run_tails<run_items>(first_of(chunk), job_.size, lane_);
    }
  }

  MYSCAN_DEVICE unsigned tails_of(int chunk) const { return Job::segmented ? stage_.tails[chunk][lane_] : 0; }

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

  MYSCAN_DEVICE summary_type summary_of_run(int chunk) {
    const unsigned tails = tails_of(chunk);
    const held_acc value = device::reduce_run<layout, Job::segmented>(items_of(chunk), lane_, tails, job_.op);
    return summary_type::of(value, Job::segmented ? device::flags_of_run(tails, run_items) : 0);
  }

  /// Returns what precedes the run. Where segments have totals, the results are inclusive whatever the job.
  template <run_loop Loop>
  MYSCAN_DEVICE held_acc scan_run(int chunk, int count, run_inits<Job> inits, shared_items<result> results) {
    typename layout::prefix_type before;
    if (tile_ > 0) before = stage_.tile_prefix;
    if (chunk > 0) before.append(job_.op, stage_.runs.after_chunk(chunk - 1));
    if (lane_ > 0) before.append(job_.op, stage_.runs.after_run(chunk, lane_ - 1));

    const unsigned tails = tails_of(chunk);
    auto sum = device::sum_after<Job>(before, job_.op, inits.value, tails);
    const held_acc start = sum.value;
    device::for_each_item<layout, Loop>(items_of(chunk), lane_, count, results, sum, job_.op,
                                        [&](int i, const held_acc& item) {
                                          held_acc output = sum.add(job_.op, i, item);
                                          if (Job::has_segment_totals) output = sum.value;
                                          if (Job::segmented && (tails >> i & 1) != 0) sum.restart(inits.after(i));
                                          return output;
                                        });
    if constexpr (Job::has_totals && !Job::segmented) {
      const index_t end = first_of(chunk) + static_cast<index_t>(lane_ * run_items + count);
      if (end == end_) device::write_at(job_.totals, index_t{row_}, device::object_in(sum.value));
    }
    return start;
  }

  /// Turns a run's inclusive results into exclusive ones.
  MYSCAN_DEVICE void shift_run(int chunk, int count, held_acc previous, run_inits<Job> inits,
                               shared_items<result> results) const {
    const unsigned tails = tails_of(chunk);
    device::for_each_item<layout, run_loop::rolled>(results, lane_, count, results, none{}, job_.op,
                                                    [&](int i, const held_acc& inclusive) {
                                                      const held_acc output = previous;
                                                      previous = (tails >> i & 1) != 0 ? inits.after(i) : inclusive;
                                                      return output;
                                                    });
  }

  Job& job_;
  own_grid grid_;
  stage& stage_;
  unsigned row_;
  unsigned tile_;
  index_t first_;
  index_t end_;
  int count_;
  int lane_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
