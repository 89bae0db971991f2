// Compaction and grouping: Thrust's own calls with another policy, and a form that leaves its count on the GPU.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

struct is_invalid {
  __host__ __device__ bool operator()(int x) const { return x <= 0; }
};

bool compact() {
  thrust::device_vector<int> items{4, -1, 4, 0, 7};
  items.erase(thrust::remove_if(myscan::par, items.begin(), items.end(), is_invalid{}), items.end());

  return thrust::host_vector<int>(items) == thrust::host_vector<int>{4, 4, 7};
}

bool group() {
  thrust::device_vector<int> keys{4, 2, 7, 2, 4, 2};
  thrust::device_vector<float> values{0.5F, 4, 2, 8, 1, 16};
  thrust::device_vector<int> groups(keys.size());
  thrust::device_vector<float> sums(keys.size());
  thrust::device_vector<int> count(1);

  thrust::stable_sort_by_key(myscan::par, keys.begin(), keys.end(), values.begin());
  myscan::reduce_by_key(myscan::par_nosync, keys.begin(), keys.end(), values.begin(), groups.begin(), sums.begin(),
                        myscan::count_to(count.begin()));

  groups.resize(count[0]);
  sums.resize(count[0]);
  return thrust::host_vector<int>(groups) == thrust::host_vector<int>{2, 4, 7} &&
         thrust::host_vector<float>(sums) == thrust::host_vector<float>{28, 1.5F, 2};
}

int main() {
  return report_on_gpu([] { return compact() && group(); });
}
