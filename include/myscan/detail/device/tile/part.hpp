// What the agents of scans and of selections share: where a tile's warp tiles lie, and how it learns its prefix.
#pragma once

#include <myscan/detail/device/io/items.hpp>
#include <myscan/detail/scan/built_in.hpp>
#include <myscan/detail/scan/layout.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// One warp's view of a part of a tile of consecutive items. kernels/tiles.hpp says what kernels ask of an agent.
template <class Job, tuned_for Goal>
class tile_agent {
 protected:
  using layout = tile_layout<Job, Goal>;
  using staged = typename layout::staged;
  using tile_aggregate = typename layout::tile_aggregate;
  template <class T>
  using shared_items = device::shared_items<T, layout::padding>;
  static constexpr int warp_tile_items = layout::warp_tile_items;
  static constexpr int part_items = layout::rounds * warp_tile_items;

  /// A lane's run, in its registers, so that the warp can pack what it keeps of the warp tile in place.
  class run {
   public:
    MYSCAN_DEVICE run(shared_items<staged> items, int lane) {
#pragma unroll
      for (int i = 0; i < layout::thread_vectors; ++i) {
        vectors_[i] = items.template vector<layout::vector_items>(lane * layout::thread_vectors + i);
      }
    }

    template <class T>
    MYSCAN_DEVICE T get(int i) const {
      return vectors_[i / layout::vector_items].template get<T>(i % layout::vector_items);
    }

    template <class T>
    MYSCAN_DEVICE void set(int i, const T& item) {
      device::insert(vectors_[i / layout::vector_items], item, i % layout::vector_items * sizeof(T));
    }

   private:
    byte_vector<layout::vector_items * sizeof(staged)> vectors_[layout::thread_vectors];
  };

 public:
  using job_type = Job;
  using grid_type = tile_grid<tile_aggregate, Job::listed>;
  using stage = typename layout::stage;
  using warp_state = typename layout::warp_tile_state[layout::rounds];
  using registers = typename layout::registers;
  static constexpr int parts = layout::parts;
  static constexpr int warp_bytes = layout::warp_bytes;
  static constexpr int tile_items = layout::items;
  static constexpr int item_bytes = sizeof(staged) + sizeof(typename layout::result);  // read and written
  static constexpr bool parks = layout::parks;

  /// Keys and stencils leave the L2 cache no room for later tiles, and a transform's own part is prefetched already.
  static constexpr bool prefetches =
      !is_valid<reads_array_t, decltype(Job::ends)> && !calls_user_code<decltype(Job::in)>;

  MYSCAN_HOST_DEVICE static constexpr int sm_warps(int shared_bytes) {
    return schedule::tile_warps_per_sm(parts, shared_bytes);
  }

  MYSCAN_HOST_DEVICE static index_t count_tiles(const Job& job, const grid_type& /*grid*/) {
    return (Job::batched ? job.size / job.row_length() : 1) * detail::ceil_div<index_t>(job.row_length(), tile_items);
  }

  MYSCAN_DEVICE static tile_place place_of(const Job& job, unsigned tile) {
    if constexpr (Job::batched) {
      return job.ends.place_of(tile, tile_items);
    } else {
      return {0, tile, index_t{tile} * tile_items, job.size};
    }
  }

  MYSCAN_DEVICE static void settle(Job& job, [[maybe_unused]] grid_type& grid) {
    job.settle();
    if constexpr (Job::sized_on_device) grid.tiles = static_cast<unsigned>(count_tiles(job, grid));
  }

  template <class Memory>
  MYSCAN_DEVICE tile_agent(Job& job, const grid_type& grid, const Memory& memory, unsigned tile, int part)
      : tile_agent(job, grid, memory, place_of(job, tile), part) {}

  /// Asks the L2 cache for a tile.
  MYSCAN_DEVICE static void prefetch(Job& job, unsigned tile) {
    if (!job.is_packed()) return;
    const tile_place place = place_of(job, tile);
    device::prefetch(job.in, job.position_of(place.first), detail::items_within(place.end, place.first, tile_items),
                     device::fresh_lane_index(), sizeof(staged));
  }

  /// Starts to bring the part into shared memory.
  MYSCAN_DEVICE void load() {
    if (const int count = part_count(); count > 0) {
      device::load_items<part_items, typename layout::value>(items_of(first_warp_tile()),
                                                             job_.in + job_.position_of(first_of(first_warp_tile())),
                                                             item_range{count}, lane_);
    }
  }

  MYSCAN_DEVICE void park() {
    kept_.parked_items.take(items_, lane_);
    kept_.parked_warp_tiles.take(state_, lane_);
    kept_.parked_run = kept_.run;
  }

