// myscan beside RMM. tests/toolkits builds it, with Thrust's scans rerouted.
#include <thrust/sort.h>
#include <rmm/device_uvector.hpp>
#include <rmm/exec_policy.hpp>
#include <rmm/mr/cuda_async_memory_resource.hpp>
#include <rmm/mr/cuda_memory_resource.hpp>
#include <rmm/mr/limiting_resource_adaptor.hpp>
#include <rmm/mr/statistics_resource_adaptor.hpp>

#include <myscan/compat/cub.hpp>

#include "../support/gpu.cuh"

using namespace test;

namespace {

constexpr int size = 1'000'000;

struct fixture {
  stream handle;
  ::cuda::stream_ref s{static_cast<cudaStream_t>(handle)};
  rmm::device_uvector<int> data{size, s};

  fixture() { thrust::fill(rmm::exec_policy(s), data.begin(), data.end(), 1); }

  template <class Policy>
  void sum(const Policy& policy) {
    thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin());
  }
  [[nodiscard]] int last() const { return data.back_element(s); }
};

}  // namespace

TEST_CASE("a tracking resource sees every byte of scratch memory") {
  require_gpu();
  myscan::release_workspaces();
  const auto require_tracked = [](const std::function<void(fixture&, rmm::mr::statistics_resource_adaptor&)>& sum) {
    fixture f;
    rmm::mr::statistics_resource_adaptor tracked(rmm::mr::cuda_memory_resource{});
    sum(f, tracked);
    REQUIRE(f.last() == size);
    std::size_t needed = 0;
    check(myscan::DeviceScan::InclusiveSum(nullptr, needed, f.data.begin(), size));
    REQUIRE(tracked.get_bytes_counter().total == static_cast<index_t>(needed));
    REQUIRE((tracked.get_bytes_counter().value == 0 && myscan::workspace_bytes() == 0));
  };
  require_tracked([](fixture& f, auto& mr) { f.sum(myscan::with(rmm::exec_policy(f.s, mr))); });
  require_tracked([](fixture& f, auto& mr) { f.sum(myscan::with(rmm::exec_policy_nosync(f.s, mr)).yielding()); });
  require_tracked([](fixture& f, auto& mr) { f.sum(rmm::exec_policy(f.s, mr)); });
  require_tracked([](fixture& f, auto& mr) {
    check(myscan::DeviceScan::InclusiveSum(f.data.begin(), size, ::cuda::std::execution::env{f.s, mr}));
  });
}

TEST_CASE("RMM's policies keep their stream, and whether they wait") {
  require_gpu();
  fixture f;
  rmm::mr::cuda_async_memory_resource pool;
  const auto require_settings = [&](auto policy, bool waits) {
    REQUIRE(thrust::cuda_cub::stream(policy) == f.s.get());
    REQUIRE(thrust::cuda_cub::must_perform_optional_synchronization(policy) == waits);
  };
  require_settings(myscan::with(rmm::exec_policy(f.s, pool)), true);
  require_settings(myscan::with(rmm::exec_policy_nosync(f.s, pool)), false);

  // A wait, or work on another stream, would spoil the capture.
  const auto require_captured = [&](const auto& policy) {
    const graph g(f.handle, [&] { f.sum(policy); });
    REQUIRE(g.is_one_myscan_kernel());
  };
  require_captured(myscan::with(rmm::exec_policy_nosync(f.s, pool)));
  require_captured(rmm::exec_policy_nosync(f.s, pool));
  REQUIRE(f.last() == 1);
}

TEST_CASE("RMM's out-of-memory reaches the caller, and nothing is written") {
  require_gpu();
  fixture f;
  const rmm::mr::limiting_resource_adaptor scarce(rmm::mr::cuda_memory_resource{}, 256);
  REQUIRE_THROWS_AS(f.sum(myscan::with(rmm::exec_policy(f.s, scarce))), rmm::out_of_memory);
  REQUIRE_THROWS_AS(f.sum(rmm::exec_policy_nosync(f.s, scarce)), rmm::out_of_memory);
  REQUIRE(myscan::DeviceScan::InclusiveSum(f.data.begin(), size, ::cuda::std::execution::env{f.s, scarce}) ==
          cudaErrorMemoryAllocation);
  REQUIRE(f.last() == 1);
  f.sum(myscan::with(rmm::exec_policy(f.s)));
  REQUIRE(f.last() == size);
}

TEST_CASE("other algorithms take their memory from RMM under a wrapped policy") {
  require_gpu();
  fixture f;
  const rmm::mr::statistics_resource_adaptor tracked(rmm::mr::cuda_memory_resource{});
  const auto policy = myscan::with(rmm::exec_policy(f.s, tracked));
  f.sum(policy);
  thrust::sort(policy, f.data.begin(), f.data.end(), ::cuda::std::greater<>{});
  REQUIRE((f.last() == 1 && tracked.get_allocations_counter().total == 2 && tracked.get_bytes_counter().value == 0));
}
