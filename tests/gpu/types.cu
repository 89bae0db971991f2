// Value and key types of every kind.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>

#include "../support/front_ends.cuh"
#include "../support/option_model.hpp"
#include "../support/plans.cuh"

#ifdef __CUDA_ARCH__
#  define KEEP_ROLLED _Pragma("unroll 1")
#else
#  define KEEP_ROLLED
#endif

using namespace test;

namespace {

/// `Words` words, of which a sum keeps the leftmost first and the rightmost last, and adds the others.
template <class Word, int Words, int Alignment = alignof(Word)>
struct alignas(Alignment) record {
  Word word[Words];

  static record at(index_t i) {
    record r;
    for (int k = 0; k < Words; ++k) r.word[k] = static_cast<Word>(noise(i * 7 + k));
    return r;
  }
  __host__ __device__ record operator+(const record& right) const {
    record sum = right;
    sum.word[0] = word[0];
    KEEP_ROLLED
    for (int k = 1; k < Words - 1; ++k) sum.word[k] += word[k];
    return sum;
  }
  __host__ __device__ bool operator==(const record& other) const {
    KEEP_ROLLED
    for (int k = 0; k < Words; ++k) {
      if (word[k] != other.word[k]) return false;
    }
    return true;
  }
};

/// Keeps the address of its own member, so it survives only its own copy operations.
struct anchored {
  unsigned value;
  const unsigned* home = &value;

