// A check of myscan::scan on mdspans against a loop.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <numeric>

#include "option_model.hpp"

namespace test {

using ::cuda::std::layout_left;
using ::cuda::std::layout_right;
using ::cuda::std::layout_stride;

template <std::size_t Rank>
using per_dimension = ::cuda::std::array<index_t, Rank>;

/// Where a tensor lies in an array, with room before and after it.
template <std::size_t Rank>
struct placement {
  per_dimension<Rank> extents;
  per_dimension<Rank> strides{};
  index_t first;
  index_t room;

  /// For `layout_stride`: mostly in the order of `layout_right`, with gaps after some dimensions.
  template <class Layout>
  placement(Layout /*layout*/, rng& random, const per_dimension<Rank>& extents)
      : extents(extents), first(below(random, 2) * below(random, 20)) {
    constexpr bool is_free = std::is_same_v<Layout, layout_stride>;
    std::array<std::size_t, Rank> inner_first{};
    std::iota(inner_first.begin(), inner_first.end(), 0);
    if (!std::is_same_v<Layout, layout_left>) std::reverse(inner_first.begin(), inner_first.end());
    if (is_free && random() % 5 == 0) std::shuffle(inner_first.begin(), inner_first.end(), random);
    index_t reach = is_free && random() % 8 == 0 ? 2 : 1;
    for (const std::size_t d : inner_first) {
      strides[d] = reach;
      reach *= std::max<index_t>(extents[d], 1);
      if (is_free && random() % 2 == 0)
        reach = random() % 2 == 0 ? reach + 1 + below(random, 3) : (reach / 16 + 1) * 16;
    }
    room = first + reach + 20;
  }

  /// Of the item with that number in row-major order.
  [[nodiscard]] index_t place_of(index_t i) const {
    index_t place = first;
    for (std::size_t d = Rank; d-- > 0; i /= extents[d]) place += i % extents[d] * strides[d];
    return place;
  }

  template <class Layout, class T>
  auto view(T* array) const {
    using shape = ::cuda::std::dextents<index_t, Rank>;
    using mapping = typename Layout::template mapping<shape>;
    if constexpr (std::is_same_v<Layout, layout_stride>) {
      return ::cuda::std::mdspan<T, shape, Layout>(array + first, mapping(shape(extents), strides));
    } else {
      return ::cuda::std::mdspan<T, shape, Layout>(array + first, mapping(shape(extents)));
    }
  }
};

template <std::size_t Rank>
per_dimension<Rank> random_extents(rng& random, index_t about) {
  per_dimension<Rank> extents{};
  for (index_t& extent : extents) {
    extent = &extent == &extents.back() ? about : std::min(1 + any_size(random, 14), std::max<index_t>(about, 1));
    if (random() % 3 == 0) extent = (extent + 3) / 4 * 4;
    about /= std::max<index_t>(extent, 1);
    about += extent > 0 && about == 0 ? 1 : 0;
  }
  std::shuffle(extents.begin(), extents.end(), random);
  return extents;
}

/// Checks one combination of layouts and options along every axis of random shapes, in place and not. `make(i)` gives
/// an item.
template <template <class> class Array, std::size_t Rank, class InLayout, class OutLayout, bool Exclusive, bool Reverse,
          start Start, bool Totals, class Make, class Op>
void check_tensors(const std::vector<index_t>& sizes, Make make, Op op) {
  using T = decltype(make(0));
  rng random(Rank);
  for (const index_t about : sizes) {
    const per_dimension<Rank> extents = random_extents<Rank>(random, about);
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      const bool in_place = std::is_same_v<InLayout, OutLayout> && random() % 3 == 0;
      const placement<Rank> from(InLayout{}, random, extents);
      const placement<Rank> to = in_place ? from : placement<Rank>(OutLayout{}, random, extents);
      const auto all = [](const per_dimension<Rank>& numbers) { return std::vector(numbers.begin(), numbers.end()); };
      CAPTURE(all(extents), axis, all(from.strides), all(to.strides), in_place);

      segmentation shape(cut::none, random, 1);
      for (std::size_t d = 0; d < Rank; ++d) {
        shape.size *= extents[d];
        if (d > axis) shape.stride *= extents[d];
      }
      shape.length = extents[axis];
      const auto lines = shape.lines(cut::columns);
      const std::vector<T> source = tabulate(from.room, make);
      std::vector<T> slots = tabulate(static_cast<index_t>(lines.size()) + 1, [&](index_t s) { return make(-5 - s); });
      const auto expected = model_scan(tabulate(shape.size, [&](index_t i) { return source[from.place_of(i)]; }), lines,
                                       shape.stride, op, Start == start::none ? std::nullopt : std::optional(slots[0]),
                                       Exclusive, Reverse, Start == start::each ? slots : std::vector<T>{});

      std::vector<T> target = in_place ? source : std::vector<T>(to.room, make(-1));
      Array<T> in(source);
      Array<T> other(target);
      Array<T>& out = in_place ? in : other;
      Array<T> totals(slots);
      std::apply(
          [&](auto... options) {
            myscan::scan(myscan::par, from.template view<InLayout, const T>(&*in.begin()),
                         to.template view<OutLayout>(&*out.begin()), myscan::axis(axis), myscan::op(op), options...);
          },
          options_for<Exclusive, Reverse, Start, Totals>(slots[0], totals.begin()));

      for (index_t i = 0; i < shape.size; ++i) target[to.place_of(i)] = expected.out[i];
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): no line is empty
      for (std::size_t s = 0; Totals && s < lines.size(); ++s) slots[s] = *expected.totals[s];
      REQUIRE_SAME(out.read(), target);
      REQUIRE_SAME(totals.read(), slots);
    }
  }
}

/// Several of each length, from 0 up, since the shapes matter more.
inline std::vector<index_t> tensor_sizes(index_t largest, int each) {
  std::vector<index_t> sizes{0, 1};
  for (index_t size = largest; size > 10; size /= 12) sizes.insert(sizes.end(), each, size);
  return sizes;
}

}  // namespace test
