// The steps that take one tile from the input to the output. The direct kernel and the pipeline share them, and
// differ only in which warp does what when, so their results have the same bits.
#pragma once

#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/device/job/totals.hpp>
#include <myscan/detail/device/tile/layout.hpp>
#include <myscan/detail/device/warp/running_sum.hpp>
#include <myscan/detail/device/warp/warp_io.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// For latency, code is kept short, since it runs once and cold: full chunks share the guarded loops of partial ones.
enum class tuned_for { latency, throughput };

/// How a thread goes through its run.
enum class run_loop { full, guarded, rolled };

/// One warp's view of a tile of a scan. kernels/pipeline.hpp says what kernels ask of a worker.
template <class Job, tuned_for Goal>
class scan_worker {
  using layout = tile_layout<Job>;
  using acc = typename layout::acc;
  using held_acc = held<acc>;
  using staged = typename layout::staged;
  using result = typename layout::result;
  using summary_type = typename layout::summary_type;
  static constexpr int run_items = layout::run_items;
  static constexpr int chunk_items = layout::chunk_items;
  static constexpr int part_items = layout::rounds * chunk_items;
  static constexpr bool long_runs = run_items > schedule::short_run_items;
  static constexpr bool has_full_loop = Goal == tuned_for::throughput;
  static constexpr run_loop partial_loop = long_runs ? run_loop::rolled : run_loop::guarded;

 public:
  using job_type = Job;
  using grid_type = tile_grid<summary_type>;
  using stage = typename layout::stage;
  using common = typename layout::common;
  using progress = typename layout::look_back_type;
  static constexpr int warps = layout::warps;
  static constexpr int tile_items = layout::items;
  static constexpr int blocks_per_sm = schedule::direct_blocks_per_sm(sizeof(acc));
  static constexpr bool stages_bytes = points_to<decltype(Job::in), staged>;

  MYSCAN_DEVICE static void start_block([[maybe_unused]] Job& job, [[maybe_unused]] common& shared) {
    if constexpr (Job::has_init && !Job::init_in_memory) shared.init = device::hold_init<acc>(job.init);
  }

  MYSCAN_DEVICE scan_worker(Job& job, const grid_type& grid, common& shared, stage& own, unsigned tile)
      : job_(job),
        grid_(grid),
        common_(shared),
        stage_(own),
        tile_(tile),
        first_(index_t{tile} * layout::items),
        count_(detail::items_within(job.size, first_, layout::items)),
        lane_(static_cast<int>(threadIdx.x % warp_lanes)) {}

  /// Finds where segments end.
  MYSCAN_DEVICE void prepare([[maybe_unused]] int part) {
    // Results may replace an init in memory, so only the first tile reads it there, and passes it on.
    if constexpr (Job::init_in_memory) {
      if (tile_ == 0 && part == 0 && lane_ == 0) {
        common_.init = device::hold_init<acc>(job_.init);
        if (grid_.tiles > 1) grid_.board.publish(init_slot(), summary_type::of(common_.init, 0));
      }
    }
    if constexpr (Job::segmented) {
      for_each_chunk(part, [&](int chunk, int /*count*/) {
        stage_.tails[chunk][lane_] = job_.ends.template run_tails<run_items>(first_of(chunk), job_.size, lane_);
      });
    }
  }

  MYSCAN_DEVICE void load(int part) {
    const int count = detail::smaller<int>(count_ - part * part_items, part_items);
    if (count <= 0) return;
    const int chunk = part * layout::rounds;
    device::load_items<part_items, typename layout::value>(items_of(chunk), job_.in + first_of(chunk), count, lane_);
    __syncwarp();
  }

  /// Summarises each run, and scans the summaries within each chunk.
  MYSCAN_DEVICE void reduce(int part) {
    for_each_chunk(part, [&](int chunk, int count) {
      const int own = detail::smaller<int>(count - lane_ * run_items, run_items);
      const unsigned tails = tails_of(chunk);
      const summary_type run = has_full_loop && count == chunk_items
                                   ? reduce_run<run_loop::full>(chunk, run_items, tails)
                                   : reduce_run<partial_loop>(chunk, own, tails);
      stage_.runs.scan_chunk(job_.op, chunk, run, lane_, own > 0);
    });
  }

