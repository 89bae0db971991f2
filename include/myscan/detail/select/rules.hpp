// The rules by which a selection flags the items to keep. `basic_rule` shows the members that all have but one:
// `select(tile, peeked)`, which a whole warp calls once the items of a warp tile have arrived. It returns a word in
// which bit i says whether the lane keeps its item i.
#pragma once

#include <myscan/detail/device/io/stripes.hpp>
#include <myscan/detail/select/item_registers.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether items may be positions in columns: if the predicate has room for a pointer, or they come from no array.
template <class Predicate, class In>
using tests_in_stripes =
    cstd::bool_constant<alignof(Predicate) >= alignof(void*) || !holds_within<itself::is_array, In>::value>;

/// Other items of up to a word are tested a few percent faster by their own lanes, and smaller ones are no positions.
template <class Layout, class Striped>
using item_stripes =
    stripes<Layout::thread_items, 1,
            (sizeof(typename Layout::item) > (Striped::value ? 2 : 4)) ? schedule::stripe_width(Layout::thread_items, 1)
                                                                       : Layout::thread_items>;

template <class Tile, class Striped, class Layout = typename Tile::layout>
using item_stripe = item_registers<Layout, item_stripes<Layout, Striped>::width>;

/// Flags the items of a warp tile for which `test(stripe, i, place, guarded)` holds, where item `i` of the `stripe`
/// lies at that `place`. Guards keep the loads of a predicate from overlapping, so only a warp tile `at_end` of the
/// input has them.
template <class Striped, class Tile, class Test>
MYSCAN_DEVICE unsigned flag_items(const Tile& tile, bool at_end, Test test) {
  using layout = typename Tile::layout;
  using striping = item_stripes<layout, Striped>;
  unsigned visited = 0;
  const auto test_row = [&](int row, bool guarded) {
    const int first = striping::place(row, 0, tile.lane);
    const item_stripe<Tile, Striped> stripe(tile.items().from(first));
#pragma unroll
    for (int i = 0; i < striping::width; ++i) {
      if ((!guarded || first + i < tile.count) && test(stripe, i, first + i, guarded))
        visited |= 1U << (row * striping::width + i);
    }
  };
  if (!at_end) {
#pragma unroll schedule::tested_rows
    for (int row = 0; row < striping::rows; ++row) test_row(row, false);
  } else {
#pragma unroll 1
    for (int row = 0; row < striping::rows; ++row) test_row(row, true);
  }
  __syncwarp();
  return striping::own_flags(visited, tile.lane);
}

/// What a test does to the item at a `place` reaches the output, as under Thrust.
template <class Tile, class Item, class Test>
MYSCAN_DEVICE bool test_item(const Tile& tile, Item item, int place, Test test) {
  const auto before = words<Item>::of(item);
  const bool passed = test(item);
  const auto after = words<Item>::of(item);
  bool changed = false;  // where the test only reads, the compiler sees that this stays so
#pragma unroll
  for (int w = 0; w < words<Item>::count; ++w) changed |= after.word[w] != before.word[w];
  if (changed) tile.items().set(place, after);
  return passed;
}

struct basic_rule {
  static constexpr bool reads_array = false;  // whether it reads an element for each item

  /// What a warp tile has in shared memory.
  struct storage {};

  template <class Item>
  using peeked = none;

  /// Called by a whole warp before its part loads. `select` gets what it returns.
  template <class In, class Part>
  MYSCAN_DEVICE static none peek(In& /*in*/, const Part& /*part*/) {
    return {};
  }

  /// Called by a whole warp while the items load.
  template <class Tile>
  MYSCAN_DEVICE static void prepare(const Tile& /*tile*/) {}
};

/// Keeps the items for which the predicate gives `Wanted::value`.
template <class Predicate, class Wanted, class Striped = cstd::true_type>
struct item_test : basic_rule {
  Predicate test;

  template <class Item>
  MYSCAN_DEVICE bool keeps(Item&& item) {
    return static_cast<bool>(test(item)) == Wanted::value;
  }