  __host__ __device__ anchored(unsigned v) : value(v) {}  // NOLINT(google-explicit-constructor)
  __host__ __device__ anchored(const anchored& other) : value(*other.home) {}
  __host__ __device__ ~anchored() { home = nullptr; }
  __host__ __device__ anchored& operator=(const anchored& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    value = *other.home;
    return *this;
  }
  __host__ __device__ anchored operator+(const anchored& right) const { return *home + *right.home; }
  __host__ __device__ operator unsigned() const { return *home; }  // NOLINT(google-explicit-constructor)
};

struct anchor {
  __host__ __device__ anchored operator()(unsigned x) const { return x; }
};

struct add_anchored {
  __host__ __device__ anchored operator()(const anchored& a, const anchored& b) const { return a + b; }
};

using pair = thrust::tuple<short, double>;

struct add_pairs {
  __host__ __device__ pair operator()(const pair& a, const pair& b) const {
    return {static_cast<short>(thrust::get<0>(a) + thrust::get<0>(b)), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

template <std::uint64_t Prime>
struct times_modulo {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return static_cast<T>(std::uint64_t{a} * b % Prime);
  }
};

struct add_half2 {
  __host__ __device__ __half2 operator()(__half2 a, __half2 b) const { return __hadd2(a, b); }
};

/// Steps between small whole numbers, so that every sum of neighbours is exact in any format.
float step(index_t i) { return static_cast<float>(noise(i + 1) % 64) - static_cast<float>(noise(i) % 64); }

template <class T>
std::vector<index_t> sizes_for() {
  if (sizeof(T) > 256) return {1, 33, 5003};
  return {1, 3 * tile_items<T>() + 5, long_size<T>() / 2};
}

template <class Make, class T = decltype(std::declval<Make>()(0)), class Op = ::cuda::std::plus<T>>
void require_value_type(Make make, Op op = {}) {
  const auto require_size = [&](index_t size, index_t shift, const scanner& scans) {
    CAPTURE(sizeof(T), size, shift);
    const std::vector<T> items = tabulate(size + 1, make);
    const gpu_array<T> in(items);
    const gpu_array<T> out(size);
    scans.inclusive(in.begin() + shift, size, out.begin(), op);
    REQUIRE_SAME(out.read(), loop_scan(std::vector<T>(items.begin() + shift, items.begin() + shift + size), op));
  };
  for_each_front_end([&](const scanner& scans) {
    for (const index_t size : sizes_for<T>()) require_size(size, size % 2, scans);
  });
  if constexpr (sizeof(T) <= 64) {
    const scanner scans(front_end::thrust);
    for_each_plan([&] { require_size(forced_size<T>(), 0, scans); });
  }
}

template <class Key, class T, class Op = ::cuda::std::plus<>>
void require_key_type(index_t size, Op op = {}) {
  CAPTURE(sizeof(Key), sizeof(T));
  rng random(31);
  const std::vector<int> labels = keys_for(random_offsets(random, size, 700));
  std::vector<T> expected = tabulate(size, T::at);
  const gpu_array<Key> keys(tabulate(size, [&](index_t i) { return Key::at(labels[i]); }));
  const gpu_array<T> values(expected);
  for (index_t i = 1; i < size; ++i) {
    if (labels[i] == labels[i - 1]) expected[i] = op(expected[i - 1], expected[i]);
  }
  T* out = values.begin();
  if constexpr (std::is_same_v<Key, T>) out = keys.begin();
  thrust::inclusive_scan_by_key(myscan::par, keys.begin(), keys.end(), values.begin(), out, std::equal_to<>{}, op);
  if constexpr (std::is_same_v<Key, T>) {
    REQUIRE_SAME(keys.read(), expected);
  } else {
    REQUIRE_SAME(values.read(), expected);
  }
}

}  // namespace

TEST_CASE("numbers of every width") {
  require_gpu();
  require_value_type([](index_t i) { return static_cast<std::int8_t>(i / 9973 % 200 - 120); },
                     ::cuda::maximum<std::int8_t>{});
  require_value_type([](index_t i) { return static_cast<__uint128_t>(noise(i)) << 50 | noise(~i); });
  require_value_type([](index_t i) { return __half(step(i)); });
  require_value_type([](index_t i) { return __nv_bfloat16(step(i)); });
  require_value_type([](index_t i) { return __floats2half2_rn(step(i), step(i + 99)); }, add_half2{});
  require_value_type([](index_t i) { return thrust::complex<double>(step(i), step(i + 99)); });
}

TEST_CASE("bool") {
  require_gpu();
  const std::vector<char> items =
      tabulate(long_size<bool>() / 2, [](index_t i) { return static_cast<char>(noise(i) % 2); });
  const gpu_array<char> data(items);
  auto* const flags = reinterpret_cast<bool*>(data.begin());
  thrust::inclusive_scan(myscan::par, flags, flags + items.size(), flags, std::not_equal_to<>{});
  REQUIRE_SAME(data.read(), loop_scan(items, std::bit_xor<>{}));
}

TEST_CASE("tuples, odd sizes, strict alignment and no default constructor") {
  require_gpu();
  require_value_type([](index_t i) { return pair(static_cast<short>(i), step(i)); }, add_pairs{});
  require_value_type(record<std::uint8_t, 3>::at);
  require_value_type(record<unsigned, 5>::at);
  require_value_type(record<unsigned, 16, 64>::at);
  require_value_type(affine::at, compose{});
}

TEST_CASE("values of up to 256 bytes, also where their array is not aligned for vectors") {
  require_gpu();
  require_value_type(record<std::uint8_t, 77>::at);
  using widest = record<std::uint64_t, 32>;
  require_value_type(widest::at);

  const std::vector<widest> items = tabulate(5000, widest::at);
  const gpu_array<std::uint64_t> words(5000 * 32 + 1);
  auto* const data = reinterpret_cast<widest*>(words.begin() + 1);
  std::vector<widest> found(items);
  check(cudaMemcpy(data, items.data(), 5000 * sizeof(widest), cudaMemcpyDefault));
  thrust::inclusive_scan(myscan::par, data, data + 5000, data, ::cuda::std::plus<widest>{});
  check(cudaMemcpy(found.data(), data, 5000 * sizeof(widest), cudaMemcpyDefault));
  REQUIRE_SAME(found, loop_scan(items, std::plus<>{}));
}

TEST_CASE("values of 4096 bytes, with an alignment of 256") {
  require_gpu();
  require_value_type(record<unsigned, 1024, 256>::at);

  // The driver reserves a kernel's stack for every thread that the GPU holds.
  std::size_t stack_bytes = 0;
  check(cudaDeviceGetLimit(&stack_bytes, cudaLimitStackSize));
  REQUIRE(stack_bytes < 15 * 1024);
}

// With nothing between the operator's calls, nvcc would not finish these.
TEST_CASE("products modulo a constant") {
  require_gpu();
  require_value_type([](index_t i) { return static_cast<std::uint8_t>(1 + noise(i) % 250); }, times_modulo<251>{});
  require_value_type([](index_t i) { return static_cast<unsigned>(1 + noise(i) % 999); },
                     times_modulo<1'000'000'007>{});
}

TEST_CASE("an accumulator with a destructor is moved only by its own operations") {
  require_gpu();
  const std::vector<unsigned> items = tabulate(70'001, [](index_t i) { return static_cast<unsigned>(noise(i)); });
  const gpu_array<unsigned> data(items);
  thrust::transform_inclusive_scan(myscan::par, data.begin(), data.end(), data.begin(), anchor{}, add_anchored{});
  REQUIRE_SAME(data.read(), loop_scan(items, std::plus<>{}));
}

TEST_CASE("keys of any size") {
  require_gpu();
  require_key_type<record<unsigned, 64>, record<std::uint16_t, 3>>(200'003);
  require_key_type<record<std::uint8_t, 3>, affine>(long_size<affine>(true), compose{});
  require_key_type<record<unsigned, 20>, record<unsigned, 20>>(200'003);
}

TEST_CASE("keys of one byte that differ in any bit, over bytes that are summed in a wider type") {
  require_gpu();
  rng random(32);
  for (const index_t size : {index_t{5000}, long_size<std::uint8_t>(true) / 2}) {
    int key = 0;
    const std::vector<std::int8_t> labels =
        tabulate(size + 1, [&](index_t) { return static_cast<std::int8_t>(key ^= 1 << below(random, 24)); });
    const gpu_array<std::int8_t> keys(labels);
    for (const index_t shift : {0, 1}) {
      CAPTURE(size, shift);
      std::vector<std::uint8_t> expected =
          tabulate(size, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
      const gpu_array<std::uint8_t> values(expected);
      for (index_t i = 1; i < size; ++i)
        expected[i] += labels[shift + i] == labels[shift + i - 1] ? expected[i - 1] : 0;
      myscan::scan(myscan::par, values.begin(), values.end(), values.begin(), myscan::by_keys(keys.begin() + shift),
                   myscan::accumulate_as<int>);
      REQUIRE_SAME(values.read(), expected);
    }
  }
}

TEST_CASE("axes of values too large for the tiles of columns") {
  require_gpu();
  using ::cuda::std::plus;
  check_options<gpu_array, cut::columns, true, true, start::iterator, true, record<unsigned, 20>, plus<>>(
      {0, 50, 3000, 70'000});
}
