// The steps of a reduction by key. Up to the prefix they are those of the scan by key. A thread then takes the same
// operations for the last item of each segment, and no others, so the totals have that scan's bits.
//
// Values fill a stage, and by the time that a tile has its prefix, its keys have left the L2 cache too. So a warp
// stashes as many of the keys to be written as there is room for soon after it has compared them.
#pragma once

#include <myscan/detail/device/tile/scan_worker.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A scan by key whose output gets only the totals. The last key of each segment may go to `keys_out`.
template <class Job, class Key, class Keys, class KeysOut>
struct reduction_job : Job {
  using key_type = Key;
  Keys keys;
  KeysOut keys_out;
  bool writes_keys;
};

template <class Job, class Key, class... Parts>
inline constexpr bool is_built_in<reduction_job<Job, Key, Parts...>> = is_built_in<Job> && (is_built_in<Parts> && ...);

template <class Job, tuned_for Goal>
class reduce_worker : public scan_worker<Job, Goal> {
  using base = scan_worker<Job, Goal>;
  using base::chunk_items, base::first_of, base::items_of, base::for_each_chunk, base::tails_of;
  using base::job_, base::stage_, base::lane_;
  using layout = typename base::layout;
  using acc = typename Job::accumulator;
  using key = typename Job::key_type;
  using held_acc = held<acc>;
  using acc_bits = packet<sizeof(acc)>;
  using key_bits = packet<sizeof(key)>;
  static constexpr int run_items = layout::run_items;
  static constexpr bool has_keys = is_given<decltype(Job::keys_out)>;
  /// For so many of a chunk's keys.
  static constexpr int room =
      has_keys ? schedule::stashed_keys(sizeof(key), sizeof(acc), layout::chunks, chunk_items) : 0;
  static constexpr int stash_bytes = detail::round_up<int>(detail::larger<int>(room * sizeof(key), 1), vector_bytes);

 public:
  struct stage : base::stage {
    alignas(vector_bytes) char stashes[layout::chunks][stash_bytes];
  };

  using base::base;
  static constexpr int lead = schedule::reduction_lead;
  static constexpr bool follows_up = room > 0;

  MYSCAN_DEVICE void prepare(int part) {
    // The ring leaves too little of the L1 cache for all the loads that should be in flight. Keys of other kinds
    // are prefetched as they are compared.
    if constexpr (cstd::is_pointer_v<decltype(Job::keys)> && is_narrow_key<key>) {
      for_each_chunk(part, [&](int chunk, int count) { device::prefetch(job_.keys, first_of(chunk), count, lane_); });
    }
    base::prepare(part);
  }

  MYSCAN_DEVICE void follow_up(int part) {
    if (job_.writes_keys) for_each_chunk(part, [&](int chunk, int /*count*/) { stash_keys(chunk); });
  }

  MYSCAN_DEVICE void finish(int part, typename base::warp_memory& /*memory*/) {
    for_each_chunk(part, [&](int chunk, int count) {
      const int segments = stage_.counts.through(chunk) - stage_.counts.before(chunk);
      if (segments == 0) return;
      const index_t earlier = base::segments_before(chunk);
      const ranked_marks<run_items> tails(tails_of(chunk), lane_);
      if (has_keys && job_.writes_keys && segments > room) prefetch_keys(chunk, count, tails);
      pack_totals(chunk, count - lane_ * run_items, tails.before);
      device::store_some<chunk_items>(job_.out + earlier, items_of(chunk), 0, segments, lane_);
      if constexpr (has_keys) {
        if (job_.writes_keys) store_keys(chunk, count, tails, job_.keys_out + earlier);
      }
      if (lane_ == 0 && first_of(chunk) + count == job_.size) device::write_count(job_.ends.count, earlier + segments);
    });
  }

 private:
  MYSCAN_DEVICE shared_items<key, 0> stash_of(int chunk) const { return {static_cast<stage&>(stage_).stashes[chunk]}; }

