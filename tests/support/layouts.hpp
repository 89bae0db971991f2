// Layouts and accessors of a program's own, and a check of scans through them.
#pragma once

#include "tensors.hpp"

namespace test {

using plane = ::cuda::std::dextents<int, 2>;

/// Item (y, x) lies at `first + y * row + x * step`. Unless it `SaysStrided`, it keeps that to itself.
template <bool SaysStrided>
struct layout_affine {
  template <class Extents>
  struct mapping {
    using extents_type = Extents;
    using index_type = typename Extents::index_type;
    using size_type = typename Extents::size_type;
    using rank_type = typename Extents::rank_type;
    using layout_type = layout_affine;
    Extents shape;
    int first;
    int row;
    int step;
    int room;

    MYSCAN_HOST_DEVICE const Extents& extents() const { return shape; }
    MYSCAN_HOST_DEVICE index_type operator()(index_type y, index_type x) const { return first + y * row + x * step; }
    MYSCAN_HOST_DEVICE index_type stride(rank_type r) const { return r == 0 ? row : step; }
    MYSCAN_HOST_DEVICE index_type required_span_size() const { return room; }
    MYSCAN_HOST_DEVICE static constexpr bool is_always_unique() { return true; }
    MYSCAN_HOST_DEVICE static constexpr bool is_always_exhaustive() { return false; }
    MYSCAN_HOST_DEVICE static constexpr bool is_always_strided() { return SaysStrided; }
    MYSCAN_HOST_DEVICE static constexpr bool is_unique() { return true; }
    MYSCAN_HOST_DEVICE static constexpr bool is_exhaustive() { return false; }
    MYSCAN_HOST_DEVICE static constexpr bool is_strided() { return SaysStrided; }
    MYSCAN_HOST_DEVICE bool operator==(const mapping& other) const { return shape == other.shape; }
  };
};

/// Has the types of the default accessor, and swaps neighbours.
struct swapping_accessor : ::cuda::std::default_accessor<unsigned> {
  MYSCAN_HOST_DEVICE unsigned& access(unsigned* items, std::size_t i) const { return items[i ^ 1]; }
};

/// With a border, and with either dimension backwards or not.
template <class Layout>
auto random_mapping(rng& random, plane shape) {
  const auto step = static_cast<int>(random() % 4 == 0 ? 2 : 1);
  const auto row = static_cast<int>(shape.extent(1) * step + below(random, 9));
  const auto border = static_cast<int>(below(random, 20));
  typename Layout::template mapping<plane> mapping{shape, border, row, step, 2 * (border + shape.extent(0) * row + 1)};
  if (random() % 2 == 0) mapping.first += (shape.extent(0) - 1) * std::exchange(mapping.row, -row);
  if (random() % 3 == 0) mapping.first += (shape.extent(1) - 1) * std::exchange(mapping.step, -step);
  return mapping;
}

/// Scans from one such view into another, or in place, and requires every item of the array to be what a loop leaves.
template <template <class> class Array, class Layout, class Accessor, class... Options>
void check_own_views(index_t largest, Options... options) {
  using view = ::cuda::std::mdspan<unsigned, plane, Layout, Accessor>;
  constexpr bool reverse = sizeof...(Options) > 0;
  rng random(12);
  for (const index_t about : tensor_sizes(largest, 8)) {
    const per_dimension<2> extents = random_extents<2>(random, about + 1);
    const plane shape(static_cast<int>(extents[0]), static_cast<int>(extents[1]));
    const bool in_place = random() % 3 == 0;
    const auto from = random_mapping<Layout>(random, shape);
    const auto to = in_place ? from : random_mapping<Layout>(random, shape);
    const auto axis = static_cast<int>(random() % 2);
    CAPTURE(extents[0], extents[1], axis, in_place, from.row, from.step, to.row, to.step);

    std::vector<unsigned> source = tabulate(from.room, [](index_t i) { return static_cast<unsigned>(noise(i)); });
    std::vector<unsigned> target = in_place ? source : std::vector<unsigned>(to.room, 77);
    Array<unsigned> in(source);
    Array<unsigned> other(target);
    Array<unsigned>& out = in_place ? in : other;
    myscan::scan(myscan::par, view(&*in.begin(), from, {}), view(&*out.begin(), to, {}), myscan::axis(axis),
                 options...);

    for (int line = 0; line < shape.extent(1 - axis); ++line) {
      unsigned sum = 0;
      for (int k = 0; k < shape.extent(axis); ++k) {
        const int along = reverse ? shape.extent(axis) - 1 - k : k;
        const int y = axis == 0 ? along : line;
        const int x = axis == 0 ? line : along;
        Accessor{}.access(target.data(), to(y, x)) = sum += Accessor{}.access(source.data(), from(y, x));
      }
    }
    REQUIRE_SAME(out.read(), target);
  }
}

}  // namespace test
