// Compiled for one architecture, and optimised at link time for a later one.
#include "../support/plans.cuh"

using namespace test;

TEST_CASE("both shapes of block work after link-time optimisation") {
  require_gpu();
  const planning seen;
  for (const index_t size : {index_t{100'000}, long_size<int>()}) {
    const gpu_array<int> data(std::vector<int>(size, 1));
    const graph g(cudaStreamPerThread, [&] {
      thrust::inclusive_scan(myscan::par_nosync.on(cudaStreamPerThread), data.begin(), data.end(), data.begin());
    });
    g.launch(nullptr);
    REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return i + 1; }));
  }
  REQUIRE((seen.saw_parking(false) && seen.saw_parking(true)));
}
