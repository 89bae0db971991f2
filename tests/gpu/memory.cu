// How much device memory calls take and keep when they need a great deal.
#include "../support/hold.cuh"
#include "../support/threads.hpp"
#include "../support/watchdog.hpp"

using namespace test;

namespace {

constexpr index_t mib = 1 << 20;
constexpr auto most_kept = static_cast<index_t>(myscan::detail::schedule::most_cached_bytes);

struct always_one {
  __host__ __device__ index_t operator()(index_t /*i*/) const { return 1; }
};

/// Counts items that lie in no memory, by offsets, which takes a bit of scratch memory for each.
class hungry_scan {
 public:
  void operator()(cudaStream_t on, index_t scratch_mib) const {
    const auto ones = thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), always_one{});
    myscan::scan(myscan::par_nosync.on(on), ones, ones + scratch_mib * mib * 8, thrust::make_discard_iterator(),
                 myscan::by_offsets(offsets_.begin(), offsets_.end()), myscan::total_to(totals_.begin()));
  }

  /// Says whether the totals are right, and clears them.
  [[nodiscard]] bool take_totals() const {
    const bool right = totals_.read() == std::vector<index_t>{5, 8 * mib - 5};
    check(cudaMemset(totals_.begin(), 0, 2 * sizeof(index_t)));
    check(cudaStreamSynchronize(nullptr));
    return right;
  }

 private:
  gpu_array<index_t> offsets_{std::vector<index_t>{0, 5, 8 * mib}};
  gpu_array<index_t> totals_{2};
};

index_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<index_t>(free);
}

}  // namespace

TEST_CASE("once its stream has been waited for, a call has left no more than the cache holds", "[alone]") {
  require_gpu();
  const hungry_scan scan;
  const stream own;
  for (cudaStream_t s : {cudaStream_t{own}, cudaStreamLegacy, cudaStreamPerThread}) {
    scan(s, 1);  // loads the kernels
    myscan::release_workspaces();
    const index_t before = free_bytes();
    for (const index_t scratch_mib : {20, 70, 130, 100, 200, 600, 230, 1}) {
      CAPTURE(s, scratch_mib);
      scan(s, scratch_mib);
      scan(s, scratch_mib);
      check(cudaStreamSynchronize(s));
      REQUIRE(scan.take_totals());
      REQUIRE(before - free_bytes() <= most_kept + 2 * mib);  // CUDA's own rounding
      const auto cached = static_cast<index_t>(myscan::workspace_bytes());
      REQUIRE(cached <= most_kept);
      if (scratch_mib * mib < most_kept) REQUIRE(cached > scratch_mib * mib);  // smaller ones have made room
    }
  }
}

TEST_CASE("threads whose scans overflow the cache together may exit with them pending", "[large]") {
  require_gpu();
  const watchdog limit(120);
  const hungry_scan scan;
  for (int round = 0; round < 6; ++round) {
    in_threads(4, [&](int t) {
      scan(t == 0 ? cudaStreamLegacy : cudaStreamPerThread, 60 + 50 * round);
      scan(cudaStreamPerThread, 1);
    });
    check(cudaDeviceSynchronize());
    REQUIRE(scan.take_totals());
    REQUIRE(static_cast<index_t>(myscan::workspace_bytes()) <= most_kept);
  }
}

TEST_CASE("a call that overflows the cache, or makes room in it, waits for no other stream", "[holds][large]") {
  require_gpu();
  const hungry_scan scan;
  const stream held;
  const stream own;
  scan(own, 1);  // loads the kernels
  occupier other(held, 1);
  for (cudaStream_t s : {cudaStream_t{own}, cudaStreamPerThread}) {
    for (const index_t scratch_mib : {130, 180, 400}) {
      scan(s, scratch_mib + (s == own ? 0 : 40));
      check(cudaStreamSynchronize(s));
    }
  }
  REQUIRE(other.release());
  REQUIRE(scan.take_totals());
}

TEST_CASE("a call fails only if the memory that it needs is not there, cached memory included", "[alone]") {
  require_gpu();
  const hungry_scan scan;
  const stream own;
  for (cudaStream_t s : {cudaStream_t{own}, cudaStreamLegacy}) {
    scan(s, 200);
    check(cudaStreamSynchronize(s));
    void* taken = nullptr;
    check(cudaMalloc(&taken, free_bytes() - 500 * mib));
    const std::unique_ptr<void, cudaError_t (*)(void*)> owner(taken, cudaFree);
    scan(s, 600);
    check(cudaStreamSynchronize(s));
    REQUIRE(scan.take_totals());
    REQUIRE(cudaPeekAtLastError() == cudaSuccess);
    REQUIRE_THROWS_AS(scan(s, 2000), std::bad_alloc);
  }
}
