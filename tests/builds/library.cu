// A shared library that scans. It is built twice, for different architectures, under the name LIBRARY_FUNCTION.
#include <myscan/myscan.hpp>

void LIBRARY_FUNCTION(const float* in, std::int64_t size, float* out) {
  thrust::inclusive_scan(myscan::par, in, in + size, out);
}
