// A scan captured into a CUDA graph, and replayed.
#include <thrust/device_vector.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool capture_and_replay() {
  constexpr std::int64_t size = 100'000;
  thrust::device_vector<std::int64_t> data(size, 1);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamCreate(&stream));

  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  thrust::inclusive_scan(myscan::par_nosync.on(stream), data.begin(), data.end(), data.begin());
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&replay, graph, 0));
  for (int i = 0; i < 2; ++i) check(cudaGraphLaunch(replay, stream));

  check(cudaStreamSynchronize(stream));
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  return data.back() == size * (size + 1) / 2;
}

int main() { return report_on_gpu(capture_and_replay); }
