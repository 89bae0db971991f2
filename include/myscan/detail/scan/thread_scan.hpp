// How a thread goes through its items in shared memory.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/primitives/nesting.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Only a thread with all its items can take the unrolled loop, and if that writes, the whole warp must take it.
enum class item_loop { unrolled, rolled };

/// A nested sum takes a vector of items at once, and returns their results. Any other sum takes the items one by one.
template <int Capacity, class Sum, class Op, class Item>
MYSCAN_DEVICE auto take_vector([[maybe_unused]] Sum& sum, [[maybe_unused]] Op& op, [[maybe_unused]] int first,
                               [[maybe_unused]] int count, Item item) {
  if constexpr (is_instance_of<nested_sum, Sum>) {
    return sum.template take<Capacity>(op, first, count, item);
  } else {
    return item;
  }
}

/// Calls `f(i, item)` for the first `count` of the lane's `items`. What it returns, if anything, goes to `results`. The
/// `sum` may already have `taken` some earlier items of the thread.
template <class Layout, item_loop Loop, class Item, class Result, int Padding, class Sum, class Op, class F>
MYSCAN_DEVICE void for_each_item(shared_items<Item, Padding> items, int lane, int count,
                                 [[maybe_unused]] shared_items<Result, Padding> results, Sum&& sum, Op& op, F f,
                                 int taken = 0) {
  using acc = typename Layout::acc;
  constexpr int vector_items = Layout::vector_items;
  constexpr bool writes = !cstd::is_void_v<call_t<F, int, held<acc>>>;
  using in_vector = byte_vector<vector_items * sizeof(Item)>;
  using out_vector = byte_vector<vector_items * sizeof(Result)>;
  const auto number_of = [&](int vector) { return lane * Layout::thread_vectors + vector; };
  const auto vector_at = [&](int vector) { return items.template vector<vector_items>(number_of(vector)); };

  const auto visit = [&](int vector, const in_vector& in, bool guarded) {
    [[maybe_unused]] words<Result> out[vector_items] = {};
    const int first = vector * vector_items;
    const auto item = device::take_vector<vector_items>(
        sum, op, taken + first, guarded ? count - first : vector_items,
        [&](int j) { return device::hold(device::convert<acc>(in.template get<Item>(j))); });
#pragma unroll
    for (int j = 0; j < vector_items; ++j) {
      const int i = first + j;
      if (guarded && i >= count) continue;
      if constexpr (writes) {
        out[j] = words<Result>::of(device::convert<Result>(device::object_in(f(i, item(j)))));
      } else {
        f(i, item(j));
      }
    }
    if constexpr (writes) {
      results.template vector<vector_items>(number_of(vector)) = out_vector::of(out);
    }
  };

  // Each vector is loaded one step ahead: the compiler cannot move a load above the store before it.
  in_vector next = vector_at(0);
  if constexpr (Layout::large) {
#pragma unroll 1
    for (int vector = 0; vector < count; ++vector)
      visit(vector, vector_at(vector), false);  // there are no registers to load ahead
  } else if constexpr (Loop == item_loop::rolled) {
    int vector = 0;
#pragma unroll 1
    for (; (vector + 1) * vector_items <= count; ++vector) {
      const in_vector current = next;
      if ((vector + 1) * vector_items < count) next = vector_at(vector + 1);
      visit(vector, current, false);
    }
    if (vector_items > 1 && vector * vector_items < count) visit(vector, next, true);
  } else {
#pragma unroll
    for (int vector = 0; vector < Layout::thread_vectors; ++vector) {
      const in_vector current = next;
      if (vector + 1 < Layout::thread_vectors) next = vector_at(vector + 1);
      visit(vector, current, false);
      // Else the compiler gets so far ahead of its stores that it runs out of registers.
      if (writes && Layout::thread_items > schedule::few_thread_items) __syncwarp();
    }
  }
}

/// Reduces the last segment among all of the lane's items. Bit i of `tails` says that its item i ends a segment.
template <class Layout, bool Segmented, class Item, int Padding, class Op>
MYSCAN_DEVICE held<typename Layout::acc> reduce_thread_items(shared_items<Item, Padding> items, int lane,
                                                             unsigned tails, Op& op) {
  using held_acc = held<typename Layout::acc>;
  held_acc value = device::placeholder<held_acc>();
  device::for_each_item<Layout, item_loop::unrolled>(
      items, lane, Layout::thread_items, items, none{}, op, [&](int i, const held_acc& item) {
        value = device::is_head<Segmented>(tails, i) ? item : device::combine(op, value, item);
        device::cut_chain<Op>(i, value);
      });
  return value;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
