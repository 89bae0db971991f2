// Lengths around every boundary, up to and past 2^32.
#include "../support/front_ends.cuh"

using namespace test;

namespace {

using byte = std::uint8_t;
constexpr index_t segment = 3'000'000'019;

__device__ byte level(index_t i) { return static_cast<byte>(noise(i)); }

struct write_steps {
  byte* data;
  __device__ void operator()(index_t i) const { data[i] = level(i + 1) - level(i); }
};

struct count_wrong {
  const byte* data;
  index_t size;
  index_t length;
  unsigned* wrong;

  __device__ void operator()(index_t i) const {
    const byte expected = level(i + 1) - level(i < size ? i - i % length : i);
    if (data[i] != expected) atomicAdd(wrong, 1);
  }
};

struct key_of {
  __host__ __device__ int operator()(index_t i) const { return i < segment ? 0 : 1; }
};

template <class T>
void require_all_boundaries() {
  const std::set<index_t> sizes = boundary_sizes<T>();
  const std::vector<T> items = tabulate(*sizes.rbegin(), [](index_t i) { return static_cast<T>(noise(i)); });
  const std::vector<T> expected = loop_scan(items, std::plus<>{});
  const gpu_array<T> in(items);
  for (const index_t size : sizes) {
    CAPTURE(sizeof(T), size);
    for_each_front_end([&](const scanner& scans) {
      const gpu_array<T> out(size);
      scans.inclusive(in.begin(), size, out.begin(), ::cuda::std::plus<T>{});
      REQUIRE_SAME(out.read(), std::vector<T>(expected.begin(), expected.begin() + size));
    });
  }
}

}  // namespace

TEST_CASE("lengths around every tile boundary") {
  require_gpu();
  require_all_boundaries<byte>();
  require_all_boundaries<std::uint32_t>();
  require_all_boundaries<std::uint64_t>();
}

TEST_CASE("lengths around 2^31 and 2^32, plain and by key", "[large]") {
  require_gpu();
  const index_t capacity = (index_t{1} << 32) + 100'000;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  if (free_bytes < static_cast<std::size_t>(capacity + capacity / 8)) SKIP("the GPU has too little memory");

  const gpu_array<byte> data(capacity);
  const gpu_counter wrong;
  scanner scans(front_end::thrust);
  const ::cuda::std::plus<byte> plus;
  const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), key_of{});
  for (const int bits : {31, 32}) {
    for (const index_t beyond : {-1, 0, 1, 54'321}) {
      const index_t size = (index_t{1} << bits) + beyond;
      scans.way = all_front_ends[(beyond + 1) % 3];
      CAPTURE(size, scans.way);
      for_each_index(nullptr, size + 64, write_steps{data.begin()});
      scans.inclusive(data.begin(), size, data.begin(), plus);
      for_each_index(nullptr, size + 64, count_wrong{data.begin(), size, capacity, wrong.begin()});
      for_each_index(nullptr, size + 64, write_steps{data.begin()});
      scans.inclusive_by_key(keys, data.begin(), size, data.begin(), ::cuda::std::equal_to<>{}, plus);
      for_each_index(nullptr, size + 64, count_wrong{data.begin(), size, segment, wrong.begin()});
      REQUIRE(wrong.value() == 0);
    }
  }
}
