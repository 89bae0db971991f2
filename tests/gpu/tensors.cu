// Scans of mdspans on device data.
#include "../support/layouts.hpp"
#include "../support/plans.cuh"

using namespace test;

TEST_CASE("mdspans with any strides, along every axis") {
  require_gpu();
  const auto sizes = tensor_sizes(600'000, 10);
  check_tensors<gpu_array, 4, layout_stride, layout_stride, false, false, start::each, true>(sizes, affine::at,
                                                                                             compose{});
  const auto byte = [](index_t i) { return static_cast<std::uint8_t>(noise(i)); };
  check_tensors<gpu_array, 2, layout_stride, layout_stride, true, true, start::value, false>(
      tensor_sizes(3'000'000, 16), byte, ::cuda::std::plus<std::uint8_t>{});
}

TEST_CASE("a pitched image has the bits of a packed one, on every kernel") {
  require_gpu();
  rng random(8);
  const auto require_same = [&](index_t width, index_t axis) {
    const per_dimension<2> extents{forced_size<float>() / width + 2, width};
    const placement<2> packed(layout_right{}, random, extents);
    placement<2> pitched = packed;
    pitched.strides[0] = (width / 32 + 1) * 32;
    CAPTURE(width, axis, packed.first);

    const index_t size = extents[0] * width;
    std::vector<float> items = tabulate(packed.room, rough_float);
    std::vector<float> image(packed.first + extents[0] * pitched.strides[0], -1);
    const auto copy_items = [&] {
      for (index_t i = 0; i < size; ++i) image[pitched.place_of(i)] = items[packed.place_of(i)];
    };
    copy_items();
    const gpu_array<float> dense(items);
    const gpu_array<float> sparse(image);
    myscan::scan(myscan::par, packed.view<layout_right>(dense.begin()), packed.view<layout_right>(dense.begin()),
                 myscan::axis(axis));
    myscan::scan(myscan::par, pitched.view<layout_stride>(sparse.begin()), pitched.view<layout_stride>(sparse.begin()),
                 myscan::axis(axis));
    items = dense.read();
    copy_items();
    REQUIRE_SAME_BITS(sparse.read(), image);
  };
  for (const index_t width : {1, 3, 32, 33, 100, 1000, 1001, 2048, 3000, 5001}) {
    for (const index_t axis : {0, 1}) require_same(width, axis);
  }
  for_each_plan([&] { require_same(20'001, 1); });
}

TEST_CASE("mdspans with an offset, negative strides, and layouts and accessors of their own") {
  require_gpu();
  using plain = ::cuda::std::default_accessor<unsigned>;
  check_own_views<gpu_array, layout_affine<true>, plain>(2'000'000);
  check_own_views<gpu_array, layout_affine<true>, plain>(2'000'000, myscan::reverse);
  check_own_views<gpu_array, layout_affine<true>, swapping_accessor>(200'000);
  check_own_views<gpu_array, layout_affine<false>, swapping_accessor>(200'000, myscan::reverse);
}
