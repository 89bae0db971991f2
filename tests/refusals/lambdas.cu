// Lambdas with no annotation, which the host compiler refuses once nvcc has found no other mistake. See check.cmake.
#include <thrust/device_ptr.h>
#include <thrust/iterator/transform_iterator.h>

#include <myscan/myscan.hpp>

void refused(thrust::device_ptr<int> device, int* raw) {
  const auto is_odd = [](auto x) { return x % 2 != 0; };
  // REFUSAL: A lambda on device data needs __host__ __device__
  thrust::inclusive_scan(myscan::par, device, device + 1, device, [](int a, int b) { return a + b; });
  // REFUSAL: A lambda on device data needs __host__ __device__
  thrust::copy_if(myscan::par, raw, raw + 1, raw, is_odd);
  const auto odd = thrust::make_transform_iterator(device, is_odd);
  // REFUSAL: A lambda on device data needs __host__ __device__
  myscan::scan(myscan::par, device, device + 1, device, myscan::by_flags(odd));
}

/// No mistake: device code can call its own lambdas.
__global__ void accepted(int* data) {
  thrust::inclusive_scan(myscan::par, data, data + 1, data, [](int a, int b) { return a * b; });
  thrust::remove_if(myscan::par, data, data + 1, [](int a) { return a < 0; });
}
