// How a thread goes through the items of its run in shared memory.
#pragma once

#include <myscan/detail/device/io/bytes.hpp>
#include <myscan/detail/device/primitives/nesting.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Only a full run can be unrolled. A whole warp must take such a loop if it writes.
enum class run_loop { unrolled, rolled };

/// A nested sum turns a piece of items into their results. Any other takes them one by one, as they are.
template <int Capacity, class Sum, class Op, class Item>
MYSCAN_DEVICE auto take_piece([[maybe_unused]] Sum& sum, [[maybe_unused]] Op& op, [[maybe_unused]] int first,
                              [[maybe_unused]] int count, Item item) {
  if constexpr (is_instance_of<nested_sum, Sum>) {
    return sum.template take<Capacity>(op, first, count, item);
  } else {
    return item;
  }
}

/// Calls `f(i, item)` for the first `count` of the lane's run of `items`. What it returns, if anything, goes to
/// `results`. The `sum` may have `taken` some earlier items of the run.
template <class Layout, run_loop Loop, class Item, class Result, int Padding, class Sum, class Op, class F>
MYSCAN_DEVICE void for_each_item(shared_items<Item, Padding> items, int lane, int count,
                                 [[maybe_unused]] shared_items<Result, Padding> results, Sum&& sum, Op& op, F f,
                                 int taken = 0) {
  using acc = typename Layout::acc;
  constexpr int piece_items = Layout::piece_items;
  constexpr bool writes = !cstd::is_void_v<call_t<F, int, held<acc>>>;
  using in_piece = packet<piece_items * sizeof(Item)>;
  using out_piece = packet<piece_items * sizeof(Result)>;
  const auto number_of = [&](int piece) { return Layout::step * (lane * Layout::run_pieces + piece); };
  const auto within = [](int j) { return Layout::step > 0 ? j : piece_items - 1 - j; };
  const auto piece_at = [&](int piece) { return items.template piece<piece_items>(number_of(piece)); };

  const auto visit = [&](int piece, const in_piece& in, bool guarded) {
    [[maybe_unused]] words<Result> out[piece_items] = {};
    const int first = piece * piece_items;
    const auto item = device::take_piece<piece_items>(
        sum, op, taken + first, guarded ? count - first : piece_items,
        [&](int j) { return device::hold(device::convert<acc>(in.template get<Item>(within(j)))); });
#pragma unroll
    for (int j = 0; j < piece_items; ++j) {
      const int i = first + j;
      if (guarded && i >= count) continue;
      if constexpr (writes) {
        out[within(j)] = words<Result>::of(device::convert<Result>(device::object_in(f(i, item(j)))));
      } else {
        f(i, item(j));
      }
    }
    if constexpr (writes) {
      results.template piece<piece_items>(number_of(piece)) = out_piece::of(out);
    }
  };

  // Each piece is loaded one step ahead: the compiler cannot move a load above the store before it.
  in_piece next = piece_at(0);
  if constexpr (Layout::large) {
#pragma unroll 1
    for (int piece = 0; piece < count; ++piece) visit(piece, piece_at(piece), false);  // with no registers to spare
  } else if constexpr (Loop == run_loop::rolled) {
    int piece = 0;
#pragma unroll 1
    for (; (piece + 1) * piece_items <= count; ++piece) {
      const in_piece current = next;
      if ((piece + 1) * piece_items < count) next = piece_at(piece + 1);
      visit(piece, current, false);
    }
    if (piece_items > 1 && piece * piece_items < count) visit(piece, next, true);
  } else {
#pragma unroll
    for (int piece = 0; piece < Layout::run_pieces; ++piece) {
      const in_piece current = next;
      if (piece + 1 < Layout::run_pieces) next = piece_at(piece + 1);
      visit(piece, current, false);
      // Else the compiler gets so far ahead of its stores that it runs out of registers.
      if (writes && Layout::run_items > schedule::short_run_items) __syncwarp();
    }
  }
}

/// Reduces the last segment of the lane's full run. Bit i of `tails` says that its item i ends a segment.
template <class Layout, bool Segmented, class Item, int Padding, class Op>
MYSCAN_DEVICE held<typename Layout::acc> reduce_run(shared_items<Item, Padding> items, int lane, unsigned tails,
                                                    Op& op) {
  using held_acc = held<typename Layout::acc>;
  held_acc value = device::placeholder<held_acc>();
  device::for_each_item<Layout, run_loop::unrolled>(
      items, lane, Layout::run_items, items, none{}, op, [&](int i, const held_acc& item) {
        value = device::is_head<Segmented>(tails, i) ? item : device::join(op, value, item);
        device::cut_chain<Op>(i, value);
      });
  return value;
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
