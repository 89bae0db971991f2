// Calls that nvcc must refuse. See check.cmake.
#include <myscan/myscan.hpp>

struct huge {
  char bytes[4097];
  __host__ __device__ huge operator+(const huge& right) const { return right; }
};

void refused(std::vector<int>& v, huge* data) {
  // REFUSAL: values of up to 4096 bytes
  thrust::inclusive_scan(myscan::par, data, data + 1, data);
  // REFUSAL: cannot call a __device__ lambda
  thrust::inclusive_scan(myscan::par, v.begin(), v.end(), v.begin(), [] __device__(int a, int b) { return a + b; });
}
