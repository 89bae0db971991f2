// myscan::linear_recurrence on device data.
#include <cuda_bf16.h>
#include <thrust/complex.h>

#include "../support/plans.cuh"
#include "../support/recurrences.hpp"

using namespace test;

namespace {

/// Many shapes, some of which have a stride of 1 and so are rows.
std::vector<index_t> recurrence_sizes(int each) {
  std::vector<index_t> sizes{0, 1, long_size<double>()};
  for (const index_t size : {40, 3000, 50'000, 400'000}) sizes.insert(sizes.end(), each, size);
  return sizes;
}

}  // namespace

TEST_CASE("linear recurrences along an axis") {
  require_gpu();
  check_recurrence<gpu_array, float, cut::columns, false, start::each, true>(recurrence_sizes(40));
  check_recurrence<gpu_array, __nv_bfloat16, cut::columns, true, start::each, true, float>(recurrence_sizes(60));
  check_recurrence<gpu_array, __nv_bfloat16, cut::rows, false, start::none, false>(recurrence_sizes(20));
  check_recurrence<gpu_array, std::complex<float>, cut::columns, false, start::none, false>(recurrence_sizes(10));
  check_recurrence<gpu_array, thrust::complex<double>, cut::columns, true, start::value, true>(recurrence_sizes(10));
}

TEST_CASE("linear recurrences of whole arrays and of segments, real and complex") {
  require_gpu();
  check_recurrence<gpu_array, __nv_bfloat16, cut::offsets, true, start::each, true, float>(recurrence_sizes(4));
  check_recurrence<gpu_array, thrust::complex<double>, cut::none, false, start::value, true>(recurrence_sizes(2));
  check_recurrence<gpu_array, int, cut::flags, true, start::none, false>(recurrence_sizes(4));
  check_recurrence<gpu_array, float, cut::keys, false, start::value, false>(recurrence_sizes(4));
}

TEST_CASE("an exclusive recurrence writes the state before each step, in the type that is named") {
  require_gpu();
  constexpr index_t size = 100'000;
  const gpu_array<float> a(std::vector(size, 1.0F));
  const gpu_array<float> b(std::vector(size, 1.0F));
  const gpu_array<float> out(size);
  constexpr float start = 1 << 24;  // where a float cannot count on
  myscan::linear_recurrence(myscan::par, a.begin(), a.end(), b.begin(), out.begin(), myscan::exclusive,
                            myscan::init(start), myscan::accumulate_as<double>);
  REQUIRE_SAME(out.read(),
               tabulate(size, [](index_t t) { return static_cast<float>(double{start} + static_cast<double>(t)); }));
}

TEST_CASE("a recurrence's columns have the same bits through iterators as from arrays") {
  require_gpu();
  for (const auto& [length, stride] : {std::pair<index_t, index_t>{9, 100}, {3000, 3}, {3000, 96}}) {
    const index_t size = 2 * length * stride;
    const gpu_array<float> a(std::vector(size, 0.99F));
    const gpu_array<float> b(tabulate(size, rough_float));
    const auto solve = [&, length = length, stride = stride](auto factors) {
      const gpu_array<float> out(size);
      const gpu_array<float> states(tabulate(2 * stride, rough_float));
      myscan::linear_recurrence(myscan::par, factors, factors + size, b.begin(), out.begin(),
                                myscan::along(length, stride), myscan::init_each(states.begin()),
                                myscan::total_to(states.begin()));
      return out.read();
    };
    REQUIRE_SAME_BITS(solve(thrust::make_constant_iterator(0.99F)), solve(a.begin()));
  }
}

TEST_CASE("a recurrence is close to a loop, and a row of it has the same bits wherever it runs") {
  require_gpu();
  for (const index_t length : {100, 1000, 20'001}) {
    const index_t rows = 3 + forced_size<double>() / length;
    CAPTURE(length);
    const auto repeated = [&](auto f) { return tabulate(rows * length, [&](index_t i) { return f(i % length); }); };
    const auto factor = [](index_t t) { return 1 - static_cast<float>(noise(t) % 1000) / 99'999; };
    const gpu_array<float> a(repeated(factor));
    const gpu_array<float> b(repeated(rough_float));
    const auto solve = [&](index_t count) {
      const gpu_array<float> out(count * length);
      const gpu_array<float> states(std::vector(count, 0.3F));
      myscan::linear_recurrence(myscan::par, a.begin(), a.begin() + count * length, b.begin(), out.begin(),
                                myscan::along(length), myscan::init_each(states.begin()),
                                myscan::total_to(states.begin()));
      return out.read();
    };

    const std::vector<float> alone = solve(1);
    double state = 0.3F;
    double magnitude = state;
    double worst = 0;
    for (index_t t = 0; t < length; ++t) {
      state = factor(t) * state + rough_float(t);
      magnitude = factor(t) * magnitude + std::abs(rough_float(t));
      worst = std::max(worst, std::abs(alone[t] - state) / magnitude);
    }
    REQUIRE(worst < 1e-5);
    const auto require_as_alone = [&] {
      REQUIRE_SAME_BITS(solve(rows), repeated([&](index_t t) { return alone[t]; }));
    };
    length > tile_items<double>() ? for_each_plan(require_as_alone) : require_as_alone();
  }
}
