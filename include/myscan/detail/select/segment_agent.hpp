// The agent of a segmented reduction: a scan of segments that keeps only their totals. The totals do not overlap the
// items, so a warp writes them as soon as it has reduced its warp tile. Only the first may have begun earlier, and it
// alone waits for the look-back.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/scan/agent.hpp>
#include <myscan/detail/segments/listed.hpp>
#include <myscan/detail/select/item_registers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// An inclusive scan of segments with no output. The total of each, after the `start`, goes to `reduced`.
template <class Scan, class Start, class Totals>
struct segment_reduction : Scan {
  static constexpr bool nested = false;  // there are no neighbouring results to keep monotonic

  Start start;
  Totals reduced;
  const index_t* numbers;  // of the listed segments, among all
  index_t count;           // of all
};

template <class Scan, class... Members>
inline constexpr bool is_built_in<segment_reduction<Scan, Members...>> =
    is_built_in<Scan> && (is_built_in<Members> && ...);

/// Listed segments, for which the earlier kernels also write the totals of empty ones, and the numbers of the others.
template <class Listed, class Start, class Totals>
struct reduced_segments : Listed {
  Start start;
  Totals totals;
  index_t* numbers;

  MYSCAN_DEVICE void note(index_t s, index_t place, bool empty) {
    if (empty) {
      device::write_at(totals, s, device::init_of<typename Start::value_type>(start, s));
    } else {
      numbers[place] = s;
    }
  }
};

template <class Job, tuned_for Goal>
class segment_agent : public scan_agent<Job, Goal> {
  using base = scan_agent<Job, Goal>;
  using base::job_, base::kept_, base::part_, base::shared_;
  using layout = typename base::layout;
  using warp_tile = typename base::warp_tile;
  using held_acc = typename base::held_acc;
  using aggregate_type = typename base::aggregate_type;
  using bits = byte_vector<sizeof(typename Job::accumulator)>;

  struct first_total {
    words<held_acc> within;  // the warp tile
    index_t segment;         // negative if none ends there
  };

 public:
  struct block_storage : base::block_storage {
    first_total firsts[layout::warp_tiles];
  };
  static constexpr int item_bytes = sizeof(typename layout::item);
  static constexpr bool prefetches = false;  // blocks spend most of their time loading as it is
  using base::base;

  MYSCAN_DEVICE void reduce() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      const unsigned own = (1U << detail::clamped<int>(tile.thread_rest(), 0, layout::thread_items)) - 1;
      const unsigned flags = Job::segments_type::tails_of(tile) & own;
      if (!__any_sync(all_lanes, flags != 0)) {  // then it is not the last, and so is full
        const held_acc sum = device::reduce_thread_items<layout, false>(tile.items(), tile.lane, 0, job_.op);
        shared_.scan.scan_warp_tile(job_.op, tile, kept_.scan, aggregate_type::of(sum, 0), true);
        if (tile.lane == 0) firsts()[tile.number].segment = -1;
        return;
      }
      const ranked_flags<layout::thread_items> tails(flags, tile.lane);
      pack_totals(tile, tails.own, tails.before);
      const index_t first = job_.segments.first_segment_of(tile);
      if (tile.lane == 0) firsts()[tile.number] = {words<held_acc>::of(total_at(tile, 0)), first};
#pragma unroll 2
      for (int rank = 1 + tile.lane; rank < tails.count; rank += warp_lanes) write(first + rank, total_at(tile, rank));
    });
  }

  /// A lane of the first warp finishes the first total of each warp tile.
  MYSCAN_DEVICE void store() {
    const int number = part_.lane;
    if (part_.number != 0 || number >= part_.count_warp_tiles()) return;
    const first_total first = firsts()[number];
    if (first.segment < 0) return;
    prefix_t<Job> before;
    if (part_.place.tile > 0) before = shared_.look_back.prefix;
    if (number > 0) before.append(job_.op, shared_.scan.after_warp_tile(number - 1));
    write(first.segment, device::combine_if(before.open(), job_.op, before.sum.value, first.within.get()));
  }

  /// The items are done with, so nothing needs registers.
  MYSCAN_DEVICE static void park() { __syncwarp(); }
  MYSCAN_DEVICE static void unpark() {}

 private:
  MYSCAN_DEVICE first_total* firsts() const { return static_cast<block_storage&>(shared_).firsts; }
  MYSCAN_DEVICE static held_acc total_at(const warp_tile& tile, int rank) {
    return device::hold(tile.items().get(rank));
  }

  /// Scans the warp tile, and leaves what it holds of the thread's totals in its place, from item `first` on.
  MYSCAN_DEVICE void pack_totals(const warp_tile& tile, unsigned tails, int first) {
    const item_registers<layout> own(tile.items().from(tile.thread_first()));
    __syncwarp();
    auto totals = tile.items().from(first);
    held_acc sum = device::placeholder<held_acc>();
#pragma unroll
    for (int i = 0; i < layout::thread_items; ++i) {
      if (base::overruns || i < tile.thread_rest()) {
        const held_acc item = device::hold(own.get(i));
        sum = device::is_head<true>(tails, i) ? item : device::combine(job_.op, sum, item);
        device::cut_chain<typename Job::op_type>(i, sum);
      }
      if ((tails >> i & 1) != 0) totals.push(device::extract<bits>(words<held_acc>::of(sum)));
    }
    shared_.scan.scan_warp_tile(job_.op, tile, kept_.scan,
                                aggregate_type::of(sum, device::flags_of_items(tails, layout::thread_items)),
                                base::overruns || tile.thread_rest() >= layout::thread_items);
    __syncwarp();
    if (tails != 0 && tile.lane > 0) {
      const flat_prefix<aggregate_type> before{shared_.scan.before_thread(tile, kept_.scan), true};
      sum = device::combine_if(before.open(), job_.op, before.sum.value, total_at(tile, first));
      tile.items().from(first).push(device::extract<bits>(words<held_acc>::of(sum)));
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void write(index_t segment, const held_acc& total) {
    if constexpr (Job::segments_type::scattered) {
      if (job_.segments.header.count < job_.count) segment = job_.numbers[segment];
    }
    const held_acc start = device::hold_init<typename Job::accumulator>(job_.start);
    device::write_at(job_.reduced, segment, device::object_in(device::combine(job_.op, start, total)));
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
