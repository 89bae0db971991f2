// Compaction and grouping: Thrust's own calls with another policy, and a form that leaves its count on the GPU.
#include <thrust/device_vector.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

struct is_invalid {
  __host__ __device__ bool operator()(int x) const { return x <= 0; }
};

bool compact() {
  thrust::device_vector<int> items{4, -1, 4, 0, 7, 2, -9, 2, 2};
  items.erase(thrust::remove_if(myscan::par, items.begin(), items.end(), is_invalid{}), items.end());

  const thrust::device_vector<float> weights{0.5F, 1, 2, 4, 8, 16};
  thrust::device_vector<int> groups(items.size());
  thrust::device_vector<float> sums(items.size());
  thrust::device_vector<int> count(1);
  myscan::reduce_by_key(myscan::par_nosync, items.begin(), items.end(), weights.begin(), groups.begin(), sums.begin(),
                        myscan::count_to(count.begin()));

  groups.resize(count[0]);
  sums.resize(count[0]);
  return thrust::host_vector<int>(groups) == thrust::host_vector<int>{4, 7, 2} &&
         thrust::host_vector<float>(sums) == thrust::host_vector<float>{1.5F, 2, 28};
}

int main() { return report_on_gpu(compact); }
