// A block scan in a kernel of your own. Each block walks along a row, and carries the total from step to step.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <cuda/std/functional>

#include <myscan/block_scan.hpp>

#include "example.hpp"

__global__ void scan_rows(int* data, unsigned width) {
  __shared__ myscan::block_scan_storage<int> storage;
  int* const row = data + std::size_t{blockIdx.x} * width;
  int carry = 0;
  for (unsigned start = 0; start < width; start += blockDim.x) {
    const unsigned i = start + threadIdx.x;
    int item = i < width ? row[i] : 0;
    carry = myscan::block_inclusive_scan(storage, item, cuda::std::plus<>{}, myscan::init(carry));
    if (i < width) row[i] = item;
  }
}

bool scan_with_carry() {
  constexpr int height = 5;
  constexpr int width = 1000;
  thrust::device_vector<int> data(height * width, 1);
  scan_rows<<<height, 256>>>(data.data().get(), width);
  check(cudaGetLastError());

  const thrust::host_vector<int> sums = data;
  for (int i = 0; i < height * width; ++i) {
    if (sums[i] != i % width + 1) return false;
  }
  return true;
}

int main() { return report_on_gpu(scan_with_carry); }
