// The agent of a reduction by key whose outputs lie apart from its inputs.
#pragma once

#include <myscan/detail/select/reduction.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class reduce_agent : public reduction_agent<Job, Goal> {
  using base = reduction_agent<Job, Goal>;
  using base::job_, base::part_, base::shared_;
  using layout = typename base::layout;
  using warp_tile = typename base::warp_tile;
  using ranked_tails = typename base::ranked_tails;
  using counts = typename base::counts;
  using key = typename base::key;
  static constexpr int rows = Job::has_keys ? schedule::fetched_key_rows(layout::thread_items) : 1;

  /// Keys have left the L2 cache by the time that a tile has its prefix, so a warp with one warp tile fetches them
  /// first.
  static constexpr bool fetches_early = Job::has_keys && layout::rounds == 1;

  /// The keys to be written, of which neighbouring lanes hold neighbouring ones.
  struct key_rows {
    words<key> at[rows];
  };

 public:
  struct thread_storage : base::thread_storage {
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
      part_.for_each_warp_tile([&](const warp_tile& tile) { fetch_keys(tile, base::tails_of(tile)); });
    }
  }

  MYSCAN_DEVICE void store() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      const int count = counts::count_in(shared_, tile);
      if (count == 0) return;
      const index_t earlier = counts::count_before(shared_, tile);
      const ranked_tails tails = base::tails_of(tile);
      [[maybe_unused]] const bool fetched = count <= rows * warp_lanes;
      if constexpr (Job::has_keys) {
        if (!fetches_early) fetch_keys(tile, tails);
        if (fetched) {
          store_fetched_keys(count, job_.keys_out + earlier);
        } else {
          device::prefetch(job_.keys, tile.first(), tile.count, tile.lane);
        }
      }
      base::pack_totals(tile, tails.before);
      device::store_packed<layout::warp_tile_items>(job_.out + earlier, tile.items(), 0, count, tile.lane);
      if constexpr (Job::has_keys) {
        if (!fetched) copy_keys(tile, tails, job_.keys_out + earlier);
      }
      counts::write_count(job_, shared_, tile);
    });
  }

  MYSCAN_DEVICE void park() {
    base::park();
    kept().parked_keys = kept().keys;
  }

  MYSCAN_DEVICE void unpark() {
    base::unpark();
    kept().keys = kept().parked_keys;
  }

 private:
  MYSCAN_DEVICE thread_storage& kept() const { return static_cast<thread_storage&>(this->kept_); }

  /// Does nothing if they are too many for the registers.
  MYSCAN_DEVICE void fetch_keys(const warp_tile& tile, const ranked_tails& tails) {
    if (tails.count > rows * warp_lanes) return;
    auto keys = job_.keys + tile.first();
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (row * warp_lanes >= tails.count) break;
      const int item = tails.item_of(detail::smaller(row * warp_lanes + tile.lane, tails.count - 1));
      kept().keys.at[row] = words<key>::of(device::read_as<key, key>(keys, item));
    }
  }

  template <class Out>
  MYSCAN_DEVICE void store_fetched_keys(int count, Out out) {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const int rank = row * warp_lanes + part_.lane;
      if (rank < count) device::write_at(out, rank, kept().keys.at[row].get());
    }
  }

  /// Neighbouring lanes take neighbouring items, and copy the keys of those that are tails.
  template <class Out>
  MYSCAN_DEVICE void copy_keys(const warp_tile& tile, const ranked_tails& tails, Out out) {
    constexpr int batch = schedule::copied_key_batch(layout::thread_items, sizeof(key));
    auto keys = job_.keys + tile.first();
#pragma unroll 1
    for (int row = 0; row < tile.count; row += batch * warp_lanes) {
      int ranks[batch];
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int item = row + i * warp_lanes + tile.lane;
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
