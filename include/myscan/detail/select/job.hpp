// A selection as kernels take it, and the ways in which it marks the items to keep.
//
// A kind that reads memory of its own answers `tail_flags`, as segment ends do. The others look at the items.
#pragma once

#include <myscan/detail/scan/job.hpp>
#include <myscan/detail/segments/keys.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Keeps the items for which the predicate gives `Wanted::value`. It may change them.
template <class Predicate, class Wanted>
struct item_test {
  Predicate test;

  template <class Item>
  MYSCAN_DEVICE bool keeps(Item&& item) {
    return static_cast<bool>(test(item)) == Wanted::value;
  }
};

/// Keeps the first or the `Last` of each run of like items, or of values with like keys.
template <class Predicate, class Last>
struct run_test {
  static constexpr bool keeps_last = Last::value;
  Predicate same;

  template <class Item>
  MYSCAN_DEVICE bool differ(Item previous, Item item) {
    if constexpr (is_instance_of<keyed_value, Item>) {
      return !static_cast<bool>(same(previous.key, item.key));
    } else {
      return !static_cast<bool>(same(previous, item));
    }
  }
};

/// Keeps the items whose element of a stencil passes a `Test`.
template <class Element, class Stencil, class Test>
struct stencil_test {
  static constexpr bool reads_array = true;
  Stencil stencil;
  Test test;

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) {
    const int count = detail::items_within(size, first, ThreadItems * warp_lanes);
    auto warp_tile = stencil + first;
    if constexpr (calls_user_code<Stencil>) device::prefetch(stencil, first, count, lane);
    constexpr int batch = schedule::batch_size(ThreadItems, sizeof(Element));
    unsigned row_bits = 0;
#pragma unroll 1
    for (int row = 0; row < ThreadItems && row * warp_lanes < count; row += batch) {
      const int left = count - row * warp_lanes - lane;
      words<Element> elements[batch] = {};
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (i * warp_lanes < left)
          elements[i] = words<Element>::of(device::read_as<Element, Element>(warp_tile, (row + i) * warp_lanes + lane));
      }
      device::issue_loads();
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const unsigned bits = __ballot_sync(all_lanes, i * warp_lanes < left && test.keeps(elements[i].get()));
        if (lane == row + i) row_bits = bits;
      }
    }
    return device::thread_flags<ThreadItems>(row_bits, lane);
  }
};

template <class Marks>
inline constexpr bool tests_items = is_instance_of<item_test, Marks> || is_instance_of<run_test, Marks>;

/// An output for the length of each run times a `weight`: the sum of so many equal integers.
template <class Out, class Integer>
struct run_lengths {
  Out out;
  Integer weight;

  MYSCAN_DEVICE void write(index_t run, index_t length) {
    device::write_at(out, run, static_cast<Integer>(static_cast<cstd::uint64_t>(weight) * length));
  }
};

/// How many marks a range has, and where the item after the last one lies, or zero.
template <class Index>
struct count_and_end {
  Index count;
  Index end;

  MYSCAN_DEVICE count_and_end operator+(const count_and_end& later) const {
    return {count + later.count, detail::larger(end, later.end)};
  }
};

/// A sum of the marks, whose total is the count. `second`, if given, gets the other items, or is `run_lengths` or
/// `by_bitmap`.
template <class Item, class In, class Out, class Second, class Marks, class Count>
struct selection_job : job<scan_mode<Item, Item, scan_kind::inclusive>, In, Out, cstd::plus<>, none, Marks, Count> {
  static constexpr bool counts = true;
  static constexpr bool selects = true;
  static constexpr bool measures = is_instance_of<run_lengths, Second>;
  static constexpr bool nested = false;
  static constexpr bool segmented = measures || !tests_items<Marks>;  // so a warp tile has room for the marks
  using count_type = cstd::conditional_t<measures, count_and_end<int>, int>;
  using aggregate_type = aggregate<cstd::conditional_t<measures, count_and_end<index_t>, index_t>, false>;

  Second second;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
