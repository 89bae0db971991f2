// The steps that take one tile from the input to the output. The direct kernel and the pipeline share them, and
// differ only in which warp does what when, so their results have the same bits.
#pragma once

#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/device/tile/layout.hpp>
#include <myscan/detail/device/tile/look_back.hpp>
#include <myscan/detail/device/warp/warp_io.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

/// For latency, code is kept short, since it runs once and cold: full chunks share the guarded loops of partial ones.
enum class tuned_for { latency, throughput };

/// How a thread goes through its run.
enum class run_loop { full, guarded, rolled };

/// One warp's view of a tile. Each step needs the one before it to be complete for the whole tile, except that a warp
/// may go from `find_tails` to `reduce` on its own part, and that `find_prefix` needs none.
template <class Job, tuned_for Goal>
class tile_worker {
  using layout = tile_layout<Job>;
  using acc = typename layout::acc;
  using staged = typename layout::staged;
  using result = typename layout::result;
  using summary_type = typename layout::summary_type;
  static constexpr int run_items = layout::run_items;
  static constexpr int chunk_items = layout::chunk_items;
  static constexpr int part_items = layout::rounds * chunk_items;
  static constexpr bool long_runs = run_items > tuning::short_run_items;
  static constexpr bool has_full_loop = Goal == tuned_for::throughput;
  static constexpr run_loop partial_loop = long_runs ? run_loop::rolled : run_loop::guarded;

 public:
  MYSCAN_DEVICE tile_worker(Job& job, typename layout::stage& stage, unsigned tile)
      : job_(job),
        stage_(stage),
        tile_(tile),
        first_(index_t{tile} * layout::items),
        count_(items_within(job.size, first_, layout::items)),
        lane_(static_cast<int>(threadIdx.x % warp_lanes)) {}

  MYSCAN_DEVICE void find_tails([[maybe_unused]] int part) {
    if constexpr (Job::segmented) {
      for_each_chunk(part, [&](int chunk, int /*count*/) {
        const unsigned tails = job_.ends.template run_tails<run_items>(first_of(chunk), job_.size, lane_);
        stage_.run_bits[chunk][lane_] = tails << summary_flag::bits;
      });
    }
  }

  MYSCAN_DEVICE void load(int part) {
    const int count = smaller<int>(count_ - part * part_items, part_items);
    if (count <= 0) return;
    const int chunk = part * layout::rounds;
    load_items<part_items, typename layout::value>(items_of(chunk), job_.in + first_of(chunk), count, lane_);
    __syncwarp();
  }

  /// Summarises each run, and scans the summaries within each chunk.
  MYSCAN_DEVICE void reduce(int part) {
    for_each_chunk(part, [&](int chunk, int count) {
      const int own = smaller<int>(count - lane_ * run_items, run_items);
      const unsigned tails = tails_of(chunk);
      const summary_type run = has_full_loop && count == chunk_items
                                   ? reduce_run<run_loop::full>(chunk, run_items, tails)
                                   : reduce_run<partial_loop>(chunk, own, tails);
      const summary_type prefix = scan_lanes(job_.op, run, lane_, own > 0);
      stage_.run_prefix[chunk][lane_] = prefix.value;
      if constexpr (Job::segmented) stage_.run_bits[chunk][lane_] = tails << summary_flag::bits | prefix.flags;
      if (lane_ == warp_lanes - 1) stage_.chunk_prefix[chunk] = prefix;
    });
  }

  /// Scans the summaries of the full chunks, and publishes the tile's if another tile follows.
  MYSCAN_DEVICE void publish(const tile_grid<summary_type>& grid) {
    const bool valid = lane_ < count_ / chunk_items;
    const summary_type own = valid ? stage_.chunk_prefix[lane_] : summary_type::of(placeholder<acc>(), 0);
    const summary_type prefix = scan_lanes(job_.op, own, lane_, valid);
    if (lane_ == layout::chunks - 1 && tile_ + 1 < grid.tiles) grid.board.publish(tile_, prefix);
    if (valid) stage_.chunk_prefix[lane_] = prefix;
  }

  /// Waits for all earlier tiles to be published.
  MYSCAN_DEVICE void find_prefix(const tile_grid<summary_type>& grid, look_back<summary_type>& earlier) {
    if (tile_ == 0) return;
    const summary_type prefix = earlier.prefix_of(tile_, grid.board, job_.op, lane_, Goal == tuned_for::throughput);
    if (lane_ == 0) stage_.tile_prefix = prefix;
  }

