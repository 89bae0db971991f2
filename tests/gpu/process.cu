// Scans inside a real process: threads, streams, graphs, the workspace cache and errors.
#include <catch2/matchers/catch_matchers_string.hpp>

#include <array>
#include <deque>
#include <memory>

#include "../support/hold.cuh"
#include "../support/threads.hpp"
#include "../support/workload.cuh"

using namespace test;
namespace schedule = myscan::detail::schedule;

namespace {

constexpr index_t longest = 6'000'000;

std::deque<workload> workloads(int count, index_t capacity) {
  std::deque<workload> all;
  for (int i = 0; i < count; ++i) all.emplace_back(capacity);
  return all;
}

unsigned wrong_in(const std::deque<workload>& all) {
  unsigned wrong = 0;
  for (const workload& w : all) wrong += w.wrong();
  return wrong;
}

struct failing_policy : myscan::execution_policy<failing_policy> {
  friend cudaError_t synchronize_stream(failing_policy& /*policy*/) { return cudaErrorLaunchTimeout; }
};

}  // namespace

TEST_CASE("threads scan on their own, a shared, the default and the per-thread stream, and exit with work pending") {
  require_gpu();
  constexpr int threads = 8;
  std::deque<workload> work = workloads(threads, longest);
  const stream shared;
  for (int mode = 0; mode < 4; ++mode) {
    in_threads(threads, [&](int t) {
      const stream own;  // destroyed with scans pending
      cudaStream_t s = std::array<cudaStream_t, 4>{own, shared, cudaStreamLegacy, cudaStreamPerThread}[mode];
      rng random(mode * threads + t);
      for (int round = 1; round <= 30; ++round) {
        work[t].any(myscan::par_nosync.on(s), s, below(random, longest / 30 * round), random);
      }
      check(cudaGetLastError());
    });
    CAPTURE(mode);
    REQUIRE(wrong_in(work) == 0);
  }
}

TEST_CASE("a soak of 120,000 mixed scans on concurrent streams", "[large]") {
  require_gpu();
  constexpr int threads = 8;
  std::deque<workload> work = workloads(threads, index_t{1} << 23);
  const std::deque<stream> own(threads);
  in_threads(threads, [&](int t) {
    cudaStream_t s = own[t];
    rng random(100 + t);
    for (int round = 0; round < 15'000; ++round) {
      const index_t size = 1 + any_size(random, 10) * (1 + any_size(random, 2)) * (round % 4 == 0 ? 1 : 2000);
      work[t].any(myscan::par_nosync.on(s), s, size, random);
    }
  });
  REQUIRE(wrong_in(work) == 0);
}

TEST_CASE("the cache does not grow in the steady state, and can be released") {
  require_gpu();
  workload work(longest);
  myscan::release_workspaces();
  work.sum(myscan::par, nullptr, longest);
  const std::size_t bytes = myscan::workspace_bytes();
  REQUIRE(bytes > 0);
  REQUIRE(work.wrong() == 0);
  for (int i = 0; i < 200; ++i) {
    const stream short_lived;
    work.sum(myscan::par.on(short_lived), short_lived, longest - i);
    check(cudaStreamSynchronize(short_lived));
  }
  REQUIRE(myscan::workspace_bytes() == bytes);
  work.sum(myscan::par_nosync, nullptr, longest);
  myscan::release_workspaces();
  REQUIRE(myscan::workspace_bytes() == 0);
  work.sum(myscan::par, nullptr, longest);
  REQUIRE(work.wrong() == 0);
}

