// A scan that fills and checks itself on the GPU, so that thousands can be in flight with no host in between.
#pragma once

#include <myscan/compat/cub.hpp>

#include "gpu.cuh"

namespace test {

/// Item i is the step from level i to level i + 1, so every sum is the difference of two levels.
struct staircase {
  unsigned* data;
  unsigned* keys;
  unsigned salt;
  index_t segment;  // 0 for none
  bool exclusive;

  [[nodiscard]] __device__ unsigned level(index_t i) const { return static_cast<unsigned>(noise(i * 3 + salt)); }
};

struct write_steps : staircase {
  __device__ void operator()(index_t i) const {
    data[i] = level(i + 1) - level(i);
    if (segment != 0) keys[i] = static_cast<unsigned>(i / segment);
  }
};

struct count_wrong_sums : staircase {
  unsigned* wrong;
  __device__ void operator()(index_t i) const {
    if (data[i] != level(exclusive ? i : i + 1) - level(segment != 0 ? i - i % segment : 0)) atomicAdd(wrong, 1);
  }
};

class workload {
 public:
  explicit workload(index_t capacity) : data_(capacity), keys_(capacity), storage_(capacity / 256 + 1024) {}

  /// An inclusive sum. `policy` must be on the stream `on`.
  template <class Policy>
  void sum(const Policy& policy, cudaStream_t on, index_t size) {
    around(on, size, 0, false,
           [&] { thrust::inclusive_scan(policy, data_.begin(), data_.begin() + size, data_.begin()); });
  }

  /// The same through `DeviceScan`.
  void two_phase_sum(cudaStream_t on, index_t size) {
    auto bytes = static_cast<std::size_t>(storage_.end() - storage_.begin());
    around(on, size, 0, false,
           [&] { check(myscan::DeviceScan::InclusiveSum(storage_.begin(), bytes, data_.begin(), size, on)); });
  }

  /// One of five kinds of scan, through all three front ends, which leave different things in a workspace.
  template <class Policy>
  void any(const Policy& policy, cudaStream_t on, index_t size, rng& random) {
    unsigned* const data = data_.begin();
    const index_t segment = 1 + any_size(random, 20);
    switch (random() % 5) {
      case 4:
        return two_phase_sum(on, size);
      case 0:
        return sum(policy, on, size);
      case 1:
        return around(on, size, 0, true,
                      [&] { thrust::exclusive_scan(policy, data, data + size, data, std::uint64_t{0}); });
      case 2:
        return around(on, size, segment, false,
                      [&] { thrust::inclusive_scan_by_key(policy, keys_.begin(), keys_.begin() + size, data, data); });
      default:
        size -= size % segment;
        const auto offsets = thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), times{segment});
        return around(on, size, segment, false, [&] {
          myscan::scan(policy, data, data + size, data, myscan::by_offsets(offsets, offsets + size / segment + 1));
        });
    }
  }

  /// Waits for the device.
  [[nodiscard]] unsigned wrong() const { return wrong_.value(); }

  struct times {
    index_t factor;
    __host__ __device__ index_t operator()(index_t i) const { return i * factor; }
  };

 private:
  template <class Scan>
  void around(cudaStream_t on, index_t size, index_t segment, bool exclusive, Scan scan) {
    const staircase steps{data_.begin(), keys_.begin(), ++salt_, segment, exclusive};
    for_each_index(on, size, write_steps{steps});
    scan();
    for_each_index(on, size, count_wrong_sums{steps, wrong_.begin()});
  }

  gpu_array<unsigned> data_;
  gpu_array<unsigned> keys_;
  gpu_array<char> storage_;
  gpu_counter wrong_;
  unsigned salt_ = 0;
};

}  // namespace test
