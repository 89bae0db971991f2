// Scans among other kernels: the order within a stream, and many streams that come and go.
#include <deque>

#include "../support/listed.cuh"
#include "../support/watchdog.hpp"
#include "../support/workload.cuh"

using namespace test;

namespace {

/// Lets the next kernel start at once, and sets `done` so many cycles later.
__global__ void slow_producer(volatile int* done, long long cycles) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  *done = 1;
}

/// Reads before its own wait, which is safe for what was written two kernels back.
__global__ void eager_consumer(const volatile int* done, int* seen) {
  const int early = *done;
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  *seen = early;
}

struct too_large_for_tiles {
  unsigned counts[80];
  __host__ __device__ too_large_for_tiles operator+(too_large_for_tiles other) const {
    for (int i = 0; i < 80; ++i) other.counts[i] += counts[i];
    return other;
  }
};

struct waiting_policy : myscan::execution_policy<waiting_policy> {
  int* waits;
  friend cudaError_t synchronize_stream(waiting_policy& policy) {
    ++*policy.waits;
    return cudaSuccess;
  }
};

}  // namespace

TEST_CASE("calls of every kind on short-lived streams that all start together", "[alone]") {
  require_gpu();
  const watchdog limit(120);
  constexpr int together = 6;
  constexpr index_t longest = 6'000'000;
  std::deque<workload> work;
  for (int i = 0; i < together; ++i) work.emplace_back(longest);
  const gpu_array<int> done(1);
  const stream home;
  cudaEvent_t gate = nullptr;
  check(cudaEventCreateWithFlags(&gate, cudaEventDisableTiming));
  rng random(29);
  for (int round = 0; round < 400; ++round) {
    slow_producer<<<1, 1, 0, home>>>(done.begin(), 3'000'000);
    check(cudaEventRecord(gate, home));
    for (workload& w : work) {
      const stream s;
      check(cudaStreamWaitEvent(s, gate));
      if (round % 8 == 0) w.sum(myscan::par_nosync.on(s), s, longest - below(random, 9999));
      if (round % 8 == 4) w.sum(myscan::par_nosync.on(s).yielding(), s, longest - below(random, 9999));
      for (int call = 0; call < round % 4; ++call) {
        w.any(myscan::par_nosync.on(s), s, random() % 3 == 0 ? any_size(random, 22) : longest - round, random);
      }
    }
    check(cudaDeviceSynchronize());
    if (round % 12 == 11) myscan::release_workspaces();  // a new workspace is cleared by a kernel of its own
  }
  for (const workload& w : work) REQUIRE(w.wrong() == 0);
  check(cudaEventDestroy(gate));
}

TEST_CASE("a kernel that starts early after a scan sees what was written before that scan") {
  require_gpu();
  if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 9) SKIP("kernels start early only from sm_90 on");
  const stream s;
  const gpu_array<int> cells(2);
  const gpu_array<unsigned> data(1 << 24);
  const gpu_array<char> storage(1 << 20);
  const gpu_array<int> offsets(tabulate(9001, [](index_t i) { return static_cast<int>(i); }));
  auto* const objects = reinterpret_cast<too_large_for_tiles*>(data.begin());
  const auto policy = myscan::par_nosync.on(s);
  std::size_t bytes = 1 << 20;
  const auto segments = [&](int count) {
    check(myscan::DeviceSegmentedScan::InclusiveSegmentedSum(storage.begin(), bytes, data.begin(), data.begin(),
                                                             offsets.begin(), offsets.begin() + 1, count, s));
  };
  const std::function<void()> scans[] = {
      [&] { thrust::inclusive_scan(policy, data.begin(), data.begin() + 1000, data.begin()); },
      [&] { thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin()); },
      [&] { check(myscan::DeviceScan::InclusiveSum(storage.begin(), bytes, data.begin(), data.begin(), 1 << 24, s)); },
      [&] { thrust::inclusive_scan(policy, objects, objects + 20, objects); },
      [&] { thrust::inclusive_scan(policy, objects, objects + 2000, objects); },
      [&] { segments(5); },
      [&] { segments(9000); },
  };

  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(1), dim3(32), 0, s, &early, 1};
  for (const int carve_out : {-1, 100}) {
    check(cudaFuncSetAttribute(slow_producer, cudaFuncAttributePreferredSharedMemoryCarveout, carve_out));
    check(cudaFuncSetAttribute(eager_consumer, cudaFuncAttributePreferredSharedMemoryCarveout, carve_out));
    for (std::size_t call = 0; call < 3 * std::size(scans); ++call) {
      CAPTURE(carve_out, call);
      check(cudaMemsetAsync(cells.begin(), 0, 2 * sizeof(int), s));
      slow_producer<<<1, 32, 0, s>>>(cells.begin(), 6'000'000);
      scans[call / 3]();
      check(cudaLaunchKernelEx(&config, eager_consumer, cells.begin(), cells.begin() + 1));
      check(cudaStreamSynchronize(s));
      REQUIRE(cells.read()[1] == 1);
    }
  }
}

TEST_CASE("a blocking call waits for its stream when its input is empty, and no other does") {
  require_gpu();
  const stream s;
  const gpu_array<unsigned> data(1);
  unsigned* const at = data.begin();
  int* done = nullptr;
  check(cudaMallocHost(&done, sizeof *done));
  const auto waits = [&](const std::function<void()>& call) {
    *done = 0;
    slow_producer<<<1, 1, 0, s>>>(done, 200'000'000);
    call();
    const bool waited = *static_cast<volatile int*>(done) == 1;
    check(cudaStreamSynchronize(s));
    return waited;
  };
  const auto blocking = myscan::par.on(s);
  REQUIRE(waits([&] { thrust::inclusive_scan(blocking, at, at, at); }));
  REQUIRE(waits([&] { thrust::inclusive_scan_by_key(blocking, at, at, at, at); }));
  REQUIRE(waits([&] { myscan::scan(blocking, at, at, at, myscan::along(4)); }));
  REQUIRE(waits([&] { thrust::unique(blocking, at, at); }));
  REQUIRE(waits([&] { thrust::unique(myscan::par_nosync.on(s), at, at); }));
  REQUIRE_FALSE(waits([&] { thrust::inclusive_scan(myscan::par_nosync.on(s), at, at, at); }));
  check(cudaFreeHost(done));

  int calls = 0;
  thrust::inclusive_scan(waiting_policy{{}, &calls}, at, at, at);
  REQUIRE(calls == 1);
  REQUIRE(graph(s, [&] { thrust::inclusive_scan(blocking, at, at, at); }).kernel_names().empty());
}
