// The wall time of a whole call on a small input, which is mostly the host's work.
#include <algorithm>
#include <chrono>
#include <numeric>

#include <myscan/myscan.hpp>

#include "registry.hpp"

namespace bench {
namespace {

__global__ void empty_kernel() {}

/// Hands out one block, allocated beforehand, as a good pool would.
struct fixed_allocator {
  using value_type = char;
  char* block;
  [[nodiscard]] char* allocate(std::size_t /*bytes*/) const { return block; }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) const {}
};

double median_wall_microseconds(const std::function<void()>& call) {
  std::vector<double> times(501);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    call();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

double graph_microseconds(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph, 0));
  const double time = median_wall_microseconds([&] {
    check(cudaGraphLaunch(runnable, stream));
    check(cudaStreamSynchronize(stream));
  });
  check(cudaGraphExecDestroy(runnable));
  check(cudaGraphDestroy(graph));
  return time;
}

}  // namespace

std::vector<measurement> measure_calls(const arena& a) {
  auto* const in = reinterpret_cast<unsigned*>(a.in);
  auto* const out = reinterpret_cast<unsigned*>(a.out);
  fixed_allocator allocator{a.storage};
  std::vector<measurement> results;

  for (const index_t size : {1, 1024, 4096, 65536, 1 << 20}) {
    const std::size_t bytes = size * sizeof(unsigned);
    std::vector<unsigned> expected(size);
    std::generate(expected.begin(), expected.end(), [x = 1U]() mutable { return x = x * 1664525 + 1013904223; });
    check(cudaMemcpy(in, expected.data(), bytes, cudaMemcpyHostToDevice));
    std::partial_sum(expected.begin(), expected.end(), expected.begin());

    const auto scan = [&](const auto& policy) { return [=] { thrust::inclusive_scan(policy, in, in + size, out); }; };
    const auto record = [&](const char* name, const char* peer, const std::function<double()>& measure) {
      check(cudaMemsetAsync(out, 0xA5, bytes, a.stream));
      const double baseline = median_wall_microseconds([&] {
        empty_kernel<<<1, 1, 0, a.stream>>>();
        check(cudaStreamSynchronize(a.stream));
      });
      results.push_back({name, peer, size, measure(), 2.0 * static_cast<double>(bytes), baseline});
      std::vector<unsigned> found(size);
      check(cudaMemcpy(found.data(), out, bytes, cudaMemcpyDeviceToHost));
      if (found != expected) throw std::runtime_error(std::string(name) + ": wrong results from " + peer);
    };
    const auto record_all = [&](const char* peer, const auto& par, const auto& par_nosync) {
      record("call/blocking", peer, [&] { return median_wall_microseconds(scan(par.on(a.stream))); });
      record("call/allocator", peer, [&] { return median_wall_microseconds(scan(par(allocator).on(a.stream))); });
      record("call/graph", peer, [&] { return graph_microseconds(a.stream, scan(par_nosync.on(a.stream))); });
    };
    record_all("myscan", myscan::par, myscan::par_nosync);
    record_all("Thrust", thrust::cuda::par, thrust::cuda::par_nosync);
  }
  return results;
}

}  // namespace bench
