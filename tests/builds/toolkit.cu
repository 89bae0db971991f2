// One use of each interface, for tests/toolkits to compile against other versions of CUDA and CCCL.
#include <myscan/compat/reroute_cub.hpp>
// That one must come first.
#include <myscan/compat/reroute.hpp>

#include "../gpu/reroute_cub.cu"  // NOLINT(bugprone-suspicious-include)
#include "../host/with_nvcc.cu"   // NOLINT(bugprone-suspicious-include)

__global__ void use_block_scan(int* data) {
  __shared__ myscan::block_scan_storage<int> storage;
  myscan::block_inclusive_scan(storage, data[threadIdx.x], ::cuda::std::plus<>{});
}

TEST_CASE("the other interfaces") {
  int data[] = {1, 2, 3, 4, 0};
  REQUIRE(myscan::offsets(myscan::par, data, data + 4, data) == 10);
  thrust::inclusive_scan(thrust::device, data, data + 5, data);
  myscan::scan(myscan::par, data, data + 4, data, myscan::along(2, 2));
  REQUIRE(ints(data, data + 5) == ints{0, 1, 4, 11, 20});

  std::size_t bytes = 0;
  REQUIRE(myscan::DeviceScan::InclusiveSum(nullptr, bytes, data, 5) == cudaSuccess);
  REQUIRE(bytes > 0);
  bytes = 0;
  REQUIRE(myscan::DeviceSegmentedScan::InclusiveSegmentedSum(nullptr, bytes, data, data, data, data, 5) == cudaSuccess);
  REQUIRE(bytes > 0);
}
