// Results depend on the values and their positions, and on nothing else.
#include <thrust/iterator/permutation_iterator.h>

#include <cstdio>
#include <limits>

#include "../support/gpu.cuh"

using namespace test;

namespace {

/// Adds, after a pause that differs from call to call and from run to run.
struct stalling_plus {
  __device__ float operator()(float a, float b) const {
    const long long start = clock64();
    if (noise(start) % 16384 == 0) {
      while (clock64() - start < 20'000) {
      }
    }
    return a + b;
  }
};

struct busy_work {
  float* sink;
  __device__ void operator()(index_t i) const { sink[i] = sinf(sink[i]); }
};

/// Runs `scan(policy, in, keys, size, out)` under changing circumstances. Prints a fingerprint to compare across cards.
template <class Scan>
void require_same_bits(const char* name, bool segmented, Scan scan) {
  rng random(11);
  const index_t size = tile_items<float>(segmented) * 1500 + 77;
  const std::vector<float> items = tabulate(size, rough_float);
  const gpu_array<int> keys(keys_for(random_offsets(random, size, 300'000)));
  const gpu_array<float> in(items);
  const gpu_array<float> out(size + 3);
  scan(myscan::par_nosync.on(nullptr), in.begin(), keys.begin(), size, out.begin());
  const std::vector<float> first = out.read(0, size);

  const stream own;
  const stream other;
  const gpu_array<float> load(index_t{1} << 26);
  for (int run = 0; run < 12; ++run) {
    const index_t length = run < 4 ? size : std::min(size, any_size(random, 10) * (run % 2 == 0 ? 1 : 3001));
    const int shift = run % 4;
    CAPTURE(name, run, length);
    if (run % 2 == 1) for_each_index(other, load.end() - load.begin(), busy_work{load.begin()});
    check(cudaMemcpyAsync(out.begin() + shift, in.begin(), length * sizeof(float), cudaMemcpyDefault, own));
    scan(myscan::par_nosync.on(own), out.begin() + shift, keys.begin(), length, out.begin() + shift);
    check(cudaDeviceSynchronize());
    REQUIRE_SAME_BITS(out.read(shift, length), std::vector<float>(first.begin(), first.begin() + length));
  }

  std::uint64_t fingerprint = 0;
  for (const float x : first) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &x, sizeof bits);
    fingerprint = noise(fingerprint ^ bits);
  }
  std::printf("fingerprint of %s: %012llx\n", name, static_cast<unsigned long long>(fingerprint));
}

}  // namespace

TEST_CASE("floats repeat whatever the stream, load, alignment or length") {
  require_gpu();
  require_same_bits("plain", false, [](auto policy, float* in, int* /*keys*/, index_t size, float* out) {
    thrust::inclusive_scan(policy, in, in + size, out, stalling_plus{});
  });
  require_same_bits("by key", true, [](auto policy, float* in, int* keys, index_t size, float* out) {
    thrust::exclusive_scan_by_key(policy, keys, keys + size, in, out, 0.3F, std::equal_to<>{}, stalling_plus{});
  });
  require_same_bits("transform", false, [](auto policy, float* in, int* /*keys*/, index_t size, float* out) {
    thrust::transform_exclusive_scan(policy, in, in + size, out, std::negate<>{}, 0.3F, std::plus<>{});
  });
}

TEST_CASE("the kind of iterator does not change the bits") {
  require_gpu();
  const index_t size = pipeline_size<float>();
  const gpu_array<float> in(tabulate(size, rough_float));
  const gpu_array<float> direct(size);
  const gpu_array<float> indirect(size);
  const auto permuted = [](float* data) {
    return thrust::make_permutation_iterator(data, thrust::counting_iterator<index_t>(0));
  };
  thrust::inclusive_scan(myscan::par, in.begin(), in.end(), direct.begin());
  thrust::inclusive_scan(myscan::par, permuted(in.begin()), permuted(in.begin()) + size, permuted(indirect.begin()));
  REQUIRE_SAME_BITS(indirect.read(), direct.read());
}

TEST_CASE("a column's bits do not depend on the rows below it") {
  require_gpu();
  for (const index_t stride : {3, 40}) {
    const index_t rows = 200'000;
    const gpu_array<float> in(tabulate(rows * stride, rough_float));
    const gpu_array<float> out(rows * stride);
    myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::along(rows, stride));
    const std::vector<float> whole = out.read();
    for (const index_t length : {1, 33, 100, 257, 5000, 200'000}) {
      CAPTURE(stride, length);
      const gpu_array<float> part(length * stride);
      myscan::scan(myscan::par, in.begin(), in.begin() + length * stride, part.begin(), myscan::along(length, stride));
      REQUIRE_SAME_BITS(part.read(), std::vector<float>(whole.begin(), whole.begin() + length * stride));
    }
  }
}

TEST_CASE("negative zero, infinities and NaN land where a loop puts them") {
  require_gpu();
  const index_t size = pipeline_size<float>();
  const float infinity = std::numeric_limits<float>::infinity();
  for (const index_t place : {index_t{0}, tile_items<float>() - 1, size / 2}) {
    std::vector<float> items(size, -0.0F);
    items[place] = infinity;
    items[place + size / 4] = -infinity;
    const gpu_array<float> data(items);
    thrust::inclusive_scan(myscan::par, data.begin(), data.end(), data.begin());
    const auto alike = [](float a, float b) {
      return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    };
    REQUIRE(first_difference(data.read(), loop_scan(items, std::plus<>{}), alike) == nowhere);
  }
}