  /// Scans the summaries of the full chunks, and publishes the tile's if another tile follows.
  MYSCAN_DEVICE void publish([[maybe_unused]] bool first_of_block) {
    const summary_type prefix =
        stage_.runs.scan_totals(job_.op, count_ / chunk_items, detail::ceil_div<int>(count_, chunk_items), lane_);
    if (lane_ == layout::chunks - 1 && tile_ + 1 < grid_.tiles) grid_.board.publish(tile_, prefix);
    if constexpr (Job::init_in_memory) {
      if (first_of_block && tile_ > 0 && lane_ == 0) common_.init = grid_.board.read(init_slot()).value;
      __syncwarp();
    }
  }

  /// Waits for all earlier tiles to be published.
  MYSCAN_DEVICE void find_prefix(progress& earlier) {
    if (tile_ == 0) return;
    const auto prefix =
        earlier.prefix_of(tile_, grid_.board, common_.group_rows, job_.op, lane_, Goal == tuned_for::throughput);
    if (lane_ == 0) stage_.tile_prefix = prefix;
  }

  /// Scans the runs, and stores the results.
  MYSCAN_DEVICE void finish(int part) {
    // A total per segment is too much code to unroll.
    constexpr bool unroll = !(Job::segmented && Job::has_totals);
    // In the nested order a guard is a branch, and the items' chains of operations would no longer overlap.
    constexpr bool guards = unroll && !Job::nested;
    for_each_chunk(part, [&](int chunk, int count) {
      auto* const results = layout::in_place ? reinterpret_cast<result*>(items_of(chunk))
                                             : reinterpret_cast<result*>(common_.results[part]);
      const int own = detail::smaller<int>(count - lane_ * run_items, run_items);
      const held_acc init = Job::has_init ? common_.init : device::placeholder<held_acc>();
      if (unroll && (has_full_loop || !guards) && count == chunk_items) {
        scan_run<unroll ? run_loop::full : run_loop::rolled>(chunk, run_items, init, results);
      } else if (own > 0) {
        scan_run<guards ? partial_loop : run_loop::rolled>(chunk, own, init, results);
      }
      if constexpr (!layout::in_place) store<chunk_items>(chunk, results);
    });
    if constexpr (layout::in_place) {
      store<part_items>(part * layout::rounds, reinterpret_cast<result*>(items_of(part * layout::rounds)));
    }
  }

 private:
  /// That of the last tile, which publishes no summary.
  MYSCAN_DEVICE unsigned init_slot() const { return grid_.tiles - 1; }

  MYSCAN_DEVICE index_t first_of(int chunk) const { return first_ + static_cast<index_t>(chunk * chunk_items); }
  MYSCAN_DEVICE staged* items_of(int chunk) const {
    return reinterpret_cast<staged*>(stage_.items) + chunk * chunk_items;
  }

