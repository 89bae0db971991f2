// The rules by which a selection flags the items to keep. `basic_rule` shows the members that all have but one:
// `select(in, tile)`, which a whole warp calls once the items of a warp tile have arrived.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/select/item_registers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A thread's items, and in bit i of `flags` whether it keeps item i.
template <class Layout>
struct flagged_items {
  item_registers<Layout> items;
  unsigned flags;
};

struct basic_rule {
  static constexpr bool reads_array = false;  // whether it reads an element for each item

  /// What a warp tile has in shared memory.
  struct storage {};

  /// Called by a whole warp while the items load.
  template <class Tile>
  MYSCAN_DEVICE static void prepare(const Tile& /*tile*/) {}
};

/// Keeps the items for which the predicate gives `Wanted::value`. What it does to them reaches the output, as under
/// Thrust.
template <class Predicate, class Wanted>
struct item_test : basic_rule {
  Predicate test;

  template <class Item>
  MYSCAN_DEVICE bool keeps(Item&& item) {
    return static_cast<bool>(test(item)) == Wanted::value;
  }

  /// The last warp tile is tested in shared memory, so that the unrolled loop needs no guard against stale items.
  template <class In, class Tile, class Layout = typename Tile::layout>
  MYSCAN_DEVICE flagged_items<Layout> select(In& /*in*/, const Tile& tile) {
    unsigned flags = tile.is_full() ? 0 : test_in_place(tile);
    item_registers<Layout> own(tile.items(), tile.lane);
    if (tile.is_full()) {
#pragma unroll
      for (int i = 0; i < Layout::thread_items; ++i) {
        if (test_in_registers(own, i)) flags |= 1U << i;
      }
    }
    return {own, flags};
  }

 private:
  template <class Tile>
  MYSCAN_DEVICE unsigned test_in_place(const Tile& tile) {
    using item = typename Tile::layout::item;
    const auto items = tile.items().from(tile.thread_first());
    unsigned flags = 0;
#pragma unroll 1
    for (int i = 0; i < detail::smaller(tile.thread_rest(), int{Tile::layout::thread_items}); ++i) {
      item tested = items.get(i);
      if (keeps(tested)) flags |= 1U << i;
      items.set(i, words<item>::of(tested));
    }
    __syncwarp();
    return flags;
  }

  template <class Layout>
  MYSCAN_DEVICE bool test_in_registers(item_registers<Layout>& own, int i) {
    using item = typename Layout::item;
    item tested = own.get(i);
    const auto before = words<item>::of(tested);
    const bool kept = keeps(tested);
    // Where the predicate only reads, the compiler drops this comparison. It would not drop the packing of a byte.
    if (sizeof(item) >= 4 || words<item>::of(tested).word[0] != before.word[0]) own.set(i, tested);
    return kept;
  }
};

/// Keeps the first or the `Last` of each run of like items, or of values with like keys.
template <class Predicate, class Last>
struct run_test : basic_rule {
  Predicate same;

  template <class In, class Tile, class Layout = typename Tile::layout>
  MYSCAN_DEVICE flagged_items<Layout> select(In& in, const Tile& tile) {
    using item = typename Layout::item;
    constexpr bool last = Last::value;
    constexpr int thread_items = Layout::thread_items;
    const item_registers<Layout> own(tile.items(), tile.lane);
    const int valid = tile.thread_rest();

    // The item before the thread's first, or after its last.
    const int beside = tile.thread_first() + (last ? thread_items : -1);
    const index_t position = tile.first() + beside;
    const bool has_neighbour = valid > 0 && position >= 0 && position < tile.place.end;
    words<item> neighbour{};
    if (beside >= 0 && beside < Tile::capacity) {
      device::insert(neighbour, tile.items().template vector<1>(beside));
    } else if (has_neighbour) {
      neighbour = words<item>::of(device::read_as<item, item>(in, position));  // its warp may not have it yet
    }

    unsigned flags = 0;
#pragma unroll
    for (int i = 1; i < thread_items; ++i) {
      if (i < valid && differ(own.get(i - 1), own.get(i))) flags |= 1U << (last ? i - 1 : i);
    }
    const bool differs = !has_neighbour || (last ? differ(own.get(thread_items - 1), neighbour.get())
                                                 : differ(neighbour.get(), own.get(0)));
    if (valid > 0 && differs) flags |= 1U << (last ? detail::smaller(valid, thread_items) - 1 : 0);
    return {own, flags};
  }

 private:
  template <class Item>
  MYSCAN_DEVICE bool differ(Item previous, Item item) {
    if constexpr (is_instance_of<keyed_value, Item>) {
      return !static_cast<bool>(same(previous.key, item.key));
    } else {
      return !static_cast<bool>(same(previous, item));
    }
  }
};

/// Keeps the items whose element of a stencil passes an `item_test`.
template <class Element, class Stencil, class Test>
struct stencil_test : basic_rule {
  static constexpr bool reads_array = true;

  struct storage {
    unsigned flags[warp_lanes];
  };

  Stencil stencil;
  Test test;

  /// Neighbouring lanes test neighbouring elements.
  template <class Tile>
  MYSCAN_DEVICE void prepare(const Tile& tile) {
    constexpr int rows = Tile::layout::thread_items;
    constexpr int batch = schedule::batch_size(rows, sizeof(Element));
    auto own = stencil + tile.first();
    if constexpr (calls_user_code<Stencil>) device::prefetch(stencil, tile.first(), tile.count, tile.lane);
    unsigned row_bits = 0;
#pragma unroll 1
    for (int row = 0; row < rows && row * warp_lanes < tile.count; row += batch) {
      const int left = tile.count - row * warp_lanes - tile.lane;
      words<Element> elements[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i * warp_lanes >= left) continue;
        elements[i] = words<Element>::of(device::read_as<Element, Element>(own, (row + i) * warp_lanes + tile.lane));
      }
      device::issue_loads();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const unsigned bits = __ballot_sync(all_lanes, i * warp_lanes < left && test.keeps(elements[i].get()));
        if (tile.lane == row + i) row_bits = bits;
      }
    }
    tile.storage.flags[tile.lane] = device::thread_flags<rows>(row_bits, tile.lane);
  }

  template <class In, class Tile>
  MYSCAN_DEVICE static flagged_items<typename Tile::layout> select(In& /*in*/, const Tile& tile) {
    return {{tile.items(), tile.lane}, tile.storage.flags[tile.lane]};
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
