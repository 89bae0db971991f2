// The agent of a selection. A warp packs each warp tile in shared memory as soon as it has arrived, the kept items
// first. Once the tile knows how many were kept before it, they leave as consecutive bytes.
//
// The output may be the input. A tile stores nothing until all before it have published their counts, by when they
// have their items. The item before a tile may be overwritten while the tile reads it, but only with itself. The
// item after it is read as a scan reads the next key.
#pragma once

#include <myscan/detail/device/look_back/look_back.hpp>
#include <myscan/detail/select/item_registers.hpp>
#include <myscan/detail/select/partitions.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A selection as kernels take it. See rules.hpp, second_outputs.hpp and partitions.hpp for the two policies.
template <class Item, class In, class Rule, class Out, class Second, class Count>
struct select_job {
  using item = Item;
  In in;
  index_t size;
  Rule rule;
  Out out;
  Second second;
  Count count;
};

template <class Item, tuned_for Goal>
struct select_spec {
  using item = Item;
  static constexpr int register_bytes = sizeof(Item);
  static constexpr bool shortened = Goal == tuned_for::latency && cstd::is_integral_v<Item>;

  MYSCAN_HOST_DEVICE static constexpr tile_shape shape() { return device::shape_for(sizeof(Item), sizeof(Item), true); }
};

template <class Job, tuned_for Goal>
class select_agent : public tile_agent<tile_layout<select_spec<typename Job::item, Goal>>> {
  using item = typename Job::item;
  using layout = tile_layout<select_spec<item, Goal>>;
  using rule = decltype(Job::rule);
  using second = decltype(Job::second);
  using aggregate_type = aggregate<typename second::sum, false>;

  struct warp_tile_storage : rule::storage, second::storage {};
  using part_type = tile_part<layout, warp_tile_storage>;
  using warp_tile = typename part_type::warp_tile;

 public:
  using job_type = Job;
  using tile_state = flat_tile_state<aggregate_type>;
  using look_back_type = look_back<tile_state, flat_prefix<aggregate_type>, false>;

  struct block_storage {
    typename look_back_type::storage look_back;
    flag_counts<typename second::tile_sum, layout::warp_tiles> sums;
  };
  using warp_storage = typename part_type::storage;
  struct thread_storage {
    typename part_type::parked parked;
    typename rule::template peeked<item> peeked;
  };
  static constexpr int warp_bytes = layout::part_bytes;
  static constexpr int item_bytes = 2 * sizeof(item);

  /// A stencil leaves the L2 cache no room for later tiles.
  static constexpr bool prefetches = !rule::reads_array && !calls_user_code<decltype(Job::in)>;

  MYSCAN_HOST_DEVICE static index_t count_tiles(const Job& job, const tile_state& /*state*/) {
    return detail::ceil_div<index_t>(job.size, layout::items);
  }
  MYSCAN_DEVICE static void settle(Job& /*job*/, tile_state& /*state*/) {}
  MYSCAN_DEVICE static void prefetch(Job& job, const tile_state& /*state*/, unsigned tile) {
    select_agent::prefetch_tile(job.in, 0, place_of(job, tile));
  }

  template <class Context>
  MYSCAN_DEVICE select_agent(const Context& context, int part)
      : job_(context.job),
        shared_(context.block),
        kept_(context.thread),
        part_(context.items, context.warp, place_of(context.job, context.tile), part),
        state_(context.state) {}

  MYSCAN_DEVICE void load() {
    kept_.peeked = rule::peek(job_.in, part_.whole());
    part_.template load<item>(job_.in);
  }

  MYSCAN_DEVICE void prepare() {
    part_.for_each_warp_tile([&](const warp_tile& tile) { job_.rule.prepare(tile); });
  }

  MYSCAN_DEVICE void reduce() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      unsigned flags = job_.rule.select(tile, kept_.peeked);
      asm("" : "+r"(flags));  // or the compiler keeps the word as it was after each item, in as many registers
      pack(tile, flags);
    });
  }

  MYSCAN_DEVICE void publish(int warps) {
    const look_back_type back(state_, shared_.look_back, part_.place.tile, part_.lane);
    if (part_.number == 0) {
      const auto own = shared_.sums.add_up(part_.count_warp_tiles(), part_.lane);
      if (part_.lane == layout::warp_tiles - 1) back.publish({second::across_tiles(own, part_.place)});
    }
    cstd::plus<> plus;
    back.find_prefix(plus, part_.number, warps);
  }

  MYSCAN_DEVICE void store() {
    part_.for_each_warp_tile([&](const warp_tile& tile) {
      auto before = second::across_tiles(shared_.sums.before(tile.number), tile.place);
      if (tile.place.tile > 0) before = shared_.look_back.prefix.sum.value + before;
      const index_t earlier = device::count_in(before);
      const int kept =
          device::count_in(shared_.sums.through(tile.number)) - device::count_in(shared_.sums.before(tile.number));
      if (kept > 0) device::store_packed<layout::warp_tile_items>(job_.out + earlier, tile.items(), 0, kept, tile.lane);
      job_.second.store(tile, before, kept);
      if (tile.lane == 0 && tile.is_last()) device::write_count(job_.count, earlier + kept);
    });
  }

  MYSCAN_DEVICE void park() { part_.park(kept_.parked); }
  MYSCAN_DEVICE void unpark() { part_.unpark(kept_.parked); }

 private:
  MYSCAN_DEVICE static tile_place place_of(const Job& job, unsigned tile) {
    return {0, tile, index_t{tile} * layout::items, job.size};
  }

  /// The warp scan comes first, and by its end all lanes have their items in registers.
  MYSCAN_DEVICE void pack(const warp_tile& tile, unsigned flags) {
    const item_registers<layout> own(tile.items().from(tile.thread_first()));
    using bits = byte_vector<sizeof(item)>;
    const auto through = shared_.sums.add_warp_tile(tile.number, job_.second.note(tile, flags), tile.lane);
    auto kept = tile.items().from(device::count_in(through) - __popc(flags));
    auto others = second::pack_others(tile, flags, through);
#pragma unroll
    for (int i = 0; i < layout::thread_items; ++i) {
      if ((flags >> i & 1) != 0) {
        kept.push(own.template get<bits>(i));
      } else {
        others.push(i, own.template get<bits>(i));
      }
    }
    if (layout::rounds > 1) __syncwarp();  // a rule may read the last item again, for the next warp tile
  }

  Job& job_;
  block_storage& shared_;
  thread_storage& kept_;
  part_type part_;
  tile_state state_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
