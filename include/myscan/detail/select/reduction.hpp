// What the agents of reductions by key share. Up to the prefix their steps are those of the scan by key. A thread then
// takes the same operations for the last item of each segment, and no others, so the totals have that scan's bits.
#pragma once

#include <myscan/detail/scan/agent.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A scan by key whose output gets only the totals. The last key of each segment may go to `keys_out`.
template <class Job, class Key, class Keys, class KeysOut>
struct reduction_job : Job {
  using key_type = Key;
  Keys keys;
  KeysOut keys_out;
};

template <class Job, class Key, class... Parts>
inline constexpr bool is_built_in<reduction_job<Job, Key, Parts...>> = is_built_in<Job> && (is_built_in<Parts> && ...);

template <class Job, tuned_for Goal>
class totals_agent : public scan_agent<Job, Goal> {
  using base = scan_agent<Job, Goal>;

 protected:
  using base::first_of, base::items_of, base::for_each_warp_tile, base::tails_of;
  using base::job_, base::stage_, base::lane_;
  using acc = typename Job::accumulator;
  using key = typename Job::key_type;
  using held_acc = held<acc>;
  using acc_bits = byte_vector<sizeof(acc)>;
  using key_bits = byte_vector<sizeof(key)>;
  static constexpr int thread_items = base::thread_items;
  static constexpr bool has_keys = is_given<decltype(Job::keys_out)>;

 public:
  using base::base;

 protected:
  MYSCAN_DEVICE int segments_in(int warp_tile) const {
    return stage_.counts.through(warp_tile) - stage_.counts.before(warp_tile);
  }

  /// Writes the number of segments, if the warp tile's `count` items are the last.
  MYSCAN_DEVICE void write_count_after(int warp_tile, int count) {
    if (lane_ == 0 && first_of(warp_tile) + count == job_.size) {
      device::write_count(job_.ends.count, base::segments_before(warp_tile + 1));
    }
  }

  /// Leaves the lane's totals in the warp tile's place, from item `first` on. So many of its items are `valid`.
  MYSCAN_DEVICE void pack_totals(int warp_tile, int valid, int first) {
    const typename base::run own(items_of(warp_tile), lane_);
    const unsigned tails = tails_of(warp_tile);
    __syncwarp();
    if (tails != 0) {
      const auto before = base::prefix_of_run(warp_tile);
      auto totals = items_of(warp_tile).from(first);
      held_acc sum = device::hold(own.template get<acc>(0));
      if constexpr (!Job::nested) sum = device::combine_if(before.open(), job_.op, before.sum.value, sum);
#pragma unroll
      for (int i = 0; i < thread_items; ++i) {
        if (i > 0 && (base::overruns || i < valid)) {
          const held_acc item = device::hold(own.template get<acc>(i));
          sum = device::is_head<true>(tails, i) ? item : device::combine(job_.op, sum, item);
          device::cut_chain<typename Job::op_type>(i, sum);
        }
        if ((tails >> i & 1) != 0) totals.push(device::extract<acc_bits>(words<held_acc>::of(sum)));
      }
      // In the nested order the prefix comes last, and only the first total has one.
      if constexpr (Job::nested) {
        sum = device::hold(items_of(warp_tile).get(first));
        before.for_each_level([&](const held_acc& level) { sum = device::combine(job_.op, level, sum); });
        items_of(warp_tile).from(first).push(device::extract<acc_bits>(words<held_acc>::of(sum)));
      }
    }
    __syncwarp();
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
