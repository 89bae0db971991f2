// The steps of a reduction by key whose outputs lie apart from its inputs.
//
// Values fill a stage, and by the time that a tile has its prefix, its keys have left the L2 cache too. So a warp
// stashes as many of the keys to be written as there is room for soon after it has compared them.
#pragma once

#include <myscan/detail/device/tile/totals_worker.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class reduce_worker : public totals_worker<Job, Goal> {
  using base = totals_worker<Job, Goal>;
  using base::chunk_items, base::run_items, base::has_keys;
  using base::first_of, base::items_of, base::for_each_chunk, base::tails_of;
  using base::job_, base::stage_, base::lane_;
  using layout = typename base::layout;
  using acc = typename base::acc;
  using key = typename base::key;
  using key_bits = typename base::key_bits;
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

  MYSCAN_DEVICE void follow_up(int part) {
    for_each_chunk(part, [&](int chunk, int /*count*/) { stash_keys(chunk); });
  }

  MYSCAN_DEVICE void finish(int part, typename base::warp_memory& /*memory*/) {
    for_each_chunk(part, [&](int chunk, int count) {
      const int segments = base::segments_in(chunk);
      if (segments == 0) return;
      const index_t earlier = base::segments_before(chunk);
      const ranked_marks<run_items> tails(tails_of(chunk), lane_);
      if (has_keys && segments > room) prefetch_keys(chunk, count, tails);
      base::pack_totals(chunk, count - lane_ * run_items, tails.before);
      device::store_some<chunk_items>(job_.out + earlier, items_of(chunk), 0, segments, lane_);
      if constexpr (has_keys) store_keys(chunk, count, tails, job_.keys_out + earlier);
      base::write_count_after(chunk, count);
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
