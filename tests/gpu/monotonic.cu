// Sums of non-negative floats never decrease, products of factors in [0, 1] never increase, and all views agree.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/transform_iterator.h>

#include "../support/front_ends.cuh"
#include "../support/monotonic.hpp"
#include "../support/narrow_floats.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

using product = std::multiplies<>;

/// Several random shapes at each of a few lengths, since these decide where the levels of columns and segments end.
std::vector<index_t> shape_sizes(index_t largest) {
  std::vector<index_t> sizes;
  for (index_t size = largest; size > 10; size /= 7) sizes.insert(sizes.end(), 6, size);
  return sizes;
}

struct tenth {
  __host__ __device__ float operator()(float x) const { return x * 0.1F; }
};

}  // namespace

TEST_CASE("float sums are monotonic through every front end") {
  require_gpu();
  rng random(1);
  for (const index_t size : boundary_sizes<float>()) {
    const segmentation shape(cut::keys, random, size);
    const gpu_array<int> keys(shape.keys);
    const gpu_array<float> inclusive(size);
    const gpu_array<float> exclusive(size);
    for_each_front_end([&](const scanner& scans) {
      const spread kind = all_spreads[(static_cast<int>(scans.way) + size) % 3];
      CAPTURE(size, kind);
      const std::vector<float> items = monotonic_items<float, std::plus<>>(random, size, kind);
      const gpu_array<float> in(items);
      const auto breach = [&](cut by) {
        return first_breach<std::plus<>>(items, shape.lines(by), 1, false, 0, {inclusive.read(), exclusive.read(), {}});
      };
      scans.inclusive(in.begin(), size, inclusive.begin(), std::plus<>{});
      scans.exclusive(in.begin(), size, exclusive.begin(), 0.0F, thrust::plus<float>{});
      REQUIRE(breach(cut::none) == "");
      scans.inclusive_by_key(keys.begin(), in.begin(), size, inclusive.begin(), rises{}, std::plus<float>{});
      scans.exclusive_by_key(keys.begin(), in.begin(), size, exclusive.begin(), 0.0F, rises{}, ::cuda::std::plus<>{});
      REQUIRE(breach(cut::keys) == "");
    });
  }
}

TEST_CASE("sums and products are monotonic in every type of float") {
  require_gpu();
  check_monotonic<gpu_array, double, cut::none, true, true>(boundary_sizes<double>());
  check_monotonic<gpu_array, float, cut::none, false, false, product>(boundary_sizes<float>());
  check_monotonic<gpu_array, __half, cut::none, false, true>(boundary_sizes<__half>());
  check_monotonic<gpu_array, __nv_bfloat16, cut::flags, false, false>(boundary_sizes<__half>(true));
  check_monotonic<gpu_array, loose_float, cut::columns, false, false>(shape_sizes(1'000'000));
  check_monotonic<gpu_array, loose_float, cut::none, false, false>(shape_sizes(1'000'000));
  check_monotonic<gpu_array, loose_float, cut::offsets, false, true>(shape_sizes(1'000'000));
}

TEST_CASE("sums and products are monotonic within every kind of segment") {
  require_gpu();
  check_monotonic<gpu_array, double, cut::keys, true, true, product>(shape_sizes(3'000'000));
  check_monotonic<gpu_array, float, cut::offsets, false, true>(boundary_sizes<float>(true));
  check_monotonic<gpu_array, float, cut::rows, true, false>(shape_sizes(5'000'000));
  check_monotonic<gpu_array, float, cut::columns, false, true>(shape_sizes(20'000'000));
  check_monotonic<gpu_array, double, cut::columns, true, false, product>(shape_sizes(3'000'000));
}

TEST_CASE("the nested order is the same on every kernel") {
  require_gpu();
  rng random(2);
  const index_t size = 4 * forced_size<float>();
  const gpu_array<float> in(tabulate(size, rough_float));
  const gpu_array<int> keys(segmentation(cut::keys, random, size).keys);
  const auto results = [&] {
    const gpu_array<float> out(2 * size);
    thrust::inclusive_scan(myscan::par, in.begin(), in.end(), out.begin());
    thrust::exclusive_scan_by_key(myscan::par, keys.begin(), keys.end(), in.begin(), out.begin() + size, 0.3F, rises{});
    return out.read();
  };
  const std::vector<float> expected = results();
  for_each_plan([&] { REQUIRE_SAME_BITS(results(), expected); });
}

TEST_CASE("a sequence that is scanned in chunks does not step down at the joins") {
  require_gpu();
  rng random(3);
  for (const spread kind : all_spreads) {
    const index_t size = 3'000'000;
    const std::vector<double> items = monotonic_items<double, std::plus<>>(random, size, kind);
    const std::vector<index_t> joins = random_offsets(random, size, 20'000);
    const auto in_chunks = [&](auto... options) {
      const gpu_array<double> data(items);
      const gpu_array<double> carry(std::vector{0.0});
      for (std::size_t i = 1; i < joins.size(); ++i) {
        double* const first = data.begin() + joins[i - 1];
        myscan::scan(myscan::par_nosync, first, data.begin() + joins[i], first, myscan::init_from(carry.begin()),
                     myscan::total_to(carry.begin()), options...);
      }
      return std::pair(data.read(), carry.read());
    };
    const auto [inclusive, total] = in_chunks();
    const views<double> found{inclusive, in_chunks(myscan::exclusive).first, total};
    REQUIRE(first_breach<std::plus<>>(items, {{0, size}}, 1, false, 0, found) == "");
  }
}

TEST_CASE("a transform's product is rounded before it is added") {
  require_gpu();
  const std::vector<float> items = tabulate(400'000, rough_float);
  const gpu_array<float> in(items);
  const gpu_array<float> stored(tabulate(400'000, [&](index_t i) { return tenth{}(items[i]); }));
  const gpu_array<float> out(400'000);
  const auto transformed = thrust::make_transform_iterator(in.begin(), tenth{});
  myscan::scan(myscan::par, transformed, transformed + 400'000, out.begin(), myscan::along(10'000, 40));
  myscan::scan(myscan::par, stored.begin(), stored.end(), stored.begin(), myscan::along(10'000, 40));
  REQUIRE_SAME_BITS(out.read(), stored.read());
}

TEST_CASE("a sum of 2^28 uniform floats is within 1.6e-6") {
  require_gpu();
  const auto uniform = [](index_t i) { return static_cast<float>(noise(i) >> 24) * 0x1p-24F; };
  const index_t size = index_t{1} << 28;
  const gpu_array<float> data(tabulate(size, uniform));
  thrust::inclusive_scan(myscan::par, data.begin(), data.end(), data.begin());
  const std::vector<float> sums = data.read();
  double exact = 0;
  double worst = 0;
  for (index_t i = 0; i < size; ++i) {
    exact += uniform(i);
    worst = std::max(worst, std::abs(sums[i] - exact) / exact);
  }
  REQUIRE(worst <= 1.6e-6);
}
