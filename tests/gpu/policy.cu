// The policies: every scan reaches myscan, and everything else stays Thrust's.
#include <thrust/mr/allocator.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/memory_resource.h>

#include "../support/gpu.cuh"
#include "../support/overloads.hpp"

using namespace test;

namespace {

constexpr int size = 100'000;

template <class Policy>
void require_counts_up(const Policy& policy) {
  const gpu_array<int> data(std::vector<int>(size, 1));
  thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin());
  check(cudaDeviceSynchronize());
  REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return i + 1; }));
}

struct counting_resource final : thrust::mr::memory_resource<thrust::cuda::pointer<void>> {
  thrust::cuda::memory_resource upstream;
  int allocations = 0;

  pointer do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++allocations;
    return upstream.do_allocate(bytes, alignment);
  }
  void do_deallocate(pointer block, std::size_t bytes, std::size_t alignment) override {
    upstream.do_deallocate(block, bytes, alignment);
  }
};

struct own_policy : myscan::execution_policy<own_policy> {
  cudaStream_t stream = nullptr;
  friend cudaStream_t get_stream(const own_policy& policy) { return policy.stream; }
};

struct is_odd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

__global__ void scan_in_kernel(int* data, int* total) {
  thrust::inclusive_scan(myscan::par, data, data + 4, data, [](int a, int b) { return a * b; });
  myscan::scan(myscan::par, data, data + 4, data, myscan::reverse, myscan::total_to(total));
}

}  // namespace

TEST_CASE("each of the 16 overloads is one launch of a myscan kernel") {
  require_gpu();
  const gpu_array<int> data(std::vector<int>(size, 1));
  const stream s;
  int overloads = 0;
  for_each_overload(
      0, ::cuda::std::plus<>{}, ::cuda::std::equal_to<>{}, ::cuda::std::negate<>{}, [&](const char* name, auto call) {
        CAPTURE(name);
        const graph g(s, [&] { call(myscan::par_nosync.on(s), data.begin(), data.begin(), data.end(), data.begin()); });
        REQUIRE(g.is_one_myscan_kernel());
        ++overloads;
      });
  REQUIRE(overloads == 16);
}

TEST_CASE("scratch memory comes from the policy's allocator, dirty or not, and goes back with its size") {
  require_gpu();
  myscan::release_workspaces();
  const stream s;
  recording_allocator allocator;
  require_counts_up(myscan::par(allocator));
  require_counts_up(myscan::par_nosync(allocator).on(s));
  require_counts_up(myscan::with(thrust::cuda::par(allocator).on(s)));
  REQUIRE(allocator.allocations == 3);
  REQUIRE((allocator.held.empty() && !allocator.mismatched));

  counting_resource resource;
  require_counts_up(myscan::par(&resource));
  REQUIRE(resource.allocations == 1);
  REQUIRE(myscan::workspace_bytes() == 0);
}

TEST_CASE("a policy derived from myscan::execution_policy keeps its hooks") {
  require_gpu();
  const stream s;
  own_policy policy;
  policy.stream = s;
  require_counts_up(policy);
  REQUIRE(thrust::cuda_cub::stream(policy) == s);
  REQUIRE(thrust::cuda_cub::must_perform_optional_synchronization(policy));
}

TEST_CASE("other algorithms behave as under thrust::cuda::par") {
  require_gpu();
  const std::vector<int> items = tabulate(size, [](index_t i) { return static_cast<int>(i); });
  const gpu_array<int> ours(items);
  const gpu_array<int> theirs(items);
  recording_allocator allocator;
  allocator.skew = 0;

  thrust::shuffle(myscan::par, ours.begin(), ours.end(), thrust::default_random_engine(3));
  thrust::shuffle(thrust::cuda::par, theirs.begin(), theirs.end(), thrust::default_random_engine(3));
  REQUIRE_SAME(ours.read(), theirs.read());
  REQUIRE(ours.read() != items);
  thrust::sort(myscan::par(allocator), ours.begin(), ours.end());
  REQUIRE_SAME(ours.read(), items);
  REQUIRE((allocator.allocations > 0 && allocator.held.empty() && !allocator.mismatched));
  // Not on the default stream: see docs/limits.md.
  const stream s;
  REQUIRE(thrust::reduce(myscan::par_nosync.on(s), ours.begin(), ours.end(), index_t{0}) ==
          index_t{size} * (size - 1) / 2);
  REQUIRE(thrust::stable_partition(myscan::par, ours.begin(), ours.end(), is_odd{}) == ours.begin() + size / 2);
  REQUIRE_SAME(ours.read(0, size / 2), tabulate(size / 2, [](index_t i) { return 2 * i + 1; }));
}

TEST_CASE("calls from device code run in the calling thread") {
  require_gpu();
  const gpu_array<int> data(std::vector{1, 2, 3, 4, 0});
  scan_in_kernel<<<1, 1>>>(data.begin(), data.begin() + 4);
  REQUIRE(data.read() == std::vector{33, 32, 30, 24, 33});
}

TEST_CASE("managed and pinned memory are readable when a call returns") {
  require_gpu();
  int* managed = nullptr;
  int* pinned = nullptr;
  check(cudaMallocManaged(&managed, size * sizeof(int)));
  check(cudaMallocHost(&pinned, size * sizeof(int)));
  std::fill_n(managed, size, 1);
  thrust::inclusive_scan(myscan::par, managed, managed + size, pinned);
  REQUIRE(pinned[size - 1] == size);
  std::vector<int> pageable(size);
  thrust::inclusive_scan(myscan::par, managed, managed + size, pageable.data());
  REQUIRE(std::equal(pageable.begin(), pageable.end(), pinned));
  check(cudaFree(managed));
  check(cudaFreeHost(pinned));
}

TEST_CASE("host memory beside device memory is refused unless the GPU can read it, and the context survives") {
  require_gpu();
  std::vector<int> host(size, 1);
  const gpu_array<int> device(host);
  const auto from_pointers = [&] {
    thrust::inclusive_scan(myscan::par, host.data(), host.data() + size, device.begin());
  };
  if (device_attribute(cudaDevAttrPageableMemoryAccess) != 0) {
    from_pointers();
    REQUIRE(device.read().back() == size);
    return;
  }
  REQUIRE_THROWS_AS(from_pointers(), std::invalid_argument);
  REQUIRE_THROWS_AS(thrust::inclusive_scan(myscan::par, device.begin(), device.end(), host.begin()),
                    std::invalid_argument);
  REQUIRE_SAME(device.read(), host);
  require_counts_up(myscan::par);
}