  template <class Tile>
  MYSCAN_DEVICE unsigned select(const Tile& tile, none /*peeked*/) {
    return device::flag_items<Striped>(
        tile, !tile.is_full(), [&](const item_stripe<Tile, Striped>& stripe, int i, int place, bool /*guarded*/) {
          return device::test_item(tile, stripe.get(i), place,
                                   [&](typename Tile::layout::item& item) { return keeps(item); });
        });
  }
};

/// Keeps the first or the `Last` of each run of like items, or of values with like keys.
template <class Predicate, class Last, class Striped = cstd::true_type>
struct run_test : basic_rule {
  static constexpr int step = Last::value ? 1 : -1;  // from an item to the one that it is compared with

  Predicate same;

  template <class Item>
  using peeked = words<Item>;

  /// The item beside a part comes from the input, since its own warp may not have it yet.
  template <class In, class Part, class Item = typename Part::layout::item>
  MYSCAN_DEVICE static words<Item> peek(In& in, const Part& part) {
    if (part.count <= 0 || is_outermost(part)) return {};
    return words<Item>::of(device::read_as<Item, Item>(in, part.first() + outside_of(part)));
  }

  /// Within a part, the item beside a warp tile is in shared memory: packing replaces a last item only with itself.
  template <class Tile, class Item>
  MYSCAN_DEVICE unsigned select(const Tile& tile, const words<Item>& beside_part) {
    using layout = typename Tile::layout;
    constexpr int width = item_stripes<layout, Striped>::width;
    const bool at_edge = tile.number % layout::rounds == (Last::value ? layout::rounds - 1 : 0);
    const auto test = [&](const item_stripe<Tile, Striped>& stripe, int i, int place, bool guarded) {
      const bool in_stripe = i + step >= 0 && i + step < width;
      const bool is_outside = (guarded || !in_stripe) && place + step == outside_of(tile);
      if (guarded && is_outside && is_outermost(tile)) return true;
      if (in_stripe) return differ(stripe.get(i), stripe.get(i + step));
      return differ(stripe.get(i), is_outside && at_edge ? beside_part.get() : tile.items().get(place + step));
    };
    return device::flag_items<Striped>(tile, !tile.is_full() || is_outermost(tile), test);
  }

 private:
  template <class Tile>
  MYSCAN_DEVICE static int outside_of(const Tile& tile) {
    return Last::value ? tile.count : -1;
  }
  template <class Tile>
  MYSCAN_DEVICE static bool is_outermost(const Tile& tile) {
    return Last::value ? tile.is_last() : tile.first() == 0;
  }

  template <class Item>
  MYSCAN_DEVICE bool differ(Item item, Item beside) {
    Item& previous = Last::value ? item : beside;
    Item& current = Last::value ? beside : item;
    if constexpr (is_instance_of<keyed_value, Item>) {
      return !static_cast<bool>(same(previous.key, current.key));
    } else {
      return !static_cast<bool>(same(previous, current));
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

  template <class Tile>
  MYSCAN_DEVICE void prepare(const Tile& tile) {
    using striping = stripes<Tile::layout::thread_items, sizeof(Element)>;
    const unsigned visited = tile.is_full() ? test_rows<striping, true>(tile) : test_rows<striping, false>(tile);
    tile.storage.flags[tile.lane] = striping::own_flags(visited, tile.lane);
  }

  template <class Tile>
  MYSCAN_DEVICE static unsigned select(const Tile& tile, none /*peeked*/) {
    return tile.storage.flags[tile.lane];
  }

 private:
  template <class Striping, bool Full, class Tile>
  MYSCAN_DEVICE unsigned test_rows(const Tile& tile) {
    constexpr int batch = Full ? Striping::batch_rows : 1;
    auto own = stencil + tile.first();
    unsigned visited = 0;
#pragma unroll 1
    for (int row = 0; row < Striping::rows; row += batch) {
      words<Element> elements[batch * Striping::width];
      Striping::template load<Full, Element>(elements, own, row, tile.count, tile.lane);
      device::issue_loads();
      unsigned flags = 0;
#pragma unroll
      for (int i = 0; i < batch * Striping::width; ++i) {
        if ((Full || Striping::place(row, i, tile.lane) < tile.count) && test.keeps(elements[i].get()))
          flags |= 1U << i;
      }
      visited |= flags << row * Striping::width;
    }
    return visited;
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
