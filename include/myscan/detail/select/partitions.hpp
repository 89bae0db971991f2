// What partitions add to a selection: the second outputs that take the other items, and the rule of three parts.
#pragma once

#include <myscan/detail/scan/totals.hpp>
#include <myscan/detail/select/rules.hpp>
#include <myscan/detail/select/second_outputs.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// The items that are not kept. They are written as `Stored`, if that is given.
template <class Out, class Stored = none>
struct rejected_items : no_second_output {
  Out out;

  template <class Items>
  struct cursor {
    Items next;

    template <class Bits>
    MYSCAN_DEVICE void push(int /*i*/, const Bits& item) {
      next.push(item);
    }
  };

  template <class Tile>
  MYSCAN_DEVICE static auto pack_others(const Tile& tile, unsigned flags, int through) {
    const int earlier = tile.thread_first() - (through - __popc(flags));
    return cursor<decltype(tile.items())>{tile.items().from(device::shuffle(through, warp_lanes - 1) + earlier)};
  }

  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, index_t before, int kept) {
    using stored = cstd::conditional_t<is_given<Stored>, Stored, typename Tile::layout::item>;
    if (kept == tile.count) return;
    device::store_packed<Tile::capacity>(out + (tile.first() - before), tile.template items<stored>(), kept,
                                         tile.count - kept, tile.lane);
  }
};

/// The same, backwards from the end of the output. They are packed backwards too, so they leave as consecutive bytes.
template <class Out>
struct items_from_end : no_second_output {
  Out out;

  template <class Items>
  struct cursor {
    Items next;

    template <class Bits>
    MYSCAN_DEVICE void push(int /*i*/, const Bits& item) {
      next = next.from(-1);
      next.template vector<1>(0) = item;
    }
  };

  template <class Tile>
  MYSCAN_DEVICE static auto pack_others(const Tile& tile, unsigned flags, int through) {
    const int earlier = tile.thread_first() - (through - __popc(flags));
    return cursor<decltype(tile.items())>{tile.items().from(Tile::capacity - earlier)};
  }

  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, index_t before, int kept) {
    const int others = tile.count - kept;
    if (others == 0) return;
    device::store_packed<Tile::capacity>(out + (tile.place.end - (tile.first() - before) - others), tile.items(),
                                         Tile::capacity - others, others, tile.lane);
  }
};

/// The other items of a partition in place wait in scratch memory, since their places hold items yet to be read. This
/// writes them behind those that were `kept`, and passes on the count.
template <class Item, class Backwards, class Out, class Count>
__global__ void restore_kernel(const byte_vector<sizeof(Item)>* saved, const index_t* kept, index_t size, Out out,
                               Count count) {
  constexpr int batch = schedule::restored_batch(sizeof(Item));
  const index_t others = size - *kept;
  const index_t first = index_t{blockIdx.x} * schedule::restoring_threads * batch + threadIdx.x;
  if (first == 0) device::write_count(count, size - others);
  byte_vector<sizeof(Item)> items[batch] = {};
#pragma unroll
  for (int i = 0; i < batch; ++i) {
    const index_t rank = first + index_t{i} * schedule::restoring_threads;
    if (rank < others) items[i] = saved[rank];
  }
#pragma unroll
  for (int i = 0; i < batch; ++i) {
    const index_t rank = first + index_t{i} * schedule::restoring_threads;
    if (rank < others)
      device::write_at(out, Backwards::value ? size - 1 - rank : size - others + rank, device::extract<Item>(items[i]));
  }
}

/// Keeps the items that pass the first test, and flags in its storage those of the others that pass the second.
template <class First, class Second, class Striped>
struct two_tests : basic_rule {
  struct storage {
    unsigned seconds[warp_lanes];
  };

  First first;
  Second second;

  template <class Tile>
  MYSCAN_DEVICE unsigned select(const Tile& tile, none /*peeked*/) {
    using striping = item_stripes<typename Tile::layout, Striped>;
    unsigned visited = 0;
    const auto test = [&](const item_stripe<Tile, Striped>& stripe, int i, int place, bool /*guarded*/) {
      const unsigned row = static_cast<unsigned>(place - i) / (warp_lanes * striping::width);
      return device::test_item(tile, stripe.get(i), place, [&](typename Tile::layout::item& item) {
        if (static_cast<bool>(first(item))) return true;
        if (static_cast<bool>(second(item))) visited |= 1U << (row * striping::width + i);
        return false;
      });
    };
    const unsigned flags = device::flag_items<Striped>(tile, !tile.is_full(), test);
    tile.storage.seconds[tile.lane] = striping::own_flags(visited, tile.lane);
    return flags;
  }
};

template <class Index>
struct two_counts {
  Index count;
  Index seconds;

  MYSCAN_DEVICE two_counts operator+(const two_counts& later) const {
    return {count + later.count, seconds + later.seconds};
  }
};

/// For `two_tests`: the items that pass the second test, those that pass neither, and the second of two counts.
template <class Passed, class Failed, class Count>
struct two_more_parts : no_second_output {
  using tile_sum = two_counts<int>;
  using sum = two_counts<index_t>;

  Passed passed;
  Failed failed;
  Count counts;

  template <class Tile>
  MYSCAN_DEVICE static tile_sum note(const Tile& tile, unsigned flags) {
    return {__popc(flags), __popc(tile.storage.seconds[tile.lane])};
  }

  template <class Items>
  struct cursor {
    unsigned seconds;
    Items passed;
    Items failed;

    template <class Bits>
    MYSCAN_DEVICE void push(int i, const Bits& item) {
      if ((seconds >> i & 1) != 0) {
        passed.push(item);
      } else {
        failed.push(item);
      }
    }
  };

  template <class Tile>
  MYSCAN_DEVICE static auto pack_others(const Tile& tile, unsigned flags, tile_sum through) {
    const unsigned seconds = tile.storage.seconds[tile.lane];
    const tile_sum before{through.count - __popc(flags), through.seconds - __popc(seconds)};
    const tile_sum all = device::shuffle(through, warp_lanes - 1);
    tile.storage.seconds[tile.lane] = all.seconds;  // for `store`
    const auto others = tile.items().from(all.count);
    return cursor<decltype(tile.items())>{
        seconds, others.from(before.seconds),
        others.from(all.seconds + tile.thread_first() - before.count - before.seconds)};
  }

  MYSCAN_DEVICE static sum across_tiles(tile_sum own, const tile_place& /*place*/) { return {own.count, own.seconds}; }

  template <class Tile>
  MYSCAN_DEVICE void store(const Tile& tile, sum before, int kept) {
    const auto seconds = static_cast<int>(tile.storage.seconds[tile.lane]);
    const int rest = tile.count - kept - seconds;
    if (seconds > 0)
      device::store_packed<Tile::capacity>(passed + before.seconds, tile.items(), kept, seconds, tile.lane);
    if (rest > 0) {
      device::store_packed<Tile::capacity>(failed + (tile.first() - before.count - before.seconds), tile.items(),
                                           kept + seconds, rest, tile.lane);
    }
    if (tile.lane == 0 && tile.is_last()) device::write_at(counts, 1, before.seconds + seconds);
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
