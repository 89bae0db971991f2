// Results depend on the values and their positions, and on nothing else.
#include <thrust/iterator/permutation_iterator.h>

#include <limits>

#include "../support/front_ends.cuh"
#include "../support/plans.cuh"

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

/// Too large to be parked.
struct many_floats {
  float lane[20];
};

/// Its destructor sends it to the three-pass engine.
struct mortal_floats : many_floats {
  __host__ __device__ ~mortal_floats() {}  // NOLINT(modernize-use-equals-default)
};

struct add_lanes {
  template <class Floats>
  __device__ Floats operator()(Floats a, const Floats& b) const {
    for (int k = 0; k < 20; ++k) a.lane[k] = stalling_plus{}(a.lane[k], b.lane[k]);
    return a;
  }
};

struct busy_work {
  float* sink;
  __device__ void operator()(index_t i) const { sink[i] = sinf(sink[i]); }
};

struct subject {
  bool segmented = false;
  bool reverse = false;  // then results do not depend on the items before them
  index_t floats_per_item = 1;
};

/// Runs `scan(scanner, in, keys, size, out)` under changing circumstances, and returns the fingerprint of its results.
template <class Scan>
std::uint64_t repeated_fingerprint(subject kind, Scan scan) {
  rng random(11);
  const index_t size = (tile_items<float>(kind.segmented) * 1500 + 77) / kind.floats_per_item * kind.floats_per_item;
  const gpu_array<int> keys(keys_for(random_offsets(random, size, 300'000)));
  const gpu_array<float> in(tabulate(size, rough_float));
  const gpu_array<float> out(size + 3);
  scanner scans(front_end::thrust);
  scan(scans, in.begin(), keys.begin(), size, out.begin());
  const std::vector<float> whole = out.read(0, size);

  const stream own;
  scans.on = own;
  const auto repeat = [&](index_t length, int shift) {
    length -= length % kind.floats_per_item;
    const index_t first = kind.reverse ? size - length : 0;
    CAPTURE(scans.way, length, shift);
    check(cudaMemcpyAsync(out.begin() + shift, in.begin() + first, length * sizeof(float), cudaMemcpyDefault, own));
    scan(scans, out.begin() + shift, keys.begin(), length, out.begin() + shift);
    check(cudaDeviceSynchronize());
    REQUIRE_SAME_BITS(out.read(shift, length),
                      std::vector<float>(whole.begin() + first, whole.begin() + first + length));
  };

  const stream other;
  const gpu_array<float> load(index_t{1} << 26);
  for (int run = 0; run < 12; ++run) {
    scans.way = all_front_ends[run % 3];
    if (run % 2 == 1) for_each_index(other, load.end() - load.begin(), busy_work{load.begin()});
    repeat(run < 4 ? size : std::min(size, any_size(random, 10) * (run % 2 == 0 ? 1 : 3001)), run % 4);
  }
  if (kind.floats_per_item == 1) for_each_plan([&] { repeat(4 * forced_size<float>(), 0); });
  return fingerprint(whole);
}

__global__ void block_sums(float* data) {
  __shared__ myscan::block_scan_storage<float> storage;
  float* const own = data + 2 * threadIdx.x;
  float items[] = {own[0], own[1]};
  myscan::block_inclusive_scan(storage, items, ::cuda::std::plus<>{});
  myscan::warp_exclusive_scan(items, 0.3F, ::cuda::std::plus<>{});
  own[0] = items[0];
  own[1] = items[1];
  myscan::block_inclusive_scan_array(storage, data, 5000, ::cuda::std::plus<>{});
}

}  // namespace

TEST_CASE("floats repeat whatever the front end, kernel, stream, load, alignment or length") {
  require_gpu();
  const auto plain = [](const scanner& scans, float* in, int* /*keys*/, index_t size, float* out) {
    scans.inclusive(in, size, out, stalling_plus{});
  };
  const auto by_key = [](const scanner& scans, float* in, int* keys, index_t size, float* out) {
    scans.exclusive_by_key(keys, in, size, out, 0.3F, std::equal_to<>{}, stalling_plus{});
  };
  const auto transform = [](const scanner& scans, float* in, int* /*keys*/, index_t size, float* out) {
    thrust::transform_exclusive_scan(myscan::par_nosync.on(scans.on), in, in + size, out, std::negate<>{}, 0.3F,
                                     std::plus<>{});
  };
  const auto reverse = [](const scanner& scans, float* in, int* /*keys*/, index_t size, float* out) {
    myscan::scan(myscan::par_nosync.on(scans.on), in, in + size, out, myscan::reverse, myscan::op(stalling_plus{}));
  };
  const auto large = [](const scanner& scans, float* in, int* /*keys*/, index_t size, float* out) {
    scans.inclusive(reinterpret_cast<many_floats*>(in), size / 20, reinterpret_cast<many_floats*>(out), add_lanes{});
  };
  const auto mortal = [](const scanner& scans, float* in, int* /*keys*/, index_t size, float* out) {
    scans.inclusive(reinterpret_cast<mortal_floats*>(in), size / 20, reinterpret_cast<mortal_floats*>(out),
                    add_lanes{});
  };
  CHECK(repeated_fingerprint({}, plain) == 0x4dabef8f42ea);
  CHECK(repeated_fingerprint({true}, by_key) == 0xf247d0b5166c);
  CHECK(repeated_fingerprint({}, transform) == 0xc392bbfc5e8c);
  CHECK(repeated_fingerprint({false, true}, reverse) == 0xb3036d872600);
  CHECK(repeated_fingerprint({false, false, 20}, large) == 0x6f3ed8394d83);
  CHECK(repeated_fingerprint({false, false, 20}, mortal) == 0x27cacccfaf23);
}

TEST_CASE("neither the kind of iterator nor a yielding policy changes the bits") {
  require_gpu();
  const index_t size = long_size<float>();
  const gpu_array<float> in(tabulate(size, rough_float));
  const gpu_array<float> direct(size);
  const auto permuted = [](float* data) {
    return thrust::make_permutation_iterator(data, thrust::counting_iterator<index_t>(0));
  };
  thrust::inclusive_scan(myscan::par, in.begin(), in.end(), direct.begin());
  for_each_front_end([&](const scanner& scans) {
    const gpu_array<float> indirect(size);
    scans.inclusive(permuted(in.begin()), size, permuted(indirect.begin()), std::plus<>{});
    REQUIRE_SAME_BITS(indirect.read(), direct.read());
  });

  const planning seen;
  thrust::inclusive_scan(myscan::par.yielding(), in.begin(), in.end(), in.begin());
  REQUIRE_SAME_BITS(in.read(), direct.read());
  REQUIRE((seen.saw_parking(false) && !seen.saw_parking(true) && seen.plans[0].pace.turn_bits == 0));
}

TEST_CASE("warp and block scans keep their bits") {
  require_gpu();
  const gpu_array<float> data(tabulate(5000, rough_float));
  block_sums<<<1, 1000>>>(data.begin());
  REQUIRE(fingerprint(data.read()) == 0x5a63f3745e21);
}

TEST_CASE("in a sum that does not overflow, negative zero, infinities and NaN land where a loop puts them") {
  require_gpu();
  const index_t size = long_size<float>();
  const float infinity = std::numeric_limits<float>::infinity();
  const auto alike = [](float a, float b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  for (const index_t place : {index_t{0}, tile_items<float>() - 1, size / 2}) {
    std::vector<float> items(size, -0.0F);
    items[place] = infinity;
    items[place + size / 4] = -infinity;
    for_each_front_end([&](const scanner& scans) {
      const gpu_array<float> data(items);
      scans.inclusive(data.begin(), size, data.begin(), std::plus<>{});
      REQUIRE(first_difference(data.read(), loop_scan(items, std::plus<>{}), alike) == nowhere);
    });
  }
}
