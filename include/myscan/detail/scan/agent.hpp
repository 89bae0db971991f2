// The steps that take one tile of a scan from the input to the output.
#pragma once

#include <myscan/detail/device/tile/part.hpp>
#include <myscan/detail/scan/init.hpp>
#include <myscan/detail/scan/thread_scan.hpp>
#include <myscan/detail/segments/numbered.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class scan_agent : public tile_agent<Job, Goal> {
  using base = tile_agent<Job, Goal>;

 protected:
  using base::job_, base::grid_, base::stage_, base::part_, base::kept_, base::row_, base::tile_, base::end_,
      base::count_, base::lane_;
  using base::warp_tile_items, base::part_items, base::first_of, base::items_of, base::for_each_warp_tile;
  using layout = typename base::layout;
  using acc = typename layout::acc;
  using held_acc = held<acc>;
  using staged = typename layout::staged;
  using result = typename layout::result;
  using aggregate_type = typename layout::aggregate_type;
  template <class T>
  using shared_items = device::shared_items<T, layout::padding>;
  static constexpr int thread_items = layout::thread_items;
  static constexpr bool has_common_init = Job::has_init && !Job::has_segment_inits;  // to the whole tile
  static constexpr bool stores_parts = layout::in_place && !Job::listed;

  /// Whether a run can go on past the end of the input, which is faster than asking where that is. No user code
  /// would see the stale items, and no result that is stored depends on them.
  static constexpr bool overruns = is_built_in_op<acc, typename Job::op_type> && is_built_in_number<staged> &&
                                   is_built_in_number<result> && (Job::segmented || !Job::has_totals) &&
                                   !Job::has_segment_inits;

 public:
  using base::base;

  MYSCAN_DEVICE void load() {
    if constexpr (Job::listed) {
      for_each_warp_tile([&](int warp_tile, int count) {
        if (!job_.is_packed()) find_tails(warp_tile, count);
        job_.ends.template load<warp_tile_items, typename layout::value>(
            base::state_of(warp_tile).map, items_of(warp_tile), job_.in, first_of(warp_tile), count, lane_);
      });
    } else {
      base::load();
    }
  }

  /// Reads the init, and finds where segments end.
  MYSCAN_DEVICE void prepare() {
    // Results may replace an init in memory, so only the first tile reads it there, and passes it on.
    if constexpr (has_common_init) {
      if ((tile_ == 0 || !Job::init_in_memory) && part_ == 1 && lane_ == 0) {
        stage_.init = device::hold_init<acc>(job_.init, row_);
        if (Job::init_in_memory && grid_.tiles > 1) {
          grid_.board.publish(init_slot(), device::with_count<Job>(aggregate_type::of(stage_.init, 0), 0));
        }
      }
    }
    if (Job::segmented && job_.is_packed())
      for_each_warp_tile([&](int warp_tile, int count) { find_tails(warp_tile, count); });
  }

  /// Summarises each full run, and scans the aggregates within each warp tile. A short run precedes nothing.
  MYSCAN_DEVICE void reduce() {
    for_each_warp_tile([&](int warp_tile, int count) {
      const bool full = overruns || (lane_ + 1) * thread_items <= count;
      stage_.runs.scan_warp_tile(job_.op, warp_tile, base::state_of(warp_tile).runs, kept_.run,
                                 full ? aggregate_of_run(warp_tile) : aggregate_type::unfilled(), lane_, full);
      if constexpr (Job::counts) stage_.counts.add_warp_tile(warp_tile, __popc(tails_of(warp_tile)), lane_);
    });
  }

  MYSCAN_DEVICE void exchange(int warps) {
    if (part_ == 0) publish();
    base::find_prefix(warps);
  }

  /// Scans the runs, and stores the results.
  MYSCAN_DEVICE void finish() {
    // Results that outgrow the items take the place of the second warp tile, which moves to that of the first in its
    // turn.
    constexpr bool moves = !layout::in_place && layout::rounds > 1;
    const int front = base::first_warp_tile();
    parked_bytes<moves ? layout::warp_tile_bytes : 0> second;
    if constexpr (moves) second.take(items_of(front + 1).bytes, lane_);
    for_each_warp_tile([&](int warp_tile, int count) {
      if (moves && warp_tile > front) second.put(items_of(front).bytes, lane_);
      const auto items = items_of(layout::in_place ? warp_tile : front);
      const auto results = results_of(layout::in_place ? warp_tile : front + 1);
      const int own = detail::smaller<int>(count - lane_ * thread_items, thread_items);
      const held_acc init = has_common_init ? stage_.init : device::placeholder<held_acc>();
      [[maybe_unused]] held_acc start = init;
      segment_range segments{};  // looked up while the runs are scanned
      if constexpr (Job::numbers_segments) {
        segments = job_.ends.template ending_in<warp_tile_items>(first_of(warp_tile), count);
      }
      const auto inits = [&] {
        return thread_inits<Job>(job_, init, first_of(warp_tile) + index_t{lane_ * thread_items}, segments);
      };
      if (overruns || (!layout::large && !Job::has_segment_inits && count == warp_tile_items)) {
        start = scan_run<item_loop::unrolled>(warp_tile, thread_items, inits(), items, results);
      } else if (own > 0) {
        start = scan_run<item_loop::rolled>(warp_tile, own, inits(), items, results);
      }
      if constexpr (Job::has_segment_totals || Job::counts) {
        __syncwarp();
        write_totals(warp_tile, count, segments, [&](int i) { return results.get(i); });
        __syncwarp();
      }
      if constexpr (Job::has_segment_totals) {
        if (Job::exclusive && own > 0) shift_run(warp_tile, own, start, inits(), results);
      }
      if constexpr (!stores_parts) store<warp_tile_items>(warp_tile, results);
    });
    if constexpr (stores_parts) store<part_items>(front, results_of(front));
  }

 protected:
  MYSCAN_DEVICE unsigned tails_of([[maybe_unused]] int warp_tile) const {
    if constexpr (Job::segmented) {
      return base::state_of(warp_tile).tails[lane_];
    } else {
      return 0;
    }
  }

  MYSCAN_DEVICE typename layout::prefix_type prefix_of_run(int warp_tile) const {
    typename layout::prefix_type before;
    if (tile_ > 0) before = stage_.tile_prefix;
    if (warp_tile > 0) before.append(job_.op, stage_.runs.after_warp_tile(warp_tile - 1));
    if (lane_ > 0)
      before.append(job_.op, stage_.runs.before_thread(warp_tile, base::state_of(warp_tile).runs, kept_.run, lane_));
    return before;
  }

  /// How many have ended, in a job that counts them.
  MYSCAN_DEVICE index_t segments_before(int warp_tile) const {
    return (tile_ > 0 ? stage_.tile_prefix.count : 0) + stage_.counts.before(warp_tile);
  }

 private:
  /// Scans the aggregates of the full warp tiles, and publishes the tile's if another tile follows.
  MYSCAN_DEVICE void publish() {
    const aggregate_type whole = stage_.runs.scan_totals(job_.op, count_ / warp_tile_items, lane_);
    int segments = 0;
    if constexpr (Job::counts) segments = stage_.counts.add_up(detail::ceil_div<int>(count_, warp_tile_items), lane_);
    base::publish_aggregate(device::with_count<Job>(whole, segments));
    if constexpr (Job::init_in_memory) {
      if (tile_ == 0) return;
      const held_acc init = device::without_count(grid_.board.read(init_slot())).value;
      if (lane_ == 0) stage_.init = init;
    }
  }

  /// That of the last tile, which publishes no aggregate.
  MYSCAN_DEVICE unsigned init_slot() const { return grid_.tiles - 1; }
  static_assert(!Job::listed || !Job::init_in_memory, "A board with laps has no slot that lasts the whole scan.");

  MYSCAN_DEVICE shared_items<result> results_of(int warp_tile) const {
    return base::template items_of<result>(warp_tile);
  }

  /// Stores up to `Capacity` results, from the start of `warp_tile` on.
  template <int Capacity>
  MYSCAN_DEVICE void store(int warp_tile, shared_items<result> results) {
    const int count = detail::smaller<int>(count_ - warp_tile * warp_tile_items, Capacity);
    __syncwarp();
    if constexpr (Job::listed) {
      job_.ends.template store<Capacity>(base::state_of(warp_tile).map, job_.out, first_of(warp_tile), results, count,
                                         lane_);
    } else if (count > 0) {
      device::store_items<Capacity>(job_.out + job_.position_of(first_of(warp_tile)), results, item_range{count},
                                    lane_);
    }
    __syncwarp();
  }

  template <class Total>
  MYSCAN_DEVICE void write_totals(int warp_tile, int count, [[maybe_unused]] segment_range segments,
                                  [[maybe_unused]] Total total) {
    if constexpr (Job::counts) {
      if constexpr (Job::has_totals) {
        device::write_counted_totals<thread_items>(job_, segments_before(warp_tile), tails_of(warp_tile), lane_, total);
      }
      if (lane_ == 0 && first_of(warp_tile) + count == end_)
        device::write_count(job_.ends.count, segments_before(warp_tile + 1));
    } else {
      device::write_segment_totals<thread_items>(job_, segments, first_of(warp_tile), count, tails_of(warp_tile), lane_,
                                                 total);
    }
  }

  MYSCAN_DEVICE void find_tails([[maybe_unused]] int warp_tile, [[maybe_unused]] int count) {
    if constexpr (Job::listed) {
      base::state_of(warp_tile).tails[lane_] =
          job_.ends.template tail_flags<thread_items>(base::state_of(warp_tile).map, first_of(warp_tile), count, lane_);
    } else if constexpr (Job::segmented) {
      base::state_of(warp_tile).tails[lane_] =
          job_.ends.template tail_flags<thread_items>(first_of(warp_tile), job_.size, lane_);
    }
  }

  MYSCAN_DEVICE aggregate_type aggregate_of_run(int warp_tile) {
    const unsigned tails = tails_of(warp_tile);
    const held_acc value =
        device::reduce_thread_items<layout, Job::segmented>(items_of(warp_tile), lane_, tails, job_.op);
    return aggregate_type::of(value, Job::segmented ? device::flags_of_items(tails, thread_items) : 0);
  }

  /// Returns what precedes the run. Where segments have totals, the results are inclusive whatever the job.
  template <item_loop Loop>
  MYSCAN_DEVICE held_acc scan_run(int warp_tile, int count, thread_inits<Job> inits, shared_items<staged> items,
                                  shared_items<result> results) {
    const typename layout::prefix_type before = prefix_of_run(warp_tile);
    const unsigned tails = tails_of(warp_tile);
    auto sum = device::sum_after<Job>(before, job_.op, inits.value, tails);
    const held_acc start = sum.value;
    device::for_each_item<layout, Loop>(items, lane_, count, results, sum, job_.op, [&](int i, const held_acc& item) {
      held_acc output = sum.add(job_.op, i, item);
      if (Job::has_segment_totals) output = sum.value;
      if (Job::segmented && (tails >> i & 1) != 0) sum.restart(inits.after(i));
      return output;
    });
    if constexpr (Job::has_totals && !Job::segmented) {
      const index_t end = first_of(warp_tile) + static_cast<index_t>(lane_ * thread_items + count);
      if (end == end_) device::write_at(job_.totals, index_t{row_}, device::object_in(sum.value));
    }
    return start;
  }

  /// Turns a run's inclusive results into exclusive ones.
  MYSCAN_DEVICE void shift_run(int warp_tile, int count, held_acc previous, thread_inits<Job> inits,
                               shared_items<result> results) const {
    const unsigned tails = tails_of(warp_tile);
    device::for_each_item<layout, item_loop::rolled>(results, lane_, count, results, none{}, job_.op,
                                                     [&](int i, const held_acc& inclusive) {
                                                       const held_acc output = previous;
                                                       previous = (tails >> i & 1) != 0 ? inits.after(i) : inclusive;
                                                       return output;
                                                     });
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
