// The agent of a scan: load, reduce, publish, scan, store. The job's segments, its init and its totals each act through
// a policy.
#pragma once

#include <myscan/detail/device/look_back/look_back.hpp>
#include <myscan/detail/scan/job.hpp>
#include <myscan/detail/scan/layout.hpp>
#include <myscan/detail/scan/segments.hpp>
#include <myscan/detail/scan/thread_scan.hpp>
#include <myscan/detail/scan/tile_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class scan_agent : public tile_agent<scan_layout<Job, Goal>> {
 protected:
  using layout = scan_layout<Job, Goal>;
  using segments = typename Job::segments_type;
  using init_policy = typename segments::template init_policy<Job>;
  using totals_policy = typename segments::template totals_policy<Job>;
  using tile_scan = tile_scan_t<Job, layout>;
  using space = scan_space<layout>;
  using held_acc = held<typename Job::accumulator>;
  using aggregate_type = typename Job::aggregate_type;

  struct warp_tile_storage : segments::storage, tile_scan::storage {};
  using part_type = tile_part<layout, warp_tile_storage>;
  using warp_tile = typename part_type::warp_tile;

  /// Whether a thread can go on past the end of the input, which is faster than asking where that is. No user code
  /// would see the stale items, and nothing that is stored depends on them.
  static constexpr bool overruns =
      is_built_in_op<typename Job::accumulator, typename Job::op_type> && is_built_in_number<typename layout::item> &&
      is_built_in_number<typename layout::result> && init_policy::is_constant && !totals_policy::needs_last_sum;

 public:
  using job_type = Job;
  using tile_state = typename segments::template tile_state<typename totals_policy::tile_aggregate>;
  using look_back_type = look_back<tile_state, typename totals_policy::tile_prefix, Job::nested>;

  struct block_storage {
    tile_scan scan;
    typename look_back_type::storage look_back;
    init_policy init;
    typename totals_policy::template storage<layout::warp_tiles> totals;
  };
  using warp_storage = typename part_type::storage;
  struct thread_storage {
    typename tile_scan::registers scan;
    typename tile_scan::registers parked_scan;
    typename part_type::parked parked;
  };
  static constexpr int warp_bytes = space::bytes;
  static constexpr int item_bytes = sizeof(typename layout::item) + sizeof(typename layout::result);

  /// Keys leave the L2 cache no room for later tiles, and the part of an input with user code is prefetched already.
  static constexpr bool prefetches = !segments::reads_array && !calls_user_code<decltype(Job::in)>;

  MYSCAN_HOST_DEVICE static index_t count_tiles(const Job& job, const tile_state& /*state*/) {
    return job.segments.count_tiles(job.size, layout::items);
  }

  MYSCAN_DEVICE static void settle(Job& job, [[maybe_unused]] tile_state& state) {
    job.settle();
    if constexpr (segments::sized_on_device) state.tiles = static_cast<unsigned>(count_tiles(job, state));
  }

  MYSCAN_DEVICE static void prefetch(Job& job, const tile_state& /*state*/, unsigned tile) {
    if (job.segments.is_packed()) scan_agent::prefetch_tile(job.in, job.segments.origin(), place_of(job, tile));
  }

  template <class Context>
  MYSCAN_DEVICE scan_agent(const Context& context, int part)
      : job_(context.job),
        shared_(context.block),
        kept_(context.thread),
        part_(context.items, context.warp, place_of(context.job, context.tile), part),
        state_(context.job.segments.state_of_row(context.state, part_.place.row)) {}

  MYSCAN_DEVICE void load() { segments::load(job_, part_); }

  MYSCAN_DEVICE void prepare() {
    if (part_.number == 1 && part_.lane == 0) shared_.init.read(job_, state_, part_.place);
    segments::find_tails(job_, part_);
  }

  /// Reduces each thread's items, and scans those aggregates within each warp tile. A thread with too few items is the
  /// last, so none needs its aggregate.
  MYSCAN_DEVICE void reduce() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      const bool full = overruns || tile.thread_rest() >= layout::thread_items;
      shared_.scan.scan_warp_tile(job_.op, tile, kept_.scan, full ? reduce_thread(tile) : aggregate_type::unfilled(),
                                  full);
      shared_.totals.add(tile, segments::tails_of(tile));
    });
  }

  MYSCAN_DEVICE void publish(int warps) {
    const look_back_type back(state_, shared_.look_back, part_.place.tile, part_.lane);
    if (part_.number == 0) {
      const aggregate_type own =
          shared_.scan.scan_totals(job_.op, part_.tile_count / layout::warp_tile_items, part_.lane);
      const auto published = shared_.totals.add_up(own, part_.count_warp_tiles(), part_.lane);
      if (part_.lane == layout::warp_tiles - 1) back.publish(published);
      shared_.init.receive(state_, part_.place, part_.lane);
    }
    typename totals_policy::tile_op op{job_.op};
    back.find_prefix(op, part_.number, warps);
  }

  /// Scans each warp tile, and stores the results: all together, if they have replaced consecutive items.
  MYSCAN_DEVICE void store() {
    constexpr bool together = layout::in_place && !segments::scattered;
    space memory(part_.whole().bytes, part_.lane);
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      scan(tile, memory.take_items(tile), memory.results_of(tile));
      if constexpr (!together) store_results(tile, memory.results_of(tile));
    });
    if constexpr (together) store_results(part_.whole(), memory.results_of(part_.whole()));
  }

  MYSCAN_DEVICE void park() {
    part_.park(kept_.parked);
    kept_.parked_scan = kept_.scan;
  }

  MYSCAN_DEVICE void unpark() {
    part_.unpark(kept_.parked);
    kept_.scan = kept_.parked_scan;
  }

 protected:
  /// What precedes the thread's items.
  MYSCAN_DEVICE prefix_t<Job> prefix_of_thread(const warp_tile& tile) const {
    prefix_t<Job> before;
    if (tile.place.tile > 0) before = shared_.look_back.prefix;
    if (tile.number > 0) before.append(job_.op, shared_.scan.after_warp_tile(tile.number - 1));
    if (tile.lane > 0) before.append(job_.op, shared_.scan.before_thread(tile, kept_.scan));
    return before;
  }

  Job& job_;
  block_storage& shared_;
  thread_storage& kept_;
  part_type part_;
  tile_state state_;

 private:
  using items_type = typename space::items;
  using results_type = typename space::results;

  MYSCAN_DEVICE static tile_place place_of(const Job& job, unsigned tile) {
    return job.segments.place_of(tile, layout::items, job.size);
  }

  MYSCAN_DEVICE aggregate_type reduce_thread(const warp_tile& tile) {
    const unsigned tails = segments::tails_of(tile);
    const held_acc value = device::reduce_thread_items<layout, Job::segmented>(tile.items(), tile.lane, tails, job_.op);
    return aggregate_type::of(value, Job::segmented ? device::flags_of_items(tails, layout::thread_items) : 0);
  }

  MYSCAN_DEVICE void scan(const warp_tile& tile, items_type items, results_type results) {
    const totals_policy totals(job_, tile);
    const int count = detail::smaller<int>(tile.thread_rest(), layout::thread_items);
    [[maybe_unused]] held_acc start = device::placeholder<held_acc>();
    const bool unrolls = overruns || (!layout::large && init_policy::is_constant && tile.is_full());
    if (unrolls) {
      start = scan_thread<item_loop::unrolled>(tile, layout::thread_items, items, results, totals);
    } else if (count > 0) {
      start = scan_thread<item_loop::rolled>(tile, count, items, results, totals);
    }
    totals.after_warp_tile(job_, shared_, tile, results);
    if constexpr (Job::exclusive && totals_policy::reads_results) {
      if (unrolls) {
        make_exclusive<item_loop::unrolled>(tile, layout::thread_items, start, results);
      } else if (count > 0) {
        make_exclusive<item_loop::rolled>(tile, count, start, results);
      }
    }
  }

  /// Scans `count` of the thread's items, and returns the exclusive result of the first.
  template <item_loop Loop>
  MYSCAN_DEVICE held_acc scan_thread(const warp_tile& tile, int count, items_type items, results_type results,
                                     const totals_policy& totals) {
    auto init = shared_.init.for_thread(job_, tile);
    const prefix_t<Job> before = prefix_of_thread(tile);
    const unsigned tails = segments::tails_of(tile);
    auto sum = device::sum_after<Job>(before, job_.op, init.value, tails);
    const held_acc start = sum.value;
    device::for_each_item<layout, Loop>(items, tile.lane, count, results, sum, job_.op,
                                        [&](int i, const held_acc& item) {
                                          held_acc result = sum.add(job_.op, i, item);
                                          if (totals_policy::reads_results) result = sum.value;
                                          if (Job::segmented && (tails >> i & 1) != 0) sum.restart(init.after(i));
                                          return result;
                                        });
    totals.after_thread(job_, tile, count, sum.value);
    return start;
  }

  /// Shifts the thread's inclusive results by one item, once the totals have been picked from them.
  template <item_loop Loop>
  MYSCAN_DEVICE void make_exclusive(const warp_tile& tile, int count, const held_acc& start, results_type results) {
    using result = typename layout::result;
    using vector = byte_vector<layout::vector_items * sizeof(result)>;
    const auto as_result = [](const held_acc& sum) {
      return words<result>::of(device::convert<result>(device::object_in(sum)));
    };
    auto init = shared_.init.for_thread(job_, tile);
    const unsigned tails = segments::tails_of(tile);
    words<result> previous = as_result(start);
    [[maybe_unused]] constexpr int copies = Loop == item_loop::unrolled ? layout::thread_vectors : 1;
#pragma unroll copies
    for (int first = 0; first < count; first += layout::vector_items) {
      vector& place = results.from(tile.thread_first() + first).template vector<layout::vector_items>(0);
      const vector inclusive = place;
      words<result> shifted[layout::vector_items];
#pragma unroll
      for (int j = 0; j < layout::vector_items; ++j) {
        shifted[j] = previous;
        previous = {};
        device::insert(previous, device::extract<byte_vector<sizeof(result)>>(inclusive, j * sizeof(result)));
        if (first + j < count && (tails >> (first + j) & 1) != 0) previous = as_result(init.after(first + j));
      }
      place = vector::of(shifted);
    }
  }

  template <class Tile>
  MYSCAN_DEVICE void store_results(const Tile& tile, results_type results) {
    __syncwarp();
    segments::store(job_, tile, results);
    __syncwarp();
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
