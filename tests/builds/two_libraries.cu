// Libraries built for different architectures share a process with each other and with this file.
#include "../support/gpu.cuh"

void scan_for_sm75(const float* in, std::int64_t size, float* out);
void scan_for_sm80(const float* in, std::int64_t size, float* out);

using namespace test;

TEST_CASE("builds for different architectures work in one process, and give the same bits") {
  require_gpu();
  if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 8) SKIP("one of the libraries needs sm_80");
  for (const index_t size : {index_t{100'000}, pipeline_size<float>()}) {
    const gpu_array<float> in(tabulate(size, rough_float));
    const gpu_array<float> own(size);
    thrust::inclusive_scan(myscan::par, in.begin(), in.end(), own.begin());
    for (const auto scan : {scan_for_sm75, scan_for_sm80, scan_for_sm75}) {
      const gpu_array<float> theirs(size);
      scan(in.begin(), size, theirs.begin());
      REQUIRE_SAME_BITS(theirs.read(), own.read());
    }
  }
}