  MYSCAN_DEVICE void unpark() {
    kept_.parked_items.put(items_, lane_);
    kept_.parked_warp_tiles.put(state_, lane_);
    kept_.run = kept_.parked_run;
  }

 protected:
  /// Publishes the aggregate that the lane of the last warp tile has, if another tile follows.
  MYSCAN_DEVICE void publish_aggregate(const tile_aggregate& whole) {
    if (lane_ == layout::warp_tiles - 1 && tile_ + 1 < grid_.tiles) {
      grid_.board.publish(layout::look_back_type::layout::tile_slot(tile_), whole);
    }
  }

  /// The second of the block's `warps` combines the earlier tiles of the group, while another folds the earlier groups.
  MYSCAN_DEVICE void find_prefix(int warps) {
    const auto back = looking_back();
    if (tile_ > 0) {
      tile_aggregate tiles = tile_aggregate::unfilled();
      if (part_ == 1) {
        tiles = back.reduce_tiles(stage_.earlier_tiles, op_);
        back.publish(tiles, tile_status::partial);
      } else if (part_ == (warps > 2 ? 2 : 0)) {
        const flat_prefix<tile_aggregate> groups = back.reduce_groups(op_);
        if (lane_ == 0) stage_.earlier_groups = groups;
      }
      __syncthreads();
      if (part_ == 1) back.publish(set_prefix(stage_.earlier_groups, tiles), tile_status::inclusive);
    }
    if constexpr (Job::listed) {
      __syncwarp();
      if (part_ == 1 && lane_ == 0) grid_.tickets.retire(tile_, back.closes_group());
    }
  }

  MYSCAN_DEVICE int first_warp_tile() const { return part_ * layout::rounds; }
  MYSCAN_DEVICE int part_count() const { return detail::smaller<int>(count_ - part_ * part_items, part_items); }
  MYSCAN_DEVICE typename layout::warp_tile_state& state_of(int warp_tile) const {
    return state_[warp_tile - first_warp_tile()];
  }
  MYSCAN_DEVICE index_t first_of(int warp_tile) const {
    return first_ + static_cast<index_t>(warp_tile * warp_tile_items);
  }
  template <class T = staged>
  MYSCAN_DEVICE shared_items<T> items_of(int warp_tile) const {
    return {items_ + (warp_tile - first_warp_tile()) * layout::warp_tile_bytes};
  }

  /// Calls `f(warp tile, count)` for the warp tiles of a part that have items.
  template <class F>
  MYSCAN_DEVICE void for_each_warp_tile(F f) const {
#pragma unroll 1
    for (int round = 0; round < layout::rounds; ++round) {
      const int warp_tile = first_warp_tile() + round;
      const int count = detail::smaller<int>(count_ - warp_tile * warp_tile_items, warp_tile_items);
      if (count > 0) f(warp_tile, count);
    }
  }

 private:
  /// In a batch, each row is a scan of its own, with its own stretch of the tile state.
  using own_grid = cstd::conditional_t<Job::batched, grid_type, const grid_type&>;

  MYSCAN_DEVICE static own_grid grid_of(const Job& job, const grid_type& all, [[maybe_unused]] unsigned row) {
    if constexpr (Job::batched) {
      return {job.ends.tiles, all.tickets, all.board.from_slot(index_t{row} * job.ends.slot_count)};
    } else {
      return all;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the kernel's argument
    }
  }

  template <class Memory>
  MYSCAN_DEVICE tile_agent(Job& job, const grid_type& grid, const Memory& memory, const tile_place& place, int part)
      : job_(job),
        grid_(grid_of(job, grid, place.row)),
        stage_(memory.stage),
        state_(memory.state),
        items_(memory.items),
        kept_(memory.kept),
        row_(place.row),
        tile_(place.tile),
        first_(place.first),
        end_(place.end),
        count_(detail::items_within(place.end, place.first, layout::items)),
        part_(part),
        lane_(device::fresh_lane_index()),
        op_{job.op} {}

  MYSCAN_DEVICE typename layout::look_back_type looking_back() const { return {grid_, tile_, lane_}; }

  /// Returns what all earlier tiles reduce to, if the tile closes a group.
  MYSCAN_DEVICE tile_aggregate set_prefix(const flat_prefix<tile_aggregate>& groups, const tile_aggregate& tiles) {
    tile_aggregate all = tiles;
    const auto prefix = looking_back().template prefix_of<typename layout::tile_prefix_type>(groups, tiles, op_, all);
    if (lane_ == 0) stage_.tile_prefix = prefix;
    return all;
  }

 protected:
  Job& job_;
  own_grid grid_;
  stage& stage_;
  warp_state& state_;
  char* items_;
  registers& kept_;
  unsigned row_;
  unsigned tile_;
  index_t first_;
  index_t end_;
  int count_;
  int part_;
  int lane_;

 private:
  typename layout::tile_op op_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
