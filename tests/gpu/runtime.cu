// What scans ask of the CUDA runtime: contexts, graphs, memory pools and launches. The linker routes some of the
// runtime's functions through this file, to count the calls or to fail them.
#include <complex>
#include <deque>

#include "../support/driver.cuh"
#include "../support/hold.cuh"
#include "../support/plans.cuh"
#include "../support/workload.cuh"

using namespace test;

namespace {

struct {
  std::atomic<int> launches{0};
  std::atomic<int> memory_calls{0};
  bool hides_pools = false;
  bool fails_events = false;
  bool claims_pageable_access = false;
} spy;

}  // namespace

#define WRAP(name, parameters)                     \
  extern "C" cudaError_t __real_##name parameters; \
  extern "C" cudaError_t __wrap_##name parameters

WRAP(cudaLaunchKernelExC, (const cudaLaunchConfig_t* config, const void* kernel, void** arguments)) {
  ++spy.launches;
  return spy.claims_pageable_access ? cudaSuccess : __real_cudaLaunchKernelExC(config, kernel, arguments);
}

WRAP(cudaMalloc, (void** memory, std::size_t bytes)) {
  ++spy.memory_calls;
  return __real_cudaMalloc(memory, bytes);
}

WRAP(cudaMallocAsync, (void** memory, std::size_t bytes, cudaStream_t on)) {
  ++spy.memory_calls;
  return spy.hides_pools ? cudaErrorNotSupported : __real_cudaMallocAsync(memory, bytes, on);
}

WRAP(cudaMemsetAsync, (void* memory, int value, std::size_t bytes, cudaStream_t on)) {
  ++spy.memory_calls;
  return __real_cudaMemsetAsync(memory, value, bytes, on);
}

WRAP(cudaDeviceGetAttribute, (int* value, cudaDeviceAttr attribute, int device)) {
  const cudaError_t result = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (spy.hides_pools && attribute == cudaDevAttrMemoryPoolsSupported) *value = 0;
  if (spy.claims_pageable_access && attribute == cudaDevAttrPageableMemoryAccess) *value = 1;
  return result;
}

WRAP(cudaEventRecord, (cudaEvent_t event, cudaStream_t on)) {
  return spy.fails_events ? cudaErrorUnknown : __real_cudaEventRecord(event, on);
}

namespace {

constexpr index_t longest = 6'000'000;

/// Sets a flag for as long as it lives.
struct raised {
  bool& flag;
  explicit raised(bool& flag) : flag(flag) { flag = true; }
  ~raised() { flag = false; }
};

CUcontext current_context() {
  CUcontext context = nullptr;
  driver_call("cuCtxGetCurrent", &context);
  return context;
}

/// Hands out one block, as a pool that is safe in a capture would.
struct fixed_allocator {
  using value_type = char;
  gpu_array<char> block{1 << 20};
  [[nodiscard]] char* allocate(std::size_t /*bytes*/) const { return block.begin(); }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) const {}
};

}  // namespace

