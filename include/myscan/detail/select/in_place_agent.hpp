// The steps of a reduction by key whose outputs may lie over its inputs in any way that Thrust's kernel allows. That
// writes a segment's key and total only once all items up to the first of the next segment have been read.
//
// So a tile reads all that it needs before it publishes its aggregate. The keys to be written find no room beside the
// values, and wait in global memory. If a tile's last item ends a segment, the next tile writes that one's results.
#pragma once

#include <myscan/detail/select/reduction.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Room for the keys of so many `tiles`, which later tiles take over in turn. A warp waits only for the same warp of an
/// earlier tile, so this is as safe as the look-back.
struct key_store {
  using release = aggregate<unsigned, false>;
  char* bytes;
  unsigned tiles;
  descriptor_array<release> released;  // for each warp's room, the last tile that is done with it
};

/// The results of the segment that ends with a tile.
template <class Job>
struct last_segment {
  words<typename Job::accumulator> total;
  words<typename Job::key_type> key;
};

template <class Job>
struct in_place_job : Job {
  using handover = aggregate<last_segment<Job>, false>;
  key_store store;
  descriptor_array<handover> handovers;  // a slot for each tile
};

template <class Job>
inline constexpr bool is_built_in<in_place_job<Job>> = is_built_in<Job>;

/// Its tiles have one size whatever the goal, since the room for their keys is taken before there is a plan.
template <class Job, tuned_for /*Goal*/>
class in_place_agent : public totals_agent<Job, tuned_for::latency> {
  using base = totals_agent<Job, tuned_for::latency>;
  using base::first_of, base::items_of, base::for_each_warp_tile, base::tails_of;
  using base::job_, base::grid_, base::stage_, base::tile_, base::lane_;
  using base::warp_tile_items, base::thread_items, base::has_keys;
  using layout = typename base::layout;
  using acc = typename base::acc;
  using key = typename base::key;

 public:
  using base::base;

  MYSCAN_DEVICE void prepare() {
    base::prepare();
    if constexpr (has_keys) {
      if (tile_ >= job_.store.tiles) await_room();
      for_each_warp_tile([&](int warp_tile, int /*count*/) { save_keys(warp_tile); });
    }
  }

  MYSCAN_DEVICE void finish() {
    for_each_warp_tile([&](int warp_tile, int count) {
      int segments = base::segments_in(warp_tile);
      if (segments == 0) return;
      const ranked_flags<thread_items> tails(tails_of(warp_tile), lane_);
      base::pack_totals(warp_tile, count - lane_ * thread_items, tails.before);
      const bool ends_on_tail = device::shuffle(tails.own, warp_lanes - 1) >> (thread_items - 1) != 0;
      if (ends_on_tail && warp_tile == layout::warp_tiles - 1 && tile_ + 1 < grid_.tiles)
        hand_over(warp_tile, --segments);

      const index_t earlier = base::segments_before(warp_tile);
      device::store_packed<warp_tile_items>(job_.out + earlier, items_of(warp_tile), 0, segments, lane_);
      if constexpr (has_keys)
        device::store_packed<warp_tile_items>(job_.keys_out + earlier, keys_of(warp_tile), 0, segments, lane_);
      base::write_count_after(warp_tile, count);
    });
    if (has_keys && tile_ + job_.store.tiles < grid_.tiles) release();
    if (base::part_ == 0 && tile_ > 0 && !stage_.tile_prefix.open()) take_over();
  }

 private:
  MYSCAN_DEVICE unsigned room_of() const { return tile_ % job_.store.tiles * base::parts + base::part_; }

  MYSCAN_DEVICE device::shared_items<key, 0> keys_of(int warp_tile) const {
    const index_t first = (index_t{tile_ % job_.store.tiles} * layout::warp_tiles + warp_tile) * warp_tile_items;
    return {job_.store.bytes + first * sizeof(key)};
  }

  /// Neighbouring lanes take the keys of neighbouring segments.
  MYSCAN_DEVICE void save_keys(int warp_tile) {
    constexpr int batch = schedule::batch_size(schedule::key_batch, 2 * sizeof(key));
    const ranked_flags<thread_items> tails(tails_of(warp_tile), lane_);
    const auto saved = keys_of(warp_tile);
    auto keys = job_.keys + first_of(warp_tile);
#pragma unroll 1
    for (int row = 0; row < tails.count; row += batch * warp_lanes) {
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (row + i * warp_lanes >= tails.count) break;
        const int rank = row + i * warp_lanes + lane_;
        const int item = tails.item_of(rank);
        if (rank < tails.count) loaded[i] = words<key>::of(device::read_as<key, key>(keys, item));
      }
      __syncwarp();  // see `move_rows`
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int rank = row + i * warp_lanes + lane_;
        if (rank < tails.count) saved.template vector<1>(rank) = device::extract<typename base::key_bits>(loaded[i]);
      }
    }
  }

  MYSCAN_DEVICE void await_room() const {
    while (__any_sync(all_lanes, job_.store.released.read(room_of()).value != tile_ - job_.store.tiles)) {
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void release() {
    __syncwarp();
    if (lane_ != 0) return;
    __threadfence();
    job_.store.released.publish(room_of(), {tile_});
  }

  MYSCAN_DEVICE void hand_over(int warp_tile, int segment) {
    if (lane_ == 0) {
      typename Job::handover last{};
      device::insert(last.value.total, items_of(warp_tile).template vector<1>(segment));
      if constexpr (has_keys) device::insert(last.value.key, keys_of(warp_tile).template vector<1>(segment));
      job_.handovers.publish(tile_, last);
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void take_over() {
    const auto last = job_.handovers.read(tile_ - 1).value;
    if (lane_ != 0) return;
    const index_t segment = base::segments_before(0) - 1;
    auto total = job_.out + segment;
    device::write_at(total, 0, last.total.get());
    if constexpr (has_keys) {
      auto place = job_.keys_out + segment;
      device::write_at(place, 0, last.key.get());
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
