#include <myscan/myscan.hpp>

int sum_without_nvcc(int* data, int size) {
  return *(thrust::inclusive_scan(myscan::par, data, data + size, data) - 1);
}
