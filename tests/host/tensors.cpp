// Scans of mdspans on host data, and the stride maps behind them.
#include <limits>
#include <stdexcept>

#include <catch2/catch_template_test_macros.hpp>

#include "../support/layouts.hpp"

using namespace test;
namespace detail = myscan::detail;

TEMPLATE_TEST_CASE("a fast divisor is exact", "", int, index_t) {
  constexpr index_t largest = std::numeric_limits<TestType>::max();
  constexpr int bits = std::numeric_limits<TestType>::digits;
  rng random(6);
  std::vector<index_t> divisors = tabulate(100'000, [&](index_t) { return 1 + any_size(random, bits - 2); });
  for (int bit = 0; bit < bits; ++bit)
    divisors.insert(divisors.end(), {index_t{1} << bit, (index_t{1} << bit) + 1, largest >> bit});
  int faults = 0;
  for (const index_t divisor : divisors) {
    const detail::fast_divisor<TestType> fast(static_cast<TestType>(divisor));
    const index_t multiple = largest / divisor * divisor;
    for (const index_t number :
         {index_t{0}, divisor - 1, divisor, multiple - 1, multiple, largest, any_size(random, bits - 1)}) {
      faults += fast.into(static_cast<TestType>(number)) != number / divisor ? 1 : 0;
    }
  }
  REQUIRE(faults == 0);
}

TEST_CASE("lines that a stride map calls even are so, and the rows of a pitched image are") {
  rng random(7);
  int even = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const per_dimension<3> extents{1 + below(random, 6), 1 + below(random, 6), 1 + below(random, 6)};
    const placement<3> tensor(layout_stride{}, random, extents);
    detail::stride_map<3> map;
    for (int d = 2; d >= 0; --d) map.enclose(extents[d], tensor.strides[d]);

    const index_t size = extents[0] * extents[1] * extents[2];
    const auto length = static_cast<int>(1 + below(random, std::min<index_t>(size, 7)));
    const index_t pitch = length + below(random, 12);
    const index_t first = below(random, size - length + 1);
    const auto count = static_cast<int>(1 + below(random, (size - length - first) / pitch + 1));
    const detail::line_spacing found = map.spacing_of(first, count, length, pitch);
    even += found.even && count > 1 ? 1 : 0;
    bool right = map(first) == tensor.place_of(first) - tensor.first;
    for (int i = 0; found.even && i < count * length; ++i) {
      right &= map(first + i / length * pitch + i % length) == found.first + i / length * found.pitch + i % length;
    }
    REQUIRE(right);
  }
  REQUIRE(even > 500);

  detail::stride_map<2> image;
  image.enclose(1001, 1);
  image.enclose(50, 1024);
  REQUIRE(image.spacing_of(3003, 7, 1001, 1001).even);
  REQUIRE(image.spacing_of(3003 + 960, 7, 41, 1001).even);
}

TEST_CASE("mdspans of host data, in each layout") {
  const auto sizes = tensor_sizes(2000, 6);
  check_tensors<host_array, 1, layout_stride, layout_right, false, false, start::none, true>(sizes, affine::at,
                                                                                             compose{});
  check_tensors<host_array, 2, layout_right, layout_left, true, true, start::value, false>(sizes, affine::at,
                                                                                           compose{});
  check_tensors<host_array, 3, layout_right, layout_right, false, true, start::each, true>(sizes, affine::at,
                                                                                           compose{});
  check_tensors<host_array, 3, layout_left, layout_left, true, false, start::each, true>(sizes, affine::at, compose{});
  check_tensors<host_array, 5, layout_stride, layout_stride, false, true, start::each, true>(sizes, affine::at,
                                                                                             compose{});
}

TEST_CASE("mdspans that do not fit throw before anything is written") {
  using ::cuda::std::mdspan;
  const std::vector<std::uint8_t> in(6, 200);
  std::vector<int> out(6, -1);
  const mdspan<const std::uint8_t, ::cuda::std::extents<int, 2, 3>> fixed(in.data());
  const auto scan = [&](index_t rows, index_t width, index_t pitch, index_t axis) {
    rng random(1);
    placement<2> to(layout_right{}, random, {rows, width});
    to.first = 0;
    to.strides[0] = pitch;
    myscan::scan(myscan::par, fixed, to.view<layout_stride>(out.data()), myscan::axis(axis));
  };
  REQUIRE_THROWS_AS(scan(3, 2, 2, 0), std::invalid_argument);
  REQUIRE_THROWS_AS(scan(2, 2, 3, 0), std::invalid_argument);
  REQUIRE_THROWS_AS(scan(2, 3, 3, 2), std::invalid_argument);
  REQUIRE_THROWS_AS(scan(2, 3, 3, -1), std::invalid_argument);
  REQUIRE_THROWS_AS(scan(2, 3, 0, 1), std::invalid_argument);
  const mdspan<int, ::cuda::std::extents<int>> scalar(out.data());
  REQUIRE_THROWS_AS(myscan::scan(myscan::par, scalar, scalar, myscan::axis(0)), std::invalid_argument);
  REQUIRE(out == std::vector(6, -1));
  scan(2, 3, 3, 1);
  REQUIRE(out == std::vector{200, 400, 600, 200, 400, 600});
}

TEST_CASE("mdspans of host data with an offset, negative strides, and layouts and accessors of their own") {
  using plain = ::cuda::std::default_accessor<unsigned>;
  check_own_views<host_array, layout_affine<true>, plain>(2000);
  check_own_views<host_array, layout_affine<true>, swapping_accessor>(2000, myscan::reverse);
  check_own_views<host_array, layout_affine<false>, plain>(2000);
}