  MYSCAN_DEVICE void scan_and_store(int part, typename layout::common& common) {
    // A total per segment is too much code to unroll.
    constexpr bool unroll = !(Job::segmented && Job::has_totals);
    for_each_chunk(part, [&](int chunk, int count) {
      auto* const results = layout::in_place ? reinterpret_cast<result*>(items_of(chunk))
                                             : reinterpret_cast<result*>(common.results[part]);
      const int own = smaller<int>(count - lane_ * run_items, run_items);
      const acc init = Job::has_init ? common.init : placeholder<acc>();
      if (unroll && has_full_loop && count == chunk_items) {
        scan_run<unroll ? run_loop::full : run_loop::rolled>(chunk, run_items, init, results);
      } else if (own > 0) {
        scan_run<unroll ? partial_loop : run_loop::rolled>(chunk, own, init, results);
      }
      if constexpr (!layout::in_place) store<chunk_items>(chunk, results);
    });
    if constexpr (layout::in_place) {
      store<part_items>(part * layout::rounds, reinterpret_cast<result*>(items_of(part * layout::rounds)));
    }
  }

 private:
  MYSCAN_DEVICE index_t first_of(int chunk) const { return first_ + static_cast<index_t>(chunk * chunk_items); }
  MYSCAN_DEVICE staged* items_of(int chunk) const {
    return reinterpret_cast<staged*>(stage_.items) + chunk * chunk_items;
  }

  /// Stores up to `Capacity` results, from the start of `chunk` on.
  template <int Capacity>
  MYSCAN_DEVICE void store(int chunk, const result* results) {
    const int count = smaller<int>(count_ - chunk * chunk_items, Capacity);
    __syncwarp();
    if (count > 0) store_items<Capacity>(job_.out + first_of(chunk), results, count, lane_);
    __syncwarp();
  }

  MYSCAN_DEVICE unsigned tails_of(int chunk) const {
    return Job::segmented ? stage_.run_bits[chunk][lane_] >> summary_flag::bits : 0;
  }

  /// Calls `f(chunk, count)` for the chunks of a part that have items.
  template <class F>
  MYSCAN_DEVICE void for_each_chunk(int part, F f) const {
#pragma unroll 1
    for (int round = 0; round < layout::rounds; ++round) {
      const int chunk = part * layout::rounds + round;
      const int count = smaller<int>(count_ - chunk * chunk_items, chunk_items);
      if (count > 0) f(chunk, count);
    }
  }

  /// Calls `f(i, item)` for the first `count` items of the lane's run. What it returns, if anything, goes to `results`.
  template <run_loop Loop, class F>
  MYSCAN_DEVICE void for_each_item(int chunk, int count, [[maybe_unused]] result* results, F f) const {
    constexpr int piece_items = layout::piece_items;
    using in_piece = packet<piece_items * sizeof(staged)>;
    using out_piece = packet<piece_items * sizeof(result)>;
    const in_piece* const run = reinterpret_cast<const in_piece*>(items_of(chunk)) + lane_ * layout::run_pieces;

    const auto visit = [&](int piece, const in_piece& in, bool guarded) {
      constexpr bool writes = !std::is_void_v<std::invoke_result_t<F, int, acc>>;
      [[maybe_unused]] words<result> out[piece_items] = {};
#pragma unroll
      for (int j = 0; j < piece_items; ++j) {
        const int i = piece * piece_items + j;
        if (guarded && i >= count) continue;
        const auto item = static_cast<acc>(in.template get<staged>(j));
        if constexpr (writes) {
          out[j] = words<result>::of(static_cast<result>(f(i, item)));
        } else {
          f(i, item);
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
    acc value = placeholder<acc>();
    for_each_item<Loop>(chunk, count, nullptr, [&](int i, const acc& item) {
      const bool is_head = i == 0 || (Job::segmented && (tails >> (i - 1) & 1) != 0);
      value = is_head ? item : join(job_.op, value, item);
    });
    return summary_type::of(value, Job::segmented && count > 0 ? flags_of_run(tails, count) : 0);
  }

  template <run_loop Loop>
  MYSCAN_DEVICE void scan_run(int chunk, int count, const acc& init, result* results) {
    summary_chain<summary_type> before;
    if (tile_ > 0) before.append(job_.op, stage_.tile_prefix);
    if (chunk > 0) before.append(job_.op, stage_.chunk_prefix[chunk - 1]);
    if (lane_ > 0) {
      const unsigned flags = Job::segmented ? stage_.run_bits[chunk][lane_ - 1] & summary_flag::mask : 0;
      before.append(job_.op, summary_type::of(stage_.run_prefix[chunk][lane_ - 1], flags));
    }

    const unsigned tails = tails_of(chunk);
    auto sum = running_sum_for<Job>::after(before, job_.op, init);
    totals_writer<Job> totals(job_, first_of(chunk) + static_cast<index_t>(lane_ * run_items), tails);
    for_each_item<Loop>(chunk, count, results, [&](int i, const acc& item) {
      acc output = sum.add(job_.op, item);
      if (Job::segmented && (tails >> i & 1) != 0) {
        totals.end_segment(i, sum.value);
        sum.restart(init);
      }
      return output;
    });
    totals.end_run(count, sum.value);
  }

  Job& job_;
  typename layout::stage& stage_;
  unsigned tile_;
  index_t first_;
  int count_;
  int lane_;
};

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
