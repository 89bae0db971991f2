// Calls that nvcc must refuse. See check.cmake. Those with a deduced result are in options.cpp: after an error in one,
// nvcc would not compile the rest.
#include <thrust/device_ptr.h>

#include <myscan/compat/cub.hpp>
#include <myscan/myscan.hpp>

struct huge {
  char bytes[4097];
  __host__ __device__ huge operator+(const huge& right) const { return right; }
};

template <int Words>
struct ordered {
  int words[Words];
  __host__ __device__ ordered operator+(const ordered& /*other*/) const { return *this; }
  __host__ __device__ bool operator<(const ordered& other) const { return words[0] < other.words[0]; }
};
extern ordered<1>* unbounded;
extern ordered<100>* heavy;

void refused(std::vector<int>& v, huge* data) {
  // REFUSAL: values of up to 4096 bytes
  thrust::inclusive_scan(myscan::par, data, data + 1, data);
  // REFUSAL: count_to takes items of up to 256 bytes
  myscan::unique(myscan::par, data, data + 1, myscan::count_to(v.data()));
  // REFUSAL: cannot call a __device__ lambda
  thrust::inclusive_scan(myscan::par, v.begin(), v.end(), v.begin(), [] __device__(int a, int b) { return a + b; });
}

struct no_plus {
  int value;
};

void mistaken(int* data, const int* constant, thrust::device_ptr<const int> device, no_plus* odd) {
  std::size_t bytes = 0;
  // REFUSAL: The output must be an iterator that can be written through
  thrust::inclusive_scan(myscan::par, data, data + 1, constant);
  // REFUSAL: The output must be an iterator that can be written through
  myscan::scan(myscan::par, device, device + 1, device);
  // REFUSAL: The output must be an iterator that can be written through
  myscan::DeviceScan::InclusiveSum(nullptr, bytes, constant, 1);
  // REFUSAL: An output cannot be nullptr
  thrust::reduce_by_key(myscan::par, data, data + 1, data, nullptr, data);
  // REFUSAL: An output cannot be nullptr
  myscan::unique_copy(myscan::par, data, data + 1, nullptr, myscan::count_to(data));
  // REFUSAL: takes myscan::count_to
  myscan::reduce_by_key(myscan::par_nosync, data, data + 1, data, data, data);
  // REFUSAL: A lambda on device data needs __host__ __device__
  myscan::DeviceScan::InclusiveScan(nullptr, bytes, data, [](int a, int b) { return a + b; }, 1);
  // REFUSAL: total_to takes an iterator
  myscan::scan(myscan::par, data, data + 1, data, myscan::total_to(0));
  // REFUSAL: lacks the operator that the scan needs
  thrust::exclusive_scan(myscan::par, odd, odd + 1, odd);
  // REFUSAL: lacks the operator that the scan needs
  myscan::scan(myscan::par, odd, odd + 1, odd);
  // REFUSAL: lacks the operator that the scan needs
  myscan::DeviceScan::InclusiveSum(nullptr, bytes, odd, 1);
  // REFUSAL: offsets of segments must be given by iterators over integers
  myscan::DeviceSegmentedScan::InclusiveSegmentedSum(nullptr, bytes, data, data, odd, odd, 1);
  // REFUSAL: Min and Max need cuda::std::numeric_limits
  myscan::DeviceSegmentedReduce::Min(nullptr, bytes, unbounded, unbounded, 1, 1);
  // REFUSAL: myscan leaves calls with these types to CUB
  myscan::DeviceSegmentedReduce::Sum(nullptr, bytes, heavy, heavy, 1, 1);
}
