// One use of each interface, for tests/toolkits to compile against other versions of CUDA and CCCL.
#include <myscan/compat/reroute_cub.hpp>
// That one must come first.
#include <myscan/compat/reroute.hpp>

#include "../gpu/reroute_cub.cu"  // NOLINT(bugprone-suspicious-include)
#include "../host/iterators.cu"   // NOLINT(bugprone-suspicious-include)
#include "../host/with_nvcc.cu"   // NOLINT(bugprone-suspicious-include)
#include "../support/overloads.hpp"
#include "../support/selections.hpp"

__global__ void use_block_scan(int* data) {
  __shared__ myscan::block_scan_storage<int> storage;
  myscan::block_inclusive_scan(storage, data[threadIdx.x], ::cuda::std::plus<>{});
}

// Where one is not rerouted, Thrust's own runs kernels on host memory.
TEST_CASE("rerouted: all 43 overloads reach myscan's host fallback") {
  std::vector<int> items(9, 1);
  for_each_overload(0, std::plus<>{}, std::equal_to<>{}, std::negate<>{}, [&](const char* name, auto call) {
    CAPTURE(name);
    REQUIRE(call(thrust::device, items.begin(), items.begin(), items.begin() + 2, items.begin()) == items.begin() + 2);
  });
  rng random(1);
  const selection_data data(random, 50);
  for_each_selection([&](const char* name, const auto& call) {
    CAPTURE(name);
    REQUIRE_SAME(data.outcome_of<host_array>(call, thrust::device).all,
                 data.outcome_of<host_array>(call, thrust::seq).all);
  });
}

TEST_CASE("the other interfaces") {
  int data[] = {1, 2, 3, 4, 0};
  REQUIRE(myscan::offsets(myscan::par, data, data + 4, data) == 10);
  thrust::inclusive_scan(thrust::device, data, data + 5, data);
  using extents = ::cuda::std::dextents<int, 2>;
  const ::cuda::std::layout_stride::mapping<extents> pitched(extents(2, 2), ::cuda::std::array<int, 2>{3, 1});
  const ::cuda::std::mdspan<int, extents, ::cuda::std::layout_stride> image(data, pitched);
  myscan::scan(myscan::par, image, image, myscan::axis(0));
  REQUIRE(ints(data, data + 5) == ints{0, 1, 4, 10, 21});
  const int starts[] = {7, 2};
  myscan::linear_recurrence(myscan::par, data, data + 4, data, data, myscan::along(2, 2),
                            myscan::init_each(starts + 0));
  REQUIRE(ints(data, data + 4) == ints{0, 3, 4, 40});

  int keys[] = {7, 7, 8, 8};
  int count = 0;
  myscan::reduce_by_key(myscan::par, keys, keys + 4, data, keys, data, myscan::count_to(&count));
  REQUIRE(ints{count, keys[1], data[1]} == ints{2, 8, 44});
  const auto ends = thrust::unique_by_key(thrust::device, keys, keys + 4, data);
  REQUIRE(ends.second == data + 2);

  std::size_t bytes = 0;
  REQUIRE(myscan::DeviceScan::InclusiveSum(nullptr, bytes, data, 5) == cudaSuccess);
  REQUIRE(bytes > 0);
  bytes = 0;
  REQUIRE(myscan::DeviceSegmentedScan::InclusiveSegmentedSum(nullptr, bytes, data, data, data, data, 5) == cudaSuccess);
  REQUIRE(bytes > 0);
  bytes = 0;
  REQUIRE(myscan::DeviceSegmentedReduce::Min(nullptr, bytes, data, data, 2, keys, keys + 1) == cudaSuccess);
  REQUIRE(bytes > 0);
}