TEST_CASE("in the steady state a scan of tiles or a selection is one launch, with no allocation and no memset") {
  require_gpu();
  const stream s;
  const gpu_array<unsigned> data(longest);
  const gpu_array<unsigned> keys(longest);
  for (const index_t size : {index_t{10}, index_t{100'000}, longest}) {
    unsigned* const first = data.begin();
    const auto scans = [&] {
      thrust::inclusive_scan(myscan::par.on(s), first, first + size, first);
      myscan::scan(myscan::par_nosync.on(s), first, first + size, first, myscan::by_keys(keys.begin()));
      thrust::unique_copy(myscan::par.on(s), keys.begin(), keys.begin() + size, first);
    };
    scans();
    spy.launches = 0;
    spy.memory_calls = 0;
    scans();
    REQUIRE(spy.launches == 3);
    REQUIRE(spy.memory_calls == 0);
  }
}

TEST_CASE("a kernel is launched as planned, and parks only for a long input") {
  require_gpu();
  const stream s;
  const gpu_array<unsigned> data(long_size<unsigned>());
  for (const index_t size : {forced_size<unsigned>(), long_size<unsigned>()}) {
    const planning seen;
    const graph g(
        s, [&] { thrust::inclusive_scan(myscan::par_nosync.on(s), data.begin(), data.begin() + size, data.begin()); });
    cudaKernelNodeParams launched{};
    check(cudaGraphKernelNodeGetParams(g.nodes(cudaGraphNodeTypeKernel).back(), &launched));
    const launch::plan& plan = seen.plans.at(0);
    REQUIRE(launched.gridDim.x == plan.blocks);
    REQUIRE(static_cast<int>(launched.blockDim.x) == plan.shape.threads);
    REQUIRE(static_cast<int>(launched.sharedMemBytes) == plan.shape.shared_bytes);
    const bool is_long = size == long_size<unsigned>();
    REQUIRE(plan.pace.parks == is_long);
    REQUIRE(plan.pace.turn_bits == (is_long ? 1 : 0));
    REQUIRE(plan.shape.shared_bytes / 1024 == (is_long ? 14 : 29));
    if (!is_long) REQUIRE(plan.blocks == 73);
  }
}

TEST_CASE("a stream of another context works, and that context leaves nothing counted when it is destroyed") {
  require_gpu();
  check(cudaSetDevice(0));
  myscan::release_workspaces();
  CUcontext primary = current_context();
  for (const bool released : {true, false}) {
    CUcontext other = nullptr;
    driver_call("cuCtxCreate", &other, static_cast<void*>(nullptr), 0U, CUdevice{0});
    {
      const stream s;
      workload work(longest);
      recording_allocator allocator;
      rng random(43);
      driver_call("cuCtxSetCurrent", primary);
      for (int round = 0; round < 12; ++round) work.any(myscan::par_nosync.on(s), s, longest >> round, random);
      work.sum(myscan::par(allocator).on(s), s, longest);
      work.two_phase_sum(s, longest);
      REQUIRE(current_context() == primary);
      REQUIRE(myscan::workspace_bytes() > 0);
      if (released) myscan::release_workspaces();
      REQUIRE((myscan::workspace_bytes() == 0) == released);
      driver_call("cuCtxSetCurrent", other);
      REQUIRE(work.wrong() == 0);
    }
    driver_call("cuCtxDestroy", other);
    driver_call("cuCtxSetCurrent", primary);
    REQUIRE(myscan::workspace_bytes() == 0);
  }
  myscan::release_workspaces();
}

TEST_CASE("a green context works, through its stream or as the current one, and may be destroyed") {
  require_gpu();
  workload work(longest);
  myscan::release_workspaces();
  CUdevResource all{};
  CUdevResource part{};
  unsigned groups = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  CUstream s = nullptr;
  driver_call("cuDeviceGetDevResource", CUdevice{0}, &all, CU_DEV_RESOURCE_TYPE_SM);
  driver_call("cuDevSmResourceSplitByCount", &part, &groups, &all, static_cast<CUdevResource*>(nullptr), 0U, 16U);
  driver_call("cuDevResourceGenerateDesc", &description, &part, 1U);
  driver_call("cuGreenCtxCreate", &green, description, CUdevice{0}, unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
  driver_call("cuGreenCtxStreamCreate", &s, green, unsigned{CU_STREAM_NON_BLOCKING}, 0);
  driver_call("cuCtxFromGreenCtx", &context, green);

  driver_call("cuCtxPushCurrent", context);
  work.sum(myscan::par, nullptr, longest);
  check(cudaStreamSynchronize(nullptr));
  driver_call("cuCtxPopCurrent", &context);
  work.sum(myscan::par.on(s), s, longest);
  check(cudaStreamSynchronize(s));
  check(cudaStreamDestroy(s));
  driver_call("cuGreenCtxDestroy", green);

  work.sum(myscan::par, nullptr, longest);
  REQUIRE(work.wrong() == 0);
  REQUIRE(myscan::workspace_bytes() == myscan::detail::schedule::smallest_workspace);
  myscan::release_workspaces();
}

TEST_CASE("a failed call strands no workspace") {
  require_gpu();
  const stream s;
  workload work(longest);
  myscan::release_workspaces();
  for (int round = 0; round < 3; ++round) {
    const raised failing(spy.fails_events);
    REQUIRE_THROWS_AS(work.sum(myscan::par_nosync.on(s), s, longest), thrust::system_error);
  }
  work.sum(myscan::par.on(s), s, longest);
  REQUIRE(work.wrong() == 0);
  REQUIRE(myscan::workspace_bytes() == myscan::detail::schedule::smallest_workspace);
  myscan::release_workspaces();
  REQUIRE(myscan::workspace_bytes() == 0);
}

TEST_CASE("without memory pools, scans work when the cache is full and in graphs", "[holds]") {
  require_gpu();
  const raised no_pools(spy.hides_pools);
  const std::deque<stream> streams(myscan::detail::schedule::most_workspaces_per_size + 2);
  std::deque<workload> work;
  for (std::size_t i = 0; i < streams.size(); ++i) work.emplace_back(100'000);
  work[0].sum(myscan::par, nullptr, 10);  // loads the kernels
  {
    const stream held;
    occupier gate(held, 1);
    cudaEvent_t opened = nullptr;
    check(cudaEventCreate(&opened));
    check(cudaEventRecord(opened, held));
    for (std::size_t i = 0; i < streams.size(); ++i) {
      check(cudaStreamWaitEvent(streams[i], opened));
      work[i].sum(myscan::par_nosync.on(streams[i]), streams[i], 100'000);
    }
    REQUIRE(gate.release());
    check(cudaEventDestroy(opened));
  }
  {
    const graph g(streams[0], [&] { work[0].sum(myscan::par_nosync.on(streams[0]), streams[0], 100'000); });
    myscan::release_workspaces();
    REQUIRE(myscan::workspace_bytes() == myscan::detail::schedule::smallest_workspace);
    for (int replay = 0; replay < 20; ++replay) {
      g.launch(streams[0]);
      work[1].sum(myscan::par_nosync.on(streams[1]), streams[1], 100'000);
    }
    for (const workload& w : work) REQUIRE(w.wrong() == 0);
  }
  // The driver hands the graph's workspace back from a thread of its own.
  for (int tries = 0; tries < 1000 && myscan::workspace_bytes() > 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    myscan::release_workspaces();
  }
  REQUIRE(myscan::workspace_bytes() == 0);
}

TEST_CASE("the body of a conditional graph node can scan with an allocator or through DeviceScan") {
  require_gpu();
  const stream s;
  const gpu_array<unsigned> data(longest);
  fixed_allocator allocator;
  const auto runs_in_body = [&](const std::function<void()>& scan) {
    const std::vector<unsigned> ones(longest, 1);
    check(cudaMemcpy(data.begin(), ones.data(), longest * sizeof(unsigned), cudaMemcpyDefault));
    cudaGraph_t outer = nullptr;
    check(cudaGraphCreate(&outer, 0));
    cudaGraphNodeParams condition{};
    condition.type = cudaGraphNodeTypeConditional;
    condition.conditional.type = cudaGraphCondTypeIf;
    condition.conditional.size = 1;
    check(cudaGraphConditionalHandleCreate(&condition.conditional.handle, outer, 1, cudaGraphCondAssignDefault));
    cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
    check(cudaGraphAddNode(&node, outer, nullptr, nullptr, 0, &condition));
#else
    check(cudaGraphAddNode(&node, outer, nullptr, 0, &condition));
#endif
    cudaGraph_t body = condition.conditional.phGraph_out[0];
    check(cudaStreamBeginCaptureToGraph(s, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    bool runs = true;
    try {
      scan();
    } catch (const thrust::system_error&) {
      runs = false;
    }
    cudaGraphExec_t runnable = nullptr;
    runs = cudaStreamEndCapture(s, &body) == cudaSuccess && runs &&
           cudaGraphInstantiate(&runnable, outer, 0) == cudaSuccess;
    if (runs) {
      check(cudaGraphLaunch(runnable, s));
      check(cudaStreamSynchronize(s));
      REQUIRE(data.read().back() == longest);
      check(cudaGraphExecDestroy(runnable));
    }
    cudaGraphDestroy(outer);
    cudaGetLastError();
    return runs;
  };
  unsigned* const first = data.begin();
  std::size_t bytes = 1 << 20;
  REQUIRE(runs_in_body(
      [&] { thrust::inclusive_scan(myscan::par_nosync(allocator).on(s), first, first + longest, first); }));
  REQUIRE(runs_in_body(
      [&] { check(myscan::DeviceScan::InclusiveSum(allocator.block.begin(), bytes, first, first, longest, s)); }));
  REQUIRE_FALSE(runs_in_body([&] { thrust::inclusive_scan(myscan::par_nosync.on(s), first, first + longest, first); }));
}

TEST_CASE("a captured scan can be updated to another length on the same side of one tile") {
  require_gpu();
  const stream s;
  workload work(longest);
  fixed_allocator allocator;
  const index_t tile = tile_items<unsigned>();
  const std::function<void(index_t)> scans[] = {
      [&](index_t size) { work.sum(myscan::par_nosync(allocator).on(s), s, size); },
      [&](index_t size) { work.two_phase_sum(s, size); },
      [&](index_t size) { work.sum(myscan::par_nosync.on(s), s, size); },
  };
  for (int way = 0; way < 3; ++way) {
    for (const auto& lengths :
         {std::pair{index_t{1}, tile}, {tile + 1, longest}, {longest, 9 * tile}, {tile, tile + 1}}) {
      CAPTURE(way, lengths.first, lengths.second);
      const graph g(s, [&] { scans[way](lengths.first); });
      const bool updated = g.update(s, [&] { scans[way](lengths.second); });
      CHECK(updated == ((lengths.first > tile) == (lengths.second > tile)));
      g.launch(s);
      REQUIRE(work.wrong() == 0);
    }
  }
}

// The launches are counted and dropped, since the GPU may not have the access that it claims.
TEST_CASE("a GPU that reads pageable memory gets raw pointers to it, but no host container") {
  require_gpu();
  check(cudaFree(nullptr));
  const raised pageable(spy.claims_pageable_access);
  const auto launches = [](const std::function<void()>& scan) {
    spy.launches = 0;
    scan();
    return spy.launches > 0;
  };
  std::vector<unsigned> data(100, 1);
  unsigned* const first = data.data();
  unsigned count = 0;
  REQUIRE(launches([&] { thrust::inclusive_scan(myscan::par, first, first + 100, first); }));
  REQUIRE(launches([&] { myscan::unique(myscan::par, first, first + 100, myscan::count_to(&count)); }));
  REQUIRE(data.back() == 1);
  REQUIRE_FALSE(launches([&] { thrust::inclusive_scan(myscan::par, data.begin(), data.end(), data.begin()); }));
  REQUIRE(data.back() == 100);

  std::complex<float> host_only[] = {{1, 2}, {3, 4}};
  REQUIRE_FALSE(launches([&] { thrust::inclusive_scan(myscan::par, host_only, host_only + 2, host_only); }));
  REQUIRE(host_only[1] == std::complex<float>(4, 6));
}
