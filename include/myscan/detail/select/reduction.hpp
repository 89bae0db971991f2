// What the agents of reductions by key share. Up to the look-back their steps are those of the scan by key. A thread
// then takes the same operations for the last item of each segment, and no others, so the totals have that scan's bits.
#pragma once

#include <myscan/detail/scan/agent.hpp>
#include <myscan/detail/segments/counted.hpp>
#include <myscan/detail/select/item_registers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A scan by key with `counted_segments`, whose output gets only the totals. The last key of each segment may go to
/// `keys_out`.
template <class Job, class Key, class Keys, class KeysOut>
struct reduction_job : Job {
  using key_type = Key;
  static constexpr bool has_keys = is_given<KeysOut>;
  Keys keys;
  KeysOut keys_out;
};

template <class Job, class Key, class... Members>
inline constexpr bool is_built_in<reduction_job<Job, Key, Members...>> =
    is_built_in<Job> && (is_built_in<Members> && ...);

template <class Job, tuned_for Goal>
class reduction_agent : public scan_agent<Job, Goal> {
  using base = scan_agent<Job, Goal>;

 public:
  using base::base;

 protected:
  using layout = typename base::layout;
  using warp_tile = typename base::warp_tile;
  using counts = counted_totals<Job>;
  using key = typename Job::key_type;
  using ranked_tails = ranked_flags<layout::thread_items>;

  MYSCAN_DEVICE static ranked_tails tails_of(const warp_tile& tile) {
    return {flagged_segments::tails_of(tile), tile.lane};
  }

  /// Leaves the thread's totals in the warp tile's place, from item `first` on.
  MYSCAN_DEVICE void pack_totals(const warp_tile& tile, int first) {
    using held_acc = held<typename Job::accumulator>;
    using bits = byte_vector<sizeof(typename Job::accumulator)>;
    auto& op = this->job_.op;
    const item_registers<layout> own(tile.items(), tile.lane);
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
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
