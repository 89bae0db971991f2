// The host half of the conformance suite.
#include "conformance.cuh"

using namespace test;

TEST_CASE("host scans conform to thrust::seq") {
  require_conformance<host_array, ordered_profile>(40, 12, as_is{}, myscan::par);
  require_conformance<host_array, accumulator_profile>(40, 12, backwards{}, myscan::par);
}

TEST_CASE("a literal 0 truncates an exclusive scan of floats, as upstream") {
  const std::vector<float> in{1.5F, 1.5F, 1.5F};
  std::vector<float> ours(3);
  std::vector<float> theirs(3);
  thrust::exclusive_scan(myscan::par, in.begin(), in.end(), ours.begin(), 0);
  thrust::exclusive_scan(thrust::seq, in.begin(), in.end(), theirs.begin(), 0);
  REQUIRE(ours == theirs);
  thrust::inclusive_scan(myscan::par, in.begin(), in.end(), ours.begin(), 0, ::cuda::std::plus<>{});
  thrust::inclusive_scan(thrust::seq, in.begin(), in.end(), theirs.begin(), 0, ::cuda::std::plus<>{});
  REQUIRE(ours == theirs);
}
