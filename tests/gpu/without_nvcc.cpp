// A scan in a file that the host compiler builds, for sides.cu.
#include <myscan/myscan.hpp>

void sum_without_nvcc(cudaStream_t on, int* data, int size) {
  thrust::inclusive_scan(myscan::par.on(on), data, data + size, data);
}