  /// The lanes whose keys all fit load them, each its own.
  MYSCAN_DEVICE void stash_keys(int chunk) {
    constexpr int batch = schedule::batch_size(schedule::stash_batch, 2 * sizeof(key));
    const ranked_marks<run_items> tails(tails_of(chunk), lane_);
    auto keys = job_.keys + (first_of(chunk) + index_t{lane_ * run_items});
    auto stash = stash_of(chunk).from(tails.before);
    unsigned left = tails.before + __popc(tails.own) <= room ? __brev(tails.own) : 0;
    while (__any_sync(all_lanes, left != 0)) {
      const int count = __popc(left);
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int item = __clz(static_cast<int>(left));
        if (i < count) loaded[i] = words<key>::of(device::read_as<key, key>(keys, item));
        left &= __funnelshift_rc(~0U >> 1, 0, item);
      }
      __syncwarp();  // see `move_rows`
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i < count) stash.template piece<1>(i) = device::extract<key_bits>(loaded[i]);
      }
      stash = stash.from(batch);
    }
  }

  /// Leaves the lane's totals in the chunk's place, from item `first` on. So many of its items are `valid`.
  MYSCAN_DEVICE void pack_totals(int chunk, int valid, int first) {
    const typename base::run own(items_of(chunk), lane_);
    const unsigned tails = tails_of(chunk);
    __syncwarp();
    if (tails != 0) {
      const auto before = base::prefix_of_run(chunk);
      auto totals = items_of(chunk).from(first);
      held_acc sum = device::hold(own.template get<acc>(0));
      if constexpr (!Job::nested) sum = device::join_if(before.open(), job_.op, before.sum.value, sum);
#pragma unroll
      for (int i = 0; i < run_items; ++i) {
        if (i > 0 && (base::overruns || i < valid)) {
          const held_acc item = device::hold(own.template get<acc>(i));
          sum = device::is_head<true>(tails, i) ? item : device::join(job_.op, sum, item);
          device::cut_chain<typename Job::op_type>(i, sum);
        }
        if ((tails >> i & 1) != 0) totals.push(device::extract<acc_bits>(words<held_acc>::of(sum)));
      }
      // In the nested order the prefix comes last, and only the first total has one.
      if constexpr (Job::nested) {
        sum = device::hold(items_of(chunk).get(first));
        before.for_each_level([&](const held_acc& level) { sum = device::join(job_.op, level, sum); });
        items_of(chunk).from(first).push(device::extract<acc_bits>(words<held_acc>::of(sum)));
      }
    }
    __syncwarp();
  }

  /// Asks for those that found no room, if they are in most sectors.
  MYSCAN_DEVICE void prefetch_keys(int chunk, int count, const ranked_marks<run_items>& tails) {
    if (count * static_cast<int>(sizeof(key)) > 2 * order::sector_bytes * tails.count) return;
    const int from = tails.lane_of(room) * run_items;
    device::prefetch(job_.keys, first_of(chunk) + from, count - from, lane_);
  }

  template <class Out>
  MYSCAN_DEVICE void store_stash([[maybe_unused]] Out out, [[maybe_unused]] int chunk, [[maybe_unused]] int count) {
    if constexpr (room > 0) {
      device::store_some<detail::round_up<int>(room, warp_lanes)>(out, stash_of(chunk), 0, count, lane_);
    }
  }

  /// Those that found no room are many, so they are loaded again by rows. A key that takes several stores goes through
  /// the stash, or each of them would write parts of many sectors.
  template <class Out>
  MYSCAN_DEVICE void store_keys(int chunk, int count, const ranked_marks<run_items>& tails, Out out) {
    constexpr bool packs = points_to<Out, key> && sizeof(key) > alignof(key) && room >= warp_lanes;
    constexpr int rows = packs ? detail::smaller(schedule::stash_batch, room / warp_lanes) : schedule::stash_batch;
    constexpr int batch = schedule::batch_size(rows, 2 * sizeof(key));
    const int from = tails.count > room ? tails.lane_of(room) : warp_lanes;
    int stored = tails.count > room ? device::shuffle(tails.before, from) : tails.count;
    store_stash(out, chunk, stored);
    auto keys = job_.keys + first_of(chunk);
#pragma unroll 1
    for (int row = from * run_items; row < count; row += batch * warp_lanes) {
      int ranks[batch];
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int item = row + i * warp_lanes + lane_;
        ranks[i] = tails.rank_of(item);
        if (ranks[i] >= 0) loaded[i] = words<key>::of(device::read_as<key, key>(keys, item));
      }
      __syncwarp();
      [[maybe_unused]] int found = 0;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if constexpr (packs) {
          if (ranks[i] >= 0)
            stash_of(chunk).template piece<1>(ranks[i] - stored) = device::extract<key_bits>(loaded[i]);
          found += __popc(__ballot_sync(all_lanes, ranks[i] >= 0));
        } else if (ranks[i] >= 0) {
          device::write_at(out, ranks[i], loaded[i].get());
        }
      }
      if constexpr (packs) {
        __syncwarp();
        store_stash(out + stored, chunk, found);
        stored += found;
      }
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
