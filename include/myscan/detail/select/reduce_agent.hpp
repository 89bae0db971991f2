// The steps of a reduction by key whose outputs lie apart from its inputs.
#pragma once

#include <myscan/detail/select/reduction.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class reduce_agent : public totals_agent<Job, Goal> {
  using base = totals_agent<Job, Goal>;
  using base::first_of, base::items_of, base::for_each_warp_tile, base::tails_of;
  using base::job_, base::lane_, base::kept_;
  using base::warp_tile_items, base::thread_items, base::has_keys;
  using layout = typename base::layout;
  using key = typename base::key;
  static constexpr int rows = has_keys ? detail::ceil_div(thread_items * schedule::held_keys_in_16, 16) : 1;

  /// Keys have left the L2 cache by the time that a tile has its prefix, so a warp with one warp tile fetches them
  /// first.
  static constexpr bool fetches_early = has_keys && layout::rounds == 1;

  /// The keys to be written, of which neighbouring lanes hold neighbouring ones.
  struct key_rows {
    words<key> at[rows];
  };

 public:
  struct registers : base::registers {
    key_rows keys;
    key_rows parked_keys;
  };
  using base::base;

  MYSCAN_HOST_DEVICE static constexpr int sm_warps(int shared_bytes) {
    return schedule::reduction_warps_per_sm(base::parts, shared_bytes);
  }

  MYSCAN_DEVICE void reduce() {
    base::reduce();
    kept().keys = {};  // or those of the first part would keep their registers
    if constexpr (fetches_early) {
      for_each_warp_tile([&](int warp_tile, int /*count*/) { fetch_keys(warp_tile, {tails_of(warp_tile), lane_}); });
    }
  }

  MYSCAN_DEVICE void park() {
    base::park();
    kept().parked_keys = kept().keys;
  }

  MYSCAN_DEVICE void unpark() {
    base::unpark();
    kept().keys = kept().parked_keys;
  }

  MYSCAN_DEVICE void finish() {
    for_each_warp_tile([&](int warp_tile, int count) {
      const int segments = base::segments_in(warp_tile);
      if (segments == 0) return;
      const index_t earlier = base::segments_before(warp_tile);
      const ranked_flags<thread_items> tails(tails_of(warp_tile), lane_);
      const bool held = segments <= rows * warp_lanes;
      if constexpr (has_keys) {
        if (!fetches_early) fetch_keys(warp_tile, tails);
        held ? store_held_keys(segments, job_.keys_out + earlier)
             : device::prefetch(job_.keys, first_of(warp_tile), count, lane_);
      }
      base::pack_totals(warp_tile, count - lane_ * thread_items, tails.before);
      device::store_packed<warp_tile_items>(job_.out + earlier, items_of(warp_tile), 0, segments, lane_);
      if constexpr (has_keys) {
        if (!held) copy_keys(warp_tile, count, tails, job_.keys_out + earlier);
      }
      base::write_count_after(warp_tile, count);
    });
  }

 private:
  MYSCAN_DEVICE registers& kept() const { return static_cast<registers&>(kept_); }

  /// Does nothing if they are too many to hold.
  MYSCAN_DEVICE void fetch_keys(int warp_tile, const ranked_flags<thread_items>& tails) {
    if (tails.count > rows * warp_lanes) return;
    auto keys = job_.keys + first_of(warp_tile);
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (row * warp_lanes >= tails.count) break;
      const int item = tails.item_of(detail::smaller(row * warp_lanes + lane_, tails.count - 1));
      kept().keys.at[row] = words<key>::of(device::read_as<key, key>(keys, item));
    }
  }

  template <class Out>
  MYSCAN_DEVICE void store_held_keys(int count, Out out) {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const int rank = row * warp_lanes + lane_;
      if (rank < count) device::write_at(out, rank, kept().keys.at[row].get());
    }
  }

  template <class Out>
  MYSCAN_DEVICE void copy_keys(int warp_tile, int count, const ranked_flags<thread_items>& tails, Out out) {
    constexpr int batch = schedule::batch_size(thread_items, 2 * sizeof(key) + 4);
    auto keys = job_.keys + first_of(warp_tile);
#pragma unroll 1
    for (int row = 0; row < count; row += batch * warp_lanes) {
      int ranks[batch];
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int item = row + i * warp_lanes + lane_;
        ranks[i] = tails.rank_of(item);
        if (ranks[i] >= 0) loaded[i] = words<key>::of(device::read_as<key, key>(keys, item));
      }
      __syncwarp();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (ranks[i] >= 0) device::write_at(out, ranks[i], loaded[i].get());
      }
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
