// Calls that convert between numbers, which Thrust builds without a warning. They are compiled as a user's are.
#undef MYSCAN_SHOW_WARNINGS
#include <thrust/device_vector.h>

#include <myscan/compat/cub.hpp>
#include <myscan/myscan.hpp>

#include <catch2/catch_test_macros.hpp>

namespace {

template <class T>
using vector = thrust::device_vector<T>;

struct is_positive {
  __host__ __device__ bool operator()(float x) const { return x > 0; }
};

}  // namespace

TEST_CASE("everyday conversions draw no warning") {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) SKIP("there is no GPU");
  vector<unsigned> counts(4, 1);
  vector<double> reals(4, 1.5);
  vector<int> ints(4);
  vector<short> shorts(4);
  vector<bool> flags(4, true);

  REQUIRE(thrust::remove(myscan::par, counts.begin(), counts.end(), -1) == counts.end());
  REQUIRE(thrust::copy_if(myscan::par, reals.begin(), reals.end(), ints.begin(), is_positive{}) == ints.end());
  thrust::unique_by_key_copy(myscan::par, counts.begin(), counts.end(), reals.begin(), shorts.begin(), ints.begin());
  thrust::reduce_by_key(myscan::par, counts.begin(), counts.end(), reals.begin(), shorts.begin(), ints.begin());
  thrust::exclusive_scan(myscan::par, flags.begin(), flags.end(), shorts.begin(), std::size_t{0});
  thrust::inclusive_scan(myscan::par, reals.begin(), reals.end(), ints.begin(), ::cuda::std::plus<float>{});
  REQUIRE(shorts[3] == 3);
  REQUIRE(ints[3] == 6);
}
