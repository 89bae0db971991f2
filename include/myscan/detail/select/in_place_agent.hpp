// The agent of a reduction by key whose outputs may lie over its inputs in any way that Thrust's kernel allows. That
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
  descriptor_array<handover> handovers;  // one for each tile
};

template <class Job>
inline constexpr bool is_built_in<in_place_job<Job>> = is_built_in<Job>;

/// Its tiles have one size whatever the goal, since the room for their keys is taken before there is a plan.
template <class Job, tuned_for /*Goal*/>
class in_place_agent : public reduction_agent<Job, tuned_for::latency> {
  using base = reduction_agent<Job, tuned_for::latency>;
  using base::job_, base::part_, base::shared_, base::state_;
  using layout = typename base::layout;
  using warp_tile = typename base::warp_tile;
  using counts = typename base::counts;
  using key = typename base::key;

 public:
  using base::base;

  MYSCAN_DEVICE void prepare() {
    base::prepare();
    if constexpr (Job::has_keys) {
      if (own_tile() >= job_.store.tiles) await_room();
      part_.for_each_warp_tile([&](const warp_tile& tile) { save_keys(tile); });
    }
  }

  MYSCAN_DEVICE void store() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      int count = counts::count_in(shared_, tile);
      if (count == 0) return;
      const auto tails = base::tails_of(tile);
      base::pack_totals(tile, tails.before);
      const bool ends_on_tail = device::shuffle(tails.own, warp_lanes - 1) >> (layout::thread_items - 1) != 0;
      if (ends_on_tail && tile.number == layout::warp_tiles - 1 && own_tile() + 1 < state_.tiles)
        hand_over(tile, --count);

      const index_t earlier = counts::count_before(shared_, tile);
      device::store_packed<layout::warp_tile_items>(job_.out + earlier, tile.items(), 0, count, tile.lane);
      if constexpr (Job::has_keys) {
        device::store_packed<layout::warp_tile_items>(job_.keys_out + earlier, keys_of(tile), 0, count, tile.lane);
      }
      counts::write_count(job_, shared_, tile);
    });
    if (Job::has_keys && own_tile() + job_.store.tiles < state_.tiles) release_room();
    if (part_.number == 0 && own_tile() > 0 && !shared_.look_back.prefix.open()) take_over();
  }

 private:
  MYSCAN_DEVICE unsigned own_tile() const { return part_.place.tile; }

  MYSCAN_DEVICE descriptor<key_store::release> room() const {
    return job_.store.released(own_tile() % job_.store.tiles * layout::parts + part_.number);
  }

  MYSCAN_DEVICE shared_items<key, 0> keys_of(const warp_tile& tile) const {
    const index_t first =
        (index_t{own_tile() % job_.store.tiles} * layout::warp_tiles + tile.number) * layout::warp_tile_items;
    return {job_.store.bytes + first * sizeof(key)};
  }

  /// Neighbouring lanes take the keys of neighbouring segments.
  MYSCAN_DEVICE void save_keys(const warp_tile& tile) {
    constexpr int batch = schedule::saved_key_batch(sizeof(key));
    const auto tails = base::tails_of(tile);
    const auto saved = keys_of(tile);
    auto keys = job_.keys + tile.first();
#pragma unroll 1
    for (int row = 0; row < tails.count; row += batch * warp_lanes) {
      words<key> loaded[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (row + i * warp_lanes >= tails.count) break;
        const int rank = row + i * warp_lanes + tile.lane;
        const int item = tails.item_of(rank);
        if (rank < tails.count) loaded[i] = words<key>::of(device::read_as<key, key>(keys, item));
      }
      __syncwarp();  // see `move_rows`
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int rank = row + i * warp_lanes + tile.lane;
        if (rank < tails.count) saved.set(rank, loaded[i]);
      }
    }
  }

  MYSCAN_DEVICE void await_room() const {
    while (__any_sync(all_lanes, room().await().value != own_tile() - job_.store.tiles)) {
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void release_room() {
    __syncwarp();
    if (part_.lane != 0) return;
    __threadfence();
    room().publish({own_tile()});
  }

  MYSCAN_DEVICE void hand_over(const warp_tile& tile, int segment) {
    if (tile.lane == 0) {
      typename Job::handover last{};
      device::insert(last.value.total, tile.items().template vector<1>(segment));
      if constexpr (Job::has_keys) device::insert(last.value.key, keys_of(tile).template vector<1>(segment));
      job_.handovers(own_tile()).publish(last);
    }
    __syncwarp();
  }

  MYSCAN_DEVICE void take_over() {
    const auto last = job_.handovers(own_tile() - 1).await().value;
    if (part_.lane != 0) return;
    const index_t segment = shared_.look_back.prefix.count - 1;
    auto total = job_.out + segment;
    device::write_at(total, 0, last.total.get());
    if constexpr (Job::has_keys) {
      auto place = job_.keys_out + segment;
      device::write_at(place, 0, last.key.get());
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
