// The agent of a reduction by key. Up to the look-back its steps are those of the scan by key. A thread then takes the
// same operations for the last item of each segment, and no others, so the totals have that scan's bits.
//
// The outputs may lie over the inputs in any way that Thrust's kernel allows. That writes a segment's key and total
// only once all items up to the first of the next segment have been read. So a tile reads all that it needs before it
// publishes its aggregate, and if its last item ends a segment, the next tile writes that one's results.
#pragma once

#include <myscan/detail/scan/agent.hpp>
#include <myscan/detail/segments/counted.hpp>
#include <myscan/detail/select/item_registers.hpp>
#include <myscan/detail/select/key_outputs.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A scan by key with `counted_segments`, whose output gets only the totals. `Keys` is a policy: see key_outputs.hpp.
template <class Job, class Keys>
struct reduction_job : Job {
  /// The results of the segment that ends with a tile.
  struct last_segment {
    words<typename Job::accumulator> total;
    words<typename Keys::key> key;
  };
  using handover = aggregate<last_segment, false>;
  using keys_type = Keys;

  Keys keys;
  descriptor_array<handover> handovers;  // one for each tile
};

template <class Job, class Keys>
inline constexpr bool is_built_in<reduction_job<Job, Keys>> = is_built_in<Job> && is_built_in<Keys>;

/// The room for keys is chosen before there is a plan, so with keys the tiles have one size whatever the goal.
template <class Job, tuned_for Goal>
using reduction_base = scan_agent<Job, is_given<typename Job::keys_type::key> ? tuned_for::latency : Goal>;

template <class Job, tuned_for Goal>
class reduce_agent : public reduction_base<Job, Goal> {
  using base = reduction_base<Job, Goal>;
  using base::job_, base::part_, base::shared_, base::state_;
  using layout = typename base::layout;
  using warp_tile = typename base::warp_tile;
  using counts = counted_totals<Job>;
  using key_registers = typename Job::keys_type::template registers<layout>;
  static constexpr int key_words = sizeof(key_registers) / sizeof(unsigned);

 public:
  /// Keys take the registers that a parked part would. With half as many tiles in flight, the L2 cache has room for the
  /// values of later ones.
  static constexpr bool parks = base::parks && key_words == 0;
  static constexpr bool prefetches = key_words > 0 ? !calls_user_code<decltype(Job::in)> : base::prefetches;
  static constexpr int warp_bytes =
      detail::larger(int{base::warp_bytes}, int{Job::keys_type::template warp_bytes<layout>});

  struct thread_storage : base::thread_storage {
    key_registers keys;
  };
  using base::base;

  MYSCAN_HOST_DEVICE static constexpr int sm_warps(int shared_bytes) {
    return schedule::reduction_warps_per_sm(base::parts, shared_bytes, key_words);
  }

  MYSCAN_DEVICE void prepare() { job_.keys.find_tails(job_, part_, kept().keys); }

  MYSCAN_DEVICE void store() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      int count = counts::count_in(shared_, tile);
      if (count == 0) return;
      const ranked_flags<layout::thread_items> tails(flagged_segments::tails_of(tile), tile.lane);
      pack_totals(tile, tails.before);
      if (tile.number == layout::warp_tiles - 1 && !tile.is_last() &&
          device::shuffle(tails.own, warp_lanes - 1) >> (layout::thread_items - 1) != 0) {
        hand_over(tile, --count);
      }
      const index_t earlier = counts::count_before(shared_, tile);
      device::store_packed<layout::warp_tile_items>(job_.out + earlier, tile.items(), 0, count, tile.lane);
      job_.keys.store(tile, kept().keys, tails, earlier, count);
      counts::write_count(job_, shared_, tile);
    });
    job_.keys.release(part_, state_.tiles);
    if (part_.number == 0 && part_.place.tile > 0 && !shared_.look_back.prefix.open()) take_over();
  }

 private:
  MYSCAN_DEVICE thread_storage& kept() const { return static_cast<thread_storage&>(this->kept_); }

  /// Leaves the thread's totals in the warp tile's place, from item `first` on.
  MYSCAN_DEVICE void pack_totals(const warp_tile& tile, int first) {
    using held_acc = held<typename Job::accumulator>;
    using bits = byte_vector<sizeof(typename Job::accumulator)>;
    auto& op = job_.op;
    const item_registers<layout> own(tile.items().from(tile.thread_first()));
    const unsigned tails = flagged_segments::tails_of(tile);
    __syncwarp();
    if (tails != 0) {
      const auto before = this->prefix_of_thread(tile);
      auto totals = tile.items().from(first);
      held_acc sum = device::hold(own.get(0));
      if constexpr (!Job::nested) sum = device::combine_if(before.open(), op, before.sum.value, sum);
#pragma unroll
      for (int i = 0; i < layout::thread_items; ++i) {
        if (i > 0 && (base::overruns || i < tile.thread_rest())) {
          const held_acc item = device::hold(own.get(i));
          sum = device::is_head<true>(tails, i) ? item : device::combine(op, sum, item);
          device::cut_chain<typename Job::op_type>(i, sum);
        }
        if ((tails >> i & 1) != 0) totals.push(device::extract<bits>(words<held_acc>::of(sum)));
      }
      // In the nested order the prefix comes last, and only the first total has one.
      if constexpr (Job::nested) {
        sum = device::hold(tile.items().get(first));
        before.for_each_level([&](const held_acc& level) { sum = device::combine(op, level, sum); });
        tile.items().from(first).push(device::extract<bits>(words<held_acc>::of(sum)));
      }
    }
    __syncwarp();
  }

  /// Publishes the results of the warp tile's last segment, which has this `rank`.
  MYSCAN_DEVICE void hand_over(const warp_tile& tile, int rank) {
    if (tile.lane == warp_lanes - 1) {
      typename Job::handover last{};
      device::insert(last.value.total, tile.items().template vector<1>(rank));
      last.value.key = job_.keys.last_of(tile, kept().keys, rank);
      job_.handovers(tile.place.tile).publish(last);
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void take_over() {
    const auto last = job_.handovers(part_.place.tile - 1).await().value;
    if (part_.lane != 0) return;
    const index_t segment = shared_.look_back.prefix.count - 1;
    auto total = job_.out + segment;
    device::write_at(total, 0, last.total.get());
    if constexpr (is_given<typename Job::keys_type::key>) {
      auto place = job_.keys.out + segment;
      device::write_at(place, 0, last.key.get());
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
