#include <myscan/myscan.hpp>

static_assert(MYSCAN_VERSION >= 100);

int sum_without_nvcc(int* data, int size);

int main() {
  // Raw pointers compile the kernels too, and then run on the host.
  int data[] = {1, 2, 3};
  thrust::inclusive_scan(myscan::par, data, data + 3, data);
  return data[2] == 6 && sum_without_nvcc(data, 3) == 10 ? 0 : 1;
}
