#include <thrust/device_vector.h>

#include <cstdio>

#include <myscan/myscan.hpp>

int main() {
  thrust::device_vector<int> data(1000, 1);
  thrust::inclusive_scan(myscan::par, data.begin(), data.end(), data.begin());
  std::printf("%d\n", static_cast<int>(data.back()));  // 1000
}
