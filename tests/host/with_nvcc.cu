// The host tests again, in a build that also has kernels.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "containers.cpp"  // NOLINT(bugprone-suspicious-include)

namespace {

struct custom_plus {
  __host__ __device__ int operator()(int a, int b) const { return a + b; }
};

}  // namespace

TEST_CASE("raw host pointers with an unknown function are refused, and the fix is named") {
  int pageable_access = 0;
  if (cudaDeviceGetAttribute(&pageable_access, cudaDevAttrPageableMemoryAccess, 0) == cudaSuccess &&
      pageable_access != 0) {
    SKIP("this GPU reads host memory itself");
  }
  int data[] = {1, 2};
  const auto names_the_fix = Catch::Matchers::ContainsSubstring("container's own iterators");
  REQUIRE_THROWS_WITH(thrust::inclusive_scan(myscan::par, data, data + 2, data, custom_plus{}), names_the_fix);
  REQUIRE(data[1] == 2);
}
