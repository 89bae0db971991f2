#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <cub/device/device_scan.cuh>

int main() {
  // Only a rerouted scan takes host memory under this policy.
  int data[] = {1, 2, 3};
  thrust::inclusive_scan(thrust::device, data, data + 3, data);
  // Only a rerouted DeviceScan answers without a GPU, and refuses a negative count.
  std::size_t bytes = 0;
  return data[2] == 6 && cub::DeviceScan::InclusiveSum(nullptr, bytes, data, -1) == cudaErrorInvalidValue ? 0 : 1;
}
