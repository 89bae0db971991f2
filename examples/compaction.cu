// Stream compaction: a scan gives each item that is kept its place in the output.
#include <thrust/device_vector.h>
#include <thrust/scatter.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

struct is_positive {
  __host__ __device__ int operator()(int x) const { return x > 0 ? 1 : 0; }
};

bool compact() {
  const thrust::device_vector<int> items{4, -1, 0, 7, 2, -9};

  const auto keep = thrust::make_transform_iterator(items.begin(), is_positive{});
  thrust::device_vector<int> places(items.size() + 1);
  const int count = myscan::offsets(myscan::par, keep, keep + (items.end() - items.begin()), places.begin());
  thrust::device_vector<int> kept(count);
  thrust::scatter_if(myscan::par, items.begin(), items.end(), places.begin(), keep, kept.begin());

  return thrust::host_vector<int>(kept) == thrust::host_vector<int>{4, 7, 2};
}

int main() { return report_on_gpu(compact); }
