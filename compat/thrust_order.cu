// The GPU half of the conformance suite: the order of operands, through pointers.
#include "conformance.cuh"

using namespace test;

TEST_CASE("operands and segments conform to thrust::cuda::par and thrust::seq") {
  require_gpu();
  require_conformance<gpu_array, ordered_profile>(30, 23, as_is{}, myscan::par, thrust::cuda::par);
}
