// The steps that take one tile of a scan from the input to the output.
#pragma once

#include <myscan/detail/device/tile/part.hpp>
#include <myscan/detail/scan/init.hpp>
#include <myscan/detail/scan/thread_scan.hpp>
#include <myscan/detail/segments/numbered.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class scan_worker : public tile_worker<Job, Goal> {
  using base = tile_worker<Job, Goal>;

 protected:
  using base::chunk_items, base::part_items, base::first_of, base::items_of, base::for_each_chunk;
  using base::job_, base::grid_, base::stage_, base::part_, base::kept_, base::row_, base::tile_, base::end_,
      base::count_, base::lane_;
  using layout = typename base::layout;
  using acc = typename layout::acc;
  using held_acc = held<acc>;
  using staged = typename layout::staged;
  using result = typename layout::result;
  using summary_type = typename layout::summary_type;
  template <class T>
  using shared_items = device::shared_items<T, layout::padding>;
  static constexpr int run_items = layout::run_items;
  static constexpr bool has_common_init = Job::has_init && !Job::has_segment_inits;  // to the whole tile
  static constexpr bool stores_parts = layout::in_place && !Job::listed;

  /// Whether a run can go on past the end of the input, which is faster than asking where that is. No user code
  /// would see the stale items, and no result that is stored depends on them.
  static constexpr bool overruns = is_built_in_join<acc, typename Job::op_type> && is_built_in_number<staged> &&
                                   is_built_in_number<result> && (Job::segmented || !Job::has_totals) &&
                                   !Job::has_segment_inits;

 public:
  using base::base;

  MYSCAN_DEVICE void load() {
    if constexpr (Job::listed) {
      for_each_chunk([&](int chunk, int count) {
        if (!job_.is_packed()) find_tails(chunk, count);
        job_.ends.template load<chunk_items, typename layout::value>(base::state_of(chunk).map, items_of(chunk),
                                                                     job_.in, first_of(chunk), count, lane_);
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
          grid_.board.publish(init_slot(), device::with_count<Job>(summary_type::of(stage_.init, 0), 0));
        }
      }
    }
    if (Job::segmented && job_.is_packed()) for_each_chunk([&](int chunk, int count) { find_tails(chunk, count); });
  }

  /// Summarises each full run, and scans the summaries within each chunk. A short run precedes nothing.
  MYSCAN_DEVICE void reduce() {
    for_each_chunk([&](int chunk, int count) {
      const bool full = overruns || (lane_ + 1) * run_items <= count;
      stage_.runs.scan_chunk(job_.op, chunk, base::state_of(chunk).runs, kept_.run,
                             full ? summary_of_run(chunk) : summary_type::unfilled(), lane_, full);
      if constexpr (Job::counts) stage_.counts.add_chunk(chunk, __popc(tails_of(chunk)), lane_);
    });
  }

  MYSCAN_DEVICE void exchange(int warps) {
    if (part_ == 0) publish();
    base::find_prefix(warps);
  }

  /// Scans the runs, and stores the results.
  MYSCAN_DEVICE void finish() {
    // Results that outgrow the items take the place of the second chunk, which moves to that of the first in its turn.
    constexpr bool moves = !layout::in_place && layout::rounds > 1;
    const int front = base::first_chunk();
    parked_bytes<moves ? layout::chunk_bytes : 0> second;
    if constexpr (moves) second.take(items_of(front + 1).bytes, lane_);
    for_each_chunk([&](int chunk, int count) {
      if (moves && chunk > front) second.put(items_of(front).bytes, lane_);
      const auto items = items_of(layout::in_place ? chunk : front);
      const auto results = results_of(layout::in_place ? chunk : front + 1);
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
        start = scan_run<run_loop::unrolled>(chunk, run_items, inits(), items, results);
      } else if (own > 0) {
        start = scan_run<run_loop::rolled>(chunk, own, inits(), items, results);
      }
      if constexpr (Job::has_segment_totals || Job::counts) {
        __syncwarp();
        write_totals(chunk, count, segments, [&](int i) { return results.get(i); });
        __syncwarp();
      }
      if constexpr (Job::has_segment_totals) {
        if (Job::exclusive && own > 0) shift_run(chunk, own, start, inits(), results);
      }
      if constexpr (!stores_parts) store<chunk_items>(chunk, results);
    });
    if constexpr (stores_parts) store<part_items>(front, results_of(front));
  }

 protected:
  MYSCAN_DEVICE unsigned tails_of([[maybe_unused]] int chunk) const {
    if constexpr (Job::segmented) {
      return base::state_of(chunk).tails[lane_];
    } else {
      return 0;
    }
  }

  MYSCAN_DEVICE typename layout::prefix_type prefix_of_run(int chunk) const {
    typename layout::prefix_type before;
    if (tile_ > 0) before = stage_.tile_prefix;
    if (chunk > 0) before.append(job_.op, stage_.runs.after_chunk(chunk - 1));
    if (lane_ > 0) before.append(job_.op, stage_.runs.before_run(chunk, base::state_of(chunk).runs, kept_.run, lane_));
    return before;
  }

  /// How many have ended, in a job that counts them.
  MYSCAN_DEVICE index_t segments_before(int chunk) const {
    return (tile_ > 0 ? stage_.tile_prefix.count : 0) + stage_.counts.before(chunk);
  }

 private:
  /// Scans the summaries of the full chunks, and publishes the tile's if another tile follows.
  MYSCAN_DEVICE void publish() {
    const summary_type whole = stage_.runs.scan_totals(job_.op, count_ / chunk_items, lane_);
    int segments = 0;
    if constexpr (Job::counts) segments = stage_.counts.add_up(detail::ceil_div<int>(count_, chunk_items), lane_);
    base::publish_summary(device::with_count<Job>(whole, segments));
    if constexpr (Job::init_in_memory) {
      if (tile_ == 0) return;
      const held_acc init = device::without_count(grid_.board.read(init_slot())).value;
      if (lane_ == 0) stage_.init = init;
    }
  }

  /// That of the last tile, which publishes no summary.
  MYSCAN_DEVICE unsigned init_slot() const { return grid_.tiles - 1; }
  static_assert(!Job::listed || !Job::init_in_memory, "A board with laps has no slot that lasts the whole scan.");

  MYSCAN_DEVICE shared_items<result> results_of(int chunk) const { return base::template items_of<result>(chunk); }

  /// Stores up to `Capacity` results, from the start of `chunk` on.
  template <int Capacity>
  MYSCAN_DEVICE void store(int chunk, shared_items<result> results) {
    const int count = detail::smaller<int>(count_ - chunk * chunk_items, Capacity);
    __syncwarp();
    if constexpr (Job::listed) {
      job_.ends.template store<Capacity>(base::state_of(chunk).map, job_.out, first_of(chunk), results, count, lane_);
    } else if (count > 0) {
      device::store_items<Capacity>(job_.out + job_.position_of(first_of(chunk)), results, count, lane_);
    }
    __syncwarp();
  }

  template <class Total>
  MYSCAN_DEVICE void write_totals(int chunk, int count, [[maybe_unused]] segment_range segments,
                                  [[maybe_unused]] Total total) {
    if constexpr (Job::counts) {
      if constexpr (Job::has_totals) {
        device::write_counted_totals<run_items>(job_, segments_before(chunk), tails_of(chunk), lane_, total);
      }
      if (lane_ == 0 && first_of(chunk) + count == end_)
        device::write_count(job_.ends.count, segments_before(chunk + 1));
    } else {
      device::write_segment_totals<run_items>(job_, segments, first_of(chunk), count, tails_of(chunk), lane_, total);
    }
  }

  MYSCAN_DEVICE void find_tails([[maybe_unused]] int chunk, [[maybe_unused]] int count) {
    if constexpr (Job::listed) {
      base::state_of(chunk).tails[lane_] =
          job_.ends.template run_tails<run_items>(base::state_of(chunk).map, first_of(chunk), count, lane_);
    } else if constexpr (Job::segmented) {
      base::state_of(chunk).tails[lane_] = job_.ends.template run_tails<run_items>(first_of(chunk), job_.size, lane_);
    }
  }

  MYSCAN_DEVICE summary_type summary_of_run(int chunk) {
    const unsigned tails = tails_of(chunk);
    const held_acc value = device::reduce_run<layout, Job::segmented>(items_of(chunk), lane_, tails, job_.op);
    return summary_type::of(value, Job::segmented ? device::flags_of_run(tails, run_items) : 0);
  }

  /// Returns what precedes the run. Where segments have totals, the results are inclusive whatever the job.
  template <run_loop Loop>
  MYSCAN_DEVICE held_acc scan_run(int chunk, int count, run_inits<Job> inits, shared_items<staged> items,
                                  shared_items<result> results) {
    const typename layout::prefix_type before = prefix_of_run(chunk);
    const unsigned tails = tails_of(chunk);
    auto sum = device::sum_after<Job>(before, job_.op, inits.value, tails);
    const held_acc start = sum.value;
    device::for_each_item<layout, Loop>(items, lane_, count, results, sum, job_.op, [&](int i, const held_acc& item) {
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
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
