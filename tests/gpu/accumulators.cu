// Narrow floats widen, and myscan::accumulate_as names the accumulator. host/accumulators.cpp has the rules for types.
#include <cuda_fp8.h>
#include <thrust/device_ptr.h>

#include "../support/gpu.cuh"
#include "../support/narrow_floats.hpp"

using namespace test;

namespace {

__global__ void count_in_device_code(const std::uint8_t* in, int* out) {
  myscan::scan(myscan::par, in, in + 3, out, myscan::accumulate_as<std::uint8_t>);
}

}  // namespace

TEST_CASE("floats of 8 and 16 bits accumulate in float") {
  require_gpu();
  for (const index_t size : {1, 4096, 100'001, 12'000'000}) {
    check_counts_in_float<gpu_array, loose_float, loose_float>(size, 0);
    check_counts_in_float<gpu_array, strict_float, double>(size, 2, myscan::init(strict_float(2)));
    check_counts_in_float<gpu_array, __nv_fp8_e4m3, float>(size, 0);
    check_counts_in_float<gpu_array, __nv_fp8_e5m2, __nv_fp8_e5m2>(size, 0);
  }
}

TEST_CASE("narrow floats go down columns, and to totals behind Thrust's references") {
  require_gpu();
  const gpu_array<__nv_fp8_e4m3> ones(std::vector(6000, __nv_fp8_e4m3(1.0F)));
  const gpu_array<strict_float> out(6000);
  const gpu_array<loose_float> totals(2);
  myscan::scan(myscan::par, ones.begin(), ones.end(), out.begin(), myscan::along(3000, 2),
               myscan::total_to(thrust::device_pointer_cast(totals.begin())));
  REQUIRE_SAME_BITS(out.read(),
                    tabulate(6000, [](index_t i) { return strict_float(static_cast<float>((i + 2) >> 1)); }));
  REQUIRE_SAME_BITS(totals.read(), std::vector(2, loose_float(3000)));
}

TEST_CASE("Thrust's calls keep Thrust's accumulators") {
  require_gpu();
  const gpu_array<loose_float> in(std::vector<loose_float>{256.0F, 1.0F, 1.0F});
  const gpu_array<float> out(3);
  thrust::inclusive_scan(myscan::par, in.begin(), in.end(), out.begin());
  REQUIRE(out.read() == std::vector(3, 256.0F));
}

TEST_CASE("accumulate_as widens and narrows") {
  require_gpu();
  for (const index_t size : {1, 5000, 9'000'000}) {
    // Multiples of 2^-20 that are below 1 have exact sums in double.
    const auto items = tabulate(size, [](index_t i) { return static_cast<float>(noise(i) >> 28) * 0x1p-20F; });
    const auto exact = loop_scan(std::vector<double>(items.begin(), items.end()), std::plus<>{});
    const gpu_array<float> data(items);
    const gpu_array<double> total(1);
    myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::accumulate_as<double>,
                 myscan::total_to(total.begin()));
    REQUIRE_SAME(data.read(), std::vector<float>(exact.begin(), exact.end()));
    REQUIRE(total.read()[0] == exact.back());

    const gpu_array<int> counts(std::vector(size, 257));
    myscan::scan(myscan::par, counts.begin(), counts.end(), counts.begin(), myscan::accumulate_as<std::uint8_t>);
    REQUIRE_SAME(counts.read(), tabulate(size, [](index_t i) { return (i + 1) % 256; }));
  }
}

TEST_CASE("accumulate_as works in device code") {
  require_gpu();
  const gpu_array<std::uint8_t> in(std::vector<std::uint8_t>(3, 100));
  const gpu_array<int> out(3);
  count_in_device_code<<<1, 1>>>(in.begin(), out.begin());
  REQUIRE(out.read() == std::vector{100, 200, 44});
}
