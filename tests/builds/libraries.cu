// Libraries that differ in architecture, in the standard library's flags and in their version of myscan share a
// process.
#include "../support/gpu.cuh"

using library_scan = int(const float* in, std::int64_t size, float* out, const int* offsets);
extern "C" {
library_scan scan_in_sm75;
library_scan scan_in_twin;
library_scan scan_in_other_version;
}

using namespace test;

TEST_CASE("libraries scan side by side, with the same bits and one cache for each version") {
  require_gpu();
  for (const index_t size : {index_t{100'000}, long_size<float>()}) {
    const gpu_array<float> in(tabulate(size, rough_float));
    const gpu_array<int> offsets(std::vector{0, 10, static_cast<int>(size)});
    const gpu_array<float> own(size);
    myscan::scan(myscan::par, in.begin(), in.end(), own.begin(), myscan::by_offsets(offsets.begin(), offsets.end()));
    for (library_scan* scan : {scan_in_sm75, scan_in_twin, scan_in_other_version, scan_in_sm75}) {
      myscan::release_workspaces();
      const gpu_array<float> theirs(size);
      REQUIRE(scan(in.begin(), size, theirs.begin(), offsets.begin()) == 0);
      REQUIRE_SAME_BITS(theirs.read(), own.read());
      REQUIRE((myscan::workspace_bytes() > 0) == (scan != scan_in_other_version));
    }
  }
}

// Without a GPU every scan fails. With one, a scan on the legacy stream fails while a blocking stream is captured.
TEST_CASE("each library catches the exceptions of its own scans") {
  int gpus = 0;
  cudaGetDeviceCount(&gpus);
  cudaStream_t captured = nullptr;
  if (gpus > 0) {
    check(cudaStreamCreate(&captured));
    check(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed));
  }
  for (library_scan* scan : {scan_in_sm75, scan_in_twin, scan_in_other_version})
    CHECK(scan(nullptr, 5, nullptr, nullptr) == 1);
  if (gpus > 0) {
    cudaGraph_t empty = nullptr;
    check(cudaStreamEndCapture(captured, &empty));
    check(cudaGraphDestroy(empty));
    check(cudaStreamDestroy(captured));
  }
}
