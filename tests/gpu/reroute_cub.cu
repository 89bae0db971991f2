// Code that does not know of myscan, built with myscan::reroute_cub.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <cub/cub.cuh>
#if CUB_VERSION >= 300400
#  include <cuda/execution>
#  include <cuda/std/execution>
#  include <cuda/std/numeric>
#endif

#include "../support/gpu.cuh"

using namespace test;

namespace {

constexpr int size = 100'000;

/// `scan(data, storage, bytes, stream)` sums the data in place.
void require_rerouted(const std::function<cudaError_t(int*, void*, std::size_t&, cudaStream_t)>& scan) {
  const gpu_array<int> data(std::vector<int>(size, 1));
  const stream s;
  std::size_t bytes = 0;
  check(scan(data.begin(), nullptr, bytes, s));
  const gpu_array<char> storage(static_cast<index_t>(bytes));
  const graph g(s, [&] { check(scan(data.begin(), storage.begin(), bytes, s)); });
  REQUIRE(!g.kernel_names().empty());
  for (const std::string& name : g.kernel_names()) REQUIRE(name.find("_ZN6myscan") != std::string::npos);
  g.launch(s);
  check(cudaStreamSynchronize(s));
  REQUIRE(data.read().back() == size);
}

/// Only myscan's scans leave a workspace behind.
[[maybe_unused]] void require_workspace_after(const std::function<void(int*)>& scan, int last) {
  myscan::release_workspaces();
  const gpu_array<int> data(std::vector<int>(size, 1));
  scan(data.begin());
  check(cudaDeviceSynchronize());
  REQUIRE((data.read().back() == last && myscan::workspace_bytes() > 0));
}

}  // namespace

TEST_CASE("rerouted: cub::DeviceScan asks for myscan's storage") {
  std::size_t theirs = 0;
  std::size_t ours = 0;
  int* const data = nullptr;
  REQUIRE(cub::DeviceScan::InclusiveSum(nullptr, theirs, data, data, size) == cudaSuccess);
  REQUIRE(myscan::DeviceScan::InclusiveSum(nullptr, ours, data, data, size) == cudaSuccess);
  REQUIRE(theirs == ours);
}

TEST_CASE("rerouted: CUB's scans run myscan's kernels, beside Thrust's") {
  require_gpu();
  require_rerouted([](int* data, void* storage, std::size_t& bytes, cudaStream_t s) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, data, data, size, s);
  });
  require_workspace_after([](int* data) { thrust::inclusive_scan(thrust::device, data, data + size, data); }, size);
#if CUB_VERSION >= 300200
  require_workspace_after([](int* data) { check(cub::DeviceScan::ExclusiveSum(data, data, size)); }, size - 1);
#endif
#if CUB_VERSION >= 300300
  const gpu_array<int> offsets(std::vector{0, size});
  require_rerouted([&](int* data, void* storage, std::size_t& bytes, cudaStream_t s) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedSum(storage, bytes, data, data, offsets.begin(),
                                                           offsets.begin() + 1, 1, s);
  });
#endif
}

#if CUB_VERSION >= 300400
TEST_CASE("rerouted: the parallel scans of libcu++ run myscan's kernels") {
  require_gpu();
  const auto& gpu = ::cuda::execution::gpu;
  require_workspace_after([&](int* data) { ::cuda::std::inclusive_scan(gpu, data, data + size, data); }, size);
  require_workspace_after([&](int* data) { ::cuda::std::exclusive_scan(gpu, data, data + size, data, 5); }, size + 4);
  require_workspace_after(
      [&](int* data) {
        ::cuda::std::transform_inclusive_scan(gpu, data, data + size, data, ::cuda::std::plus<>{},
                                              ::cuda::std::negate<>{});
      },
      -size);
}
#endif
