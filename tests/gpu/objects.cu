// The user's types are C++ objects, and every engine treats them so.
#include <thrust/device_ptr.h>
#include <thrust/iterator/zip_iterator.h>

#include "../support/front_ends.cuh"
#include "../support/objects.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

/// Keeps the unit that its constructor gave it.
struct amount {
  int count = 0;
  int unit = 1;

  amount() = default;
  amount(const amount&) = default;
  __host__ __device__ amount(int count, int unit) : count(count), unit(unit) {}
  __host__ __device__ amount& operator=(const amount& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    count = other.count * other.unit / unit;
    return *this;
  }
  __host__ __device__ amount operator+(const amount& right) const { return {count + right.count, unit}; }
  bool operator==(const amount& other) const { return count == other.count && unit == other.unit; }
};

__device__ int living = 0;

struct counted {
  int value;

  __device__ counted(int v) : value(v) { atomicAdd(&living, 1); }  // NOLINT(google-explicit-constructor)
  __device__ counted(const counted& other) : counted(other.value) {}
  __host__ __device__ ~counted() { NV_IF_TARGET(NV_IS_DEVICE, (atomicSub(&living, 1);)) }
  counted& operator=(const counted&) = default;
  __device__ operator int() const { return value; }  // NOLINT(google-explicit-constructor)
};

struct count_it {
  __device__ counted operator()(int x) const { return x; }
};

struct add_counted {
  __device__ counted operator()(const counted& a, const counted& b) const { return a.value + b.value; }
};

/// Takes most of the static shared memory that a kernel can have.
struct compose_through_shared {
  __host__ __device__ affine operator()(affine a, affine b) const {
#ifdef __CUDA_ARCH__
    __shared__ volatile unsigned slots[8][1024];
    slots[b.shift % 8][threadIdx.x] = a.shift;
    a.shift = slots[b.shift % 8][threadIdx.x];
#endif
    return compose{}(a, b);
  }
};

using pair = ::cuda::std::tuple<int, int>;

struct add_pairs {
  __host__ __device__ pair operator()(const pair& a, const pair& b) const {
    return {::cuda::std::get<0>(a) + ::cuda::std::get<0>(b), ::cuda::std::get<1>(a) + ::cuda::std::get<1>(b)};
  }
};

__global__ void scan_guarded(guarded<0>* data, int valid) {
  __shared__ myscan::block_scan_storage<guarded<0>> storage;
  myscan::block_inclusive_scan(storage, data[threadIdx.x], greedy_compose{}, myscan::valid_items(valid));
}

}  // namespace

TEST_CASE("tiles and columns take the operators and predicates that the sequential engine takes") {
  require_gpu();
  for (const cut kind : {cut::none, cut::keys, cut::columns}) {
    for (const index_t size : {1, 100, 5000, 300'000, 300'001}) require_objects<gpu_array, guarded<0>>(kind, size);
  }
  for_each_plan([] {
    for (const cut kind : {cut::none, cut::keys})
      require_objects<gpu_array, guarded<0>>(kind, forced_size<guarded<0>>());
  });
}

TEST_CASE("so does the three-pass engine") {
  require_gpu();
  const planning seen;
  for (const cut kind : {cut::none, cut::keys, cut::columns}) {
    for (const index_t size : {1, 100, 5000, 300'000}) require_objects<gpu_array, guarded<15>>(kind, size);
  }
  REQUIRE(seen.plans.empty());  // of the tile kernel
}

TEST_CASE("so does a block scan") {
  require_gpu();
  const gpu_array<guarded<0>> data(tabulate(100, [](index_t i) { return guarded<0>(affine::at(i)); }));
  scan_guarded<<<1, 100>>>(data.begin(), 90);
  const auto has_map = [](const guarded<0>& found, affine map) { return found.map() == map; };
  REQUIRE(first_difference(data.read(0, 90), loop_scan(tabulate(90, affine::at), compose{}), has_map) == nowhere);
}

TEST_CASE("results reach the output through its own assignment") {
  require_gpu();
  for_each_front_end([](const scanner& scans) {
    for (const index_t size : {index_t{4}, index_t{100'000}, long_size<amount>() / 2}) {
      const gpu_array<amount> in(std::vector<amount>(size, {4, 1}));
      const gpu_array<amount> out(std::vector<amount>(size, {0, 2}));
      scans.exclusive(in.begin(), size, out.begin(), amount{}, ::cuda::std::plus<>{});
      REQUIRE_SAME(out.read(), tabulate(size, [](index_t i) { return amount(static_cast<int>(2 * i), 2); }));
    }
  });
}

TEST_CASE("every accumulator that is constructed is destroyed") {
  require_gpu();
  constexpr index_t size = 70'001;
  const gpu_array<int> data(std::vector<int>(size, 1));
  thrust::transform_inclusive_scan(myscan::par, data.begin(), data.end(), data.begin(), count_it{},
                                   *thrust::device_pointer_cast(data.begin()), add_counted{});
  REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return i + 2; }));
  int left = -1;
  check(cudaMemcpyFromSymbol(&left, living, sizeof left));
  REQUIRE(left == 0);
}

TEST_CASE("an operator may have static shared memory") {
  require_gpu();
  const auto scan = [](const std::vector<index_t>& sizes) {
    check_options<gpu_array, cut::columns, false, false, start::none, false, affine, compose_through_shared>(sizes);
  };
  scan({10, 1000, 300'000, 300'000, 300'000});

  const std::vector<affine> items = tabulate(forced_size<affine>(), affine::at);
  for_each_plan([&] {
    const gpu_array<affine> data(items);
    myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::op(compose_through_shared{}),
                 myscan::along(forced_size<affine>(), 1));
    REQUIRE_SAME(data.read(), loop_scan(items, compose{}));
  });
}

TEST_CASE("an init may be a proxy reference, to an item that the scan overwrites too") {
  require_gpu();
  const index_t size = forced_size<int>();
  const auto require_start = [&](const scanner& scans) {
    const gpu_array<int> data(std::vector<int>(size, 3));
    scans.exclusive(data.begin(), size, data.begin(), thrust::device_pointer_cast(data.begin())[5],
                    ::cuda::std::plus<>{});
    REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return 3 * (i + 1); }));
  };
  for_each_front_end(require_start);
  for_each_plan([&] { require_start(scanner(front_end::thrust)); });

  const gpu_array<int> data(std::vector{1, 2, 3, 4, 5, 6});
  const auto first = thrust::device_pointer_cast(data.begin());
  const auto zipped = thrust::make_zip_iterator(::cuda::std::make_tuple(first, first + 3));
  thrust::exclusive_scan(myscan::par, zipped, zipped + 3, zipped, zipped[2], add_pairs{});
  REQUIRE(data.read() == std::vector{3, 4, 6, 6, 10, 15});
}