TEST_CASE("the cache is bounded however many streams are busy, and no call blocks", "[holds]") {
  require_gpu();
  constexpr int streams = 2 * schedule::most_workspaces_per_size;
  std::deque<workload> work = workloads(streams, 100'000);
  work[0].sum(myscan::par, nullptr, 10);  // loads the kernels
  myscan::release_workspaces();

  // Created beforehand, since that alone can wait for the device.
  const std::deque<stream> own(streams);
  const stream held;
  occupier gate(held, 1);
  cudaEvent_t opened = nullptr;
  check(cudaEventCreate(&opened));
  check(cudaEventRecord(opened, held));
  for (int i = 0; i < streams; ++i) {
    check(cudaStreamWaitEvent(own[i], opened));
    work[i].sum(myscan::par_nosync.on(own[i]), own[i], 100'000);
  }
  REQUIRE(gate.release());
  REQUIRE(myscan::workspace_bytes() == schedule::most_workspaces_per_size * schedule::smallest_workspace);
  REQUIRE(wrong_in(work) == 0);
  check(cudaEventDestroy(opened));
}

TEST_CASE("a scan finishes on three free SMs, and waits for no other stream", "[holds]") {
  require_gpu();
  constexpr index_t size = 80'000'000;
  workload work(size);
  const stream held;
  const stream own;
  work.sum(myscan::par.on(own), own, 10);  // loads the kernels
  myscan::release_workspaces();

  occupier others(held, device_attribute(cudaDevAttrMultiProcessorCount) - 3);
  work.sum(myscan::par_nosync.on(held), held, 100'000);  // leaves a busy workspace behind the holder
  for (const index_t length : {index_t{100'000}, index_t{3'000'000}, size}) {
    work.sum(myscan::par.on(own), own, length);
    work.two_phase_sum(own, length);
  }
  check(cudaStreamSynchronize(own));
  REQUIRE(others.release());
  REQUIRE(work.wrong() == 0);
}

TEST_CASE("the epoch wraps around") {
  require_gpu();
  workload work(longest);
  myscan::release_workspaces();
  namespace process = myscan::detail::runtime::process;
  for (int lap = 0; lap < 3; ++lap) {
    // The long scan leaves aggregates of the first epochs where the short ones do not reach.
    for (const index_t size : {longest, longest / 2, index_t{20'000}}) work.sum(myscan::par, nullptr, size);
    process::all_workspaces.for_each([](const process::context_workspaces& cache) {
      for (process::workspace* w = cache.smallest; w != nullptr; w = w->next)
        w->history.epoch = process::last_epoch - 1;
    });
    work.sum(myscan::par, nullptr, 20'000);
  }
  REQUIRE(work.wrong() == 0);
}

// CTest starts a process for each test, so the capture is that process's first scan.
TEST_CASE("graphs replay beside each other and beside ordinary calls") {
  require_gpu();
  std::deque<workload> work = workloads(3, longest);
  const stream streams[3];
  const auto capture = [&](int i) {
    const stream origin;
    rng random(i);
    return std::make_unique<graph>(origin, [&] {
      for (int k = 0; k < 8; ++k) work[i].any(myscan::par_nosync.on(origin), origin, longest >> k, random);
      // Another stream's scan must not disturb the capture.
      work[2].sum(myscan::par_nosync.on(streams[2]), streams[2], longest);
    });
  };
  const std::unique_ptr<graph> graphs[] = {capture(0), capture(1)};
  rng random(41);
  for (int replay = 0; replay < 100; ++replay) {
    graphs[0]->launch(streams[0]);
    graphs[1]->launch(streams[1]);
    work[2].any(myscan::par_nosync.on(streams[2]), streams[2], below(random, longest), random);
  }
  REQUIRE(wrong_in(work) == 0);
}

TEST_CASE("failures throw, write nothing and leave the next call working") {
  require_gpu();
  const std::vector<unsigned> ones(100'000, 1);
  const gpu_array<unsigned> data(ones);
  const auto scan = [&](const auto& policy) { thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin()); };

  recording_allocator allocator;
  allocator.refuses = true;
  REQUIRE_THROWS_AS(scan(myscan::par(allocator)), std::length_error);

  // The length alone decides the scratch memory, which is refused before any item is touched.
  const index_t absurd = index_t{1} << 56;
  REQUIRE_THROWS_AS(thrust::inclusive_scan(myscan::par, data.begin(), data.begin() + absurd, data.begin()),
                    std::bad_alloc);
  REQUIRE(cudaPeekAtLastError() == cudaSuccess);
  REQUIRE_SAME(data.read(), ones);

  REQUIRE_THROWS_AS(scan(failing_policy{}), thrust::system_error);
  REQUIRE_THROWS_WITH(scan(myscan::with(failing_policy{})),
                      Catch::Matchers::ContainsSubstring("failed to synchronize"));

  workload work(longest);
  work.sum(myscan::par, nullptr, longest);
  REQUIRE(work.wrong() == 0);
}

TEST_CASE("a caller's pending error neither fails a scan nor is cleared by it") {
  require_gpu();
  workload work(longest);
  rng random(42);
  myscan::release_workspaces();
  for (const index_t size : {index_t{10}, index_t{100'000}, longest, longest, longest, longest, longest, longest}) {
    const stream s;
    void* memory = nullptr;
    REQUIRE(cudaMalloc(&memory, std::size_t{1} << 60) == cudaErrorMemoryAllocation);
    work.any(myscan::par.on(s), s, size, random);
    work.two_phase_sum(s, size);
    REQUIRE(cudaGetLastError() == cudaErrorMemoryAllocation);
    REQUIRE(work.wrong() == 0);
  }
}

TEST_CASE("scans work after a device reset, and write through no stale pointer") {
  require_gpu();
  for (int life = 0; life < 3; ++life) {
    check(cudaDeviceReset());
    // These are likely to get the addresses of the last life's workspaces.
    std::deque<gpu_array<unsigned char>> bystanders;
    for (index_t size = 256; size <= 16 << 20; size *= 2) bystanders.emplace_back(size);
    REQUIRE(myscan::workspace_bytes() == 0);
    workload work(longest);
    for (cudaStream_t s : {cudaStreamLegacy, cudaStreamPerThread}) {
      work.sum(myscan::par.on(s), s, longest);
      work.two_phase_sum(s, longest);
      check(cudaStreamSynchronize(s));
    }
    REQUIRE(work.wrong() == 0);
    for (const auto& bystander : bystanders) {
      REQUIRE_SAME(bystander.read(), std::vector<unsigned char>(bystander.end() - bystander.begin(), bystander.poison));
    }
  }
}