  /// Stores up to `Capacity` results, from the start of `chunk` on.
  template <int Capacity>
  MYSCAN_DEVICE void store(int chunk, const result* results) {
    const int count = detail::smaller<int>(count_ - chunk * chunk_items, Capacity);
    __syncwarp();
    if (count > 0) device::store_items<Capacity>(job_.out + first_of(chunk), results, count, lane_);
    __syncwarp();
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

  /// A nested sum turns a piece of items into their results. Any other takes them one by one, as they are.
  template <class Sum, class Item>
  MYSCAN_DEVICE auto take_piece([[maybe_unused]] Sum& sum, [[maybe_unused]] int first, [[maybe_unused]] int count,
                                Item item) const {
    if constexpr (cstd::is_same_v<Sum, nested_sum<Job>>) {
      return sum.template take<layout::piece_items>(job_.op, first, count, item);
    } else {
      return item;
    }
  }

  /// Calls `f(i, item)` for the first `count` items of the lane's run. What it returns, if anything, goes to `results`.
  template <run_loop Loop, class Sum, class F>
  MYSCAN_DEVICE void for_each_item(int chunk, int count, [[maybe_unused]] result* results, Sum&& sum, F f) const {
    constexpr int piece_items = layout::piece_items;
    using in_piece = packet<piece_items * sizeof(staged)>;
    using out_piece = packet<piece_items * sizeof(result)>;
    const in_piece* const run = reinterpret_cast<const in_piece*>(items_of(chunk)) + lane_ * layout::run_pieces;

    const auto visit = [&](int piece, const in_piece& in, bool guarded) {
      constexpr bool writes = !cstd::is_void_v<call_t<F, int, held_acc>>;
      [[maybe_unused]] words<result> out[piece_items] = {};
      const int first = piece * piece_items;
      const auto item = take_piece(sum, first, guarded ? count - first : piece_items, [&](int j) {
        return device::hold(device::convert<acc>(in.template get<staged>(j)));
      });
#pragma unroll
      for (int j = 0; j < piece_items; ++j) {
        const int i = first + j;
        if (guarded && i >= count) continue;
        if constexpr (writes) {
          out[j] = words<result>::of(device::convert<result>(device::object_in(f(i, item(j)))));
        } else {
          f(i, item(j));
        }
      }
      if constexpr (writes) {
        reinterpret_cast<out_piece*>(results)[lane_ * layout::run_pieces + piece] = out_piece::of(out);
      }
    };

    // Each piece is loaded one step ahead: the compiler cannot move a load above the store before it.
    in_piece next = run[0];
    if constexpr (Loop == run_loop::rolled) {
      int piece = 0;
#pragma unroll 1
      for (; (piece + 1) * piece_items <= count; ++piece) {
        const in_piece current = next;
        if (piece + 1 < layout::run_pieces) next = run[piece + 1];
        visit(piece, current, false);
      }
      if (piece_items > 1 && piece * piece_items < count) visit(piece, next, true);
    } else {
#pragma unroll
      for (int piece = 0; piece < layout::run_pieces; ++piece) {
        const in_piece current = next;
        if (piece + 1 < layout::run_pieces) next = run[piece + 1];
        visit(piece, current, Loop == run_loop::guarded);
        // Else the compiler gets so far ahead of its stores that it runs out of registers.
        if (Loop == run_loop::full && long_runs) __syncwarp();
      }
    }
  }

  template <run_loop Loop>
  MYSCAN_DEVICE summary_type reduce_run(int chunk, int count, unsigned tails) {
    held_acc value = device::placeholder<held_acc>();
    for_each_item<Loop>(chunk, count, nullptr, none{}, [&](int i, const held_acc& item) {
      value = device::is_head<Job::segmented>(tails, i) ? item : device::join(job_.op, value, item);
      device::cut_chain<typename Job::op_type>(i, value);
    });
    return summary_type::of(value, Job::segmented && count > 0 ? device::flags_of_run(tails, count) : 0);
  }

  MYSCAN_DEVICE auto sum_after(const typename layout::prefix_type& before, const held_acc& init,
                               [[maybe_unused]] unsigned tails) {
    if constexpr (Job::nested) {
      return nested_sum<Job>(before, job_.op, init, tails);
    } else {
      return running_sum<held_acc, Job::exclusive, Job::has_init>::after(before, job_.op, init);
    }
  }

  template <run_loop Loop>
  MYSCAN_DEVICE void scan_run(int chunk, int count, const held_acc& init, result* results) {
    typename layout::prefix_type before;
    if (tile_ > 0) before = stage_.tile_prefix;
    if (chunk > 0) before.append(job_.op, stage_.runs.after_chunk(chunk - 1));
    if (lane_ > 0) before.append(job_.op, stage_.runs.after_run(chunk, lane_ - 1));

    const unsigned tails = tails_of(chunk);
    auto sum = sum_after(before, init, tails);
    totals_writer<Job> totals(job_, first_of(chunk) + static_cast<index_t>(lane_ * run_items), tails);
    for_each_item<Loop>(chunk, count, results, sum, [&](int i, const held_acc& item) {
      const held_acc output = sum.add(job_.op, i, item);
      if (Job::segmented && (tails >> i & 1) != 0) {
        totals.end_segment(i, sum.value);
        sum.restart(init);
      }
      return output;
    });
    totals.end_run(count, sum.value);
  }

  Job& job_;
  const grid_type& grid_;
  common& common_;
  stage& stage_;
  unsigned tile_;
  index_t first_;
  int count_;
  int lane_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
