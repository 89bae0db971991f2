// The GPU half of the conformance suite: accumulator types, through adaptors.
#include "conformance.cuh"

using namespace test;

TEST_CASE("accumulators conform to thrust::cuda::par and thrust::seq") {
  require_gpu();
  require_conformance<gpu_array, accumulator_profile>(24, 22, backwards{}, myscan::par, thrust::cuda::par);
}
