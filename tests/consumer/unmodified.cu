#include <thrust/execution_policy.h>
#include <thrust/scan.h>

int main() {
  // Only a rerouted scan takes host memory under this policy.
  int data[] = {1, 2, 3};
  thrust::inclusive_scan(thrust::device, data, data + 3, data);
  return data[2] == 6 ? 0 : 1;
}
