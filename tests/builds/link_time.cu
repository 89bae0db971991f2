// Compiled for one architecture, and optimised at link time for a later one.
#include "../support/plans.cuh"

using namespace test;

TEST_CASE("a kernel is asked only for what it was compiled to do") {
  require_gpu();
  const int architectures[] = {__CUDA_ARCH_LIST__};
  const planning seen;
  for (const index_t size : {index_t{100'000}, pipeline_size<int>()}) {
    const gpu_array<int> data(std::vector<int>(size, 1));
    const graph g(cudaStreamPerThread, [&] {
      thrust::inclusive_scan(myscan::par_nosync.on(cudaStreamPerThread), data.begin(), data.end(), data.begin());
    });
    g.launch(nullptr);
    REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return i + 1; }));
  }
  REQUIRE(seen.saw(kernel_kind::pipeline) == (architectures[0] >= 800));
  for (const launch::plan& plan : seen.plans) REQUIRE_FALSE(plan.ring.bulk);
}
