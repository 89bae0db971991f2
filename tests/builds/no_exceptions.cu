// A file that uses only CUB, built with myscan::reroute_cub and without exceptions.
#include <cub/device/device_scan.cuh>

#include <cstdio>

int main() {
  int items[] = {1, 2, 3};
  int* data = nullptr;
  if (cudaMalloc(&data, sizeof items) != cudaSuccess) return std::puts("SKIPPED: there is no GPU") < 0 ? 1 : 0;
  cudaMemcpy(data, items, sizeof items, cudaMemcpyDefault);
  void* storage = nullptr;
  std::size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(storage, bytes, data, data, 3);
  cudaMalloc(&storage, bytes);
  cub::DeviceScan::InclusiveSum(storage, bytes, data, data, 3);
  cudaMemcpy(items, data, sizeof items, cudaMemcpyDefault);
  return items[2] == 6 ? 0 : 1;
}
