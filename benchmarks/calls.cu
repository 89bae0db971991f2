// The wall time of a whole call on a small input, which is mostly the host's work.
#include <algorithm>
#include <chrono>
#include <numeric>

#include <myscan/myscan.hpp>

#include "registry.hpp"

namespace bench {
namespace {

__global__ void empty_kernel() {}

struct wall_times {
  double call;
  double empty_kernel;
};

/// Medians in microseconds. The two take turns, since the cost of a launch drifts.
wall_times time_call(cudaStream_t stream, const std::function<void()>& call) {
  const std::function<void()> baseline = [&] {
    empty_kernel<<<1, 1, 0, stream>>>();
    check(cudaStreamSynchronize(stream));
  };
  std::vector<double> times[2];
  for (int i = 0; i < 2000; ++i) {
    const int turn = i / 50 % 2;
    const auto start = std::chrono::steady_clock::now();
    (turn == 0 ? call : baseline)();
    times[turn].push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  return {median(times[0].begin(), times[0].end()), median(times[1].begin(), times[1].end())};
}

wall_times time_graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&runnable, graph, 0));
  const wall_times times = time_call(stream, [&] {
    check(cudaGraphLaunch(runnable, stream));
    check(cudaStreamSynchronize(stream));
  });
  check(cudaGraphExecDestroy(runnable));
  check(cudaGraphDestroy(graph));
  return times;
}

}  // namespace

std::vector<measurement> measure_calls(const arena& a) {
  auto* const in = reinterpret_cast<unsigned*>(a.in);
  auto* const out = reinterpret_cast<unsigned*>(a.out);
  fixed_allocator allocator{a.storage};
  std::vector<measurement> results;

  for (const index_t size : {1, 1024, 4096, 16384, 65536, 1 << 18, 1 << 20}) {
    const std::size_t bytes = size * sizeof(unsigned);
    std::vector<unsigned> expected(size);
    std::generate(expected.begin(), expected.end(), [x = 1U]() mutable { return x = x * 1664525 + 1013904223; });
    check(cudaMemcpy(in, expected.data(), bytes, cudaMemcpyHostToDevice));
    std::partial_sum(expected.begin(), expected.end(), expected.begin());

    const auto scan = [&](const auto& policy) { return [=] { thrust::inclusive_scan(policy, in, in + size, out); }; };
    const auto record = [&](const char* name, const char* peer, const std::function<wall_times()>& measure) {
      check(cudaMemsetAsync(out, 0xA5, bytes, a.stream));
      const wall_times times = measure();
      results.push_back({name, peer, size, times.call, 2.0 * static_cast<double>(bytes), times.empty_kernel});
      std::vector<unsigned> found(size);
      check(cudaMemcpy(found.data(), out, bytes, cudaMemcpyDeviceToHost));
      if (found != expected) throw std::runtime_error(std::string(name) + ": wrong results from " + peer);
    };
    const auto record_all = [&](const char* peer, const auto& par, const auto& par_nosync) {
      record("call/blocking", peer, [&] { return time_call(a.stream, scan(par.on(a.stream))); });
      record("call/allocator", peer, [&] { return time_call(a.stream, scan(par(allocator).on(a.stream))); });
      record("call/graph", peer, [&] { return time_graph(a.stream, scan(par_nosync.on(a.stream))); });
    };
    record_all("myscan", myscan::par, myscan::par_nosync);
    record_all("Thrust", thrust::cuda::par, thrust::cuda::par_nosync);
  }
  return results;
}

}  // namespace bench
