// What an environment can ask of the single calls.
#include <cub/device/device_scan.cuh>

#include <myscan/compat/cub.hpp>

#include "forms.cuh"

using namespace test;

namespace {

template <class It>
using single_call_t = decltype(myscan::DeviceScan::InclusiveSum(It{}, It{}, 1));
template <class It>
using single_segmented_call_t = decltype(myscan::DeviceSegmentedScan::InclusiveSegmentedSum(It{}, It{}, It{}, It{}, 1));

}  // namespace

TEST_CASE("the single calls exist from CCCL 3.5 on") {
  STATIC_REQUIRE(myscan::detail::is_valid<single_call_t, int*> == (CUB_VERSION >= 300500));
  STATIC_REQUIRE(myscan::detail::is_valid<single_segmented_call_t, int*> == (CUB_VERSION >= 300500));
}

#if CUB_VERSION >= 300500

namespace {

namespace execution = ::cuda::execution;
using ::cuda::std::execution::env;
using ::cuda::std::execution::prop;

constexpr int size = 100'000;

template <class... Env>
void require_counts_up(const Env&... environment) {
  const gpu_array<int> data(std::vector<int>(size, 1));
  check(myscan::DeviceScan::InclusiveSum(data.begin(), size, environment...));
  check(cudaDeviceSynchronize());
  REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return i + 1; }));
}

struct cub_tuning {
  __host__ __device__ constexpr cub::ScanPolicy operator()(::cuda::compute_capability /*gpu*/) const { return {}; }
};

}  // namespace

TEST_CASE("with no memory resource, a single call uses the workspace cache") {
  require_gpu();
  myscan::release_workspaces();
  require_counts_up();
  const std::size_t cached = myscan::workspace_bytes();
  require_counts_up(env{});
  require_counts_up(execution::tune(cub_tuning{}));
  REQUIRE((cached > 0 && myscan::workspace_bytes() == cached));
}

TEST_CASE("a stream may be the environment, or a part of it") {
  require_gpu();
  const stream s;
  const ::cuda::stream_ref ref{static_cast<cudaStream_t>(s)};
  const auto require_on_stream = [&](const auto& environment) {
    const gpu_array<int> data(std::vector<int>(size, 1));
    const gpu_array<int> offsets(std::vector{0, size - 2});
    const graph g(s, [&] {
      check(myscan::DeviceScan::InclusiveSum(data.begin(), size, environment));
      check(myscan::DeviceSegmentedScan::InclusiveSegmentedScan(data.begin() + 1, data.begin() + 1, offsets.begin(),
                                                                offsets.begin() + 1, 1, ::cuda::minimum<>{},
                                                                environment));
    });
    REQUIRE(data.read(size - 2, 2) == std::vector{1, 1});
    g.launch(s);
    check(cudaStreamSynchronize(s));
    REQUIRE(data.read(size - 2, 2) == std::vector{2, size});
  };
  require_on_stream(static_cast<cudaStream_t>(s));
  require_on_stream(ref);
  require_on_stream(prop{::cuda::get_stream, ref});
  require_on_stream(env{execution::require(execution::determinism::not_guaranteed), ref});
}

TEST_CASE("a memory resource gives all the scratch memory, on the stream, or fails the call") {
  require_gpu();
  myscan::release_workspaces();
  const stream s;
  const gpu_array<char> block(1 << 20);
  one_block::record state{block.begin(), 1 << 20};
  require_counts_up(one_block{&state});
  const prop resource{::cuda::mr::get_memory_resource, one_block{&state}};
  const ::cuda::stream_ref ref{static_cast<cudaStream_t>(s)};
  require_counts_up(env{resource, ref});
  REQUIRE((state.allocations == 2 && state.held == 0 && state.stream == s && myscan::workspace_bytes() == 0));

  state.room = 0;
  const gpu_array<int> data(std::vector<int>(size, 1));
  REQUIRE(myscan::DeviceScan::InclusiveSum(data.begin(), size, one_block{&state}) == cudaErrorMemoryAllocation);
  REQUIRE_SAME(data.read(), std::vector<int>(size, 1));
}

TEST_CASE("every type and operator meets every requirement of determinism") {
  require_gpu();
  const auto require_met = [](const auto& items, auto op, auto determinism) {
    const gpu_array ours(items);
    const gpu_array plain(items);
    check(myscan::DeviceScan::InclusiveScan(ours.begin(), op, items.size(), execution::require(determinism)));
    thrust::inclusive_scan(myscan::par, plain.begin(), plain.end(), plain.begin(), op);
    REQUIRE_SAME_BITS(ours.read(), plain.read());
  };
  require_met(tabulate(5'000'000, rough_float), ::cuda::std::plus<>{}, execution::determinism::gpu_to_gpu);
  require_met(tabulate(size, affine::at), compose{}, execution::determinism::run_to_run);
  require_met(tabulate(size, affine::at), compose{}, execution::determinism::gpu_to_gpu);
}

#endif
