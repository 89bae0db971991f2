// Iterators and function objects of every kind that upstream accepts.
#include <thrust/device_ptr.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>
#include <catch2/catch_template_test_macros.hpp>
#include <cuda/std/atomic>

#include <numeric>

#if THRUST_VERSION >= 300200
#  include <cuda/iterator>
#endif

#include "../support/front_ends.cuh"
#include "../support/plans.cuh"

using namespace test;

namespace {

struct fixture {
  index_t size = (require_gpu(), long_size<unsigned>() / 2);
  std::vector<unsigned> items = tabulate(size, [](index_t i) { return static_cast<unsigned>(noise(i)); });
  std::vector<unsigned> sums = loop_scan(items, std::plus<>{});
  gpu_array<unsigned> in{items};
  gpu_array<unsigned> out{size};
};

using plus = ::cuda::std::plus<>;
using pair = thrust::tuple<unsigned, unsigned>;

/// Not const, and takes mutable references.
struct add_pairs {
  __device__ pair operator()(pair& a, pair& b) {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) ^ thrust::get<1>(b)};
  }
};

struct count_and_negate {
  unsigned* calls;
  __device__ unsigned operator()(unsigned x) const {
    atomicAdd(calls, 1);
    return -x;
  }
};

/// Every second item, with no more operations than a scan needs.
struct every_other : bystander::neighbour {
  using value_type = unsigned;
  using difference_type = std::ptrdiff_t;
  using pointer = unsigned*;
  using reference = unsigned&;
  using iterator_category = std::random_access_iterator_tag;
  unsigned* at;

  __host__ __device__ every_other operator+(difference_type count) const { return {{}, at + 2 * count}; }
  __host__ __device__ difference_type operator-(every_other other) const { return (at - other.at) / 2; }
  __host__ __device__ unsigned& operator[](difference_type i) const { return at[2 * i]; }
  __host__ __device__ unsigned& operator*() const { return *at; }
  __host__ __device__ every_other& operator++() { return *this = *this + 1; }
  __host__ __device__ bool operator==(every_other other) const { return at == other.at; }
  __host__ __device__ bool operator!=(every_other other) const { return !(*this == other); }
};

/// Cannot be copied.
struct bucket {
  ::cuda::std::atomic<unsigned> filled;
};

/// Adds the element's index, which only its address tells.
struct value_and_place : bystander::neighbour {
  const bucket* first;
  __device__ unsigned operator()(const bucket& b) const {
    return b.filled.load(::cuda::std::memory_order_relaxed) + static_cast<unsigned>(&b - first);
  }
};

/// The same for a narrow element.
template <class T>
struct plus_place {
  const T* first;
  __host__ __device__ T operator()(const T& x) const { return static_cast<T>(x + (&x - first)); }
};

/// Takes a copy to change, or a row of an array.
struct consume {
  __device__ unsigned operator()(unsigned& x) const { return ::cuda::std::exchange(x, 0); }
  __device__ unsigned operator()(const unsigned (&row)[3]) const { return row[0] + row[1] + row[2]; }
};

void scan_with_device_lambdas(const fixture& f) {
  const unsigned mask = 0xFF;
  thrust::transform_exclusive_scan(
      myscan::par, f.in.begin(), f.in.end(), f.out.begin(), [=] __device__(unsigned x) { return x & mask; }, 0U,
      [] __device__(unsigned a, unsigned b) { return a + b; });
}

}  // namespace

TEST_CASE("zip with discard, and an operator that only the device can call") {
  const fixture f;
  const auto in = thrust::make_zip_iterator(
      thrust::make_tuple(thrust::device_pointer_cast(f.in.begin()), thrust::counting_iterator<unsigned>(0)));
  const auto out = thrust::make_zip_iterator(thrust::make_tuple(f.out.begin(), thrust::make_discard_iterator()));
  REQUIRE((thrust::inclusive_scan(myscan::par, in, in + f.size, out, add_pairs{}) == out + f.size));
  REQUIRE_SAME(f.out.read(), f.sums);
}

TEST_CASE("permutation in, reverse out") {
  const fixture f;
  const auto in =
      thrust::make_permutation_iterator(thrust::device_pointer_cast(f.in.begin()), thrust::counting_iterator<int>(0));
  for_each_front_end([&](const scanner& scans) {
    const gpu_array<unsigned> out(f.size);
    scans.inclusive(in, f.size, thrust::make_reverse_iterator(thrust::device_pointer_cast(out.end())), plus{});
    REQUIRE_SAME(out.read(), std::vector<unsigned>(f.sums.rbegin(), f.sums.rend()));
  });
}

TEST_CASE("a permutation as the output") {
  const fixture f;
  const gpu_array<index_t> places(tabulate(f.size, [&](index_t i) { return f.size - 1 - i; }));
  const auto out = thrust::make_permutation_iterator(thrust::device_pointer_cast(f.out.begin()), places.begin());
  thrust::inclusive_scan(myscan::par, f.in.begin(), f.in.end(), out, plus{});
  REQUIRE_SAME(f.out.read(), std::vector<unsigned>(f.sums.rbegin(), f.sums.rend()));
}

TEMPLATE_TEST_CASE("narrow items in reverse, at any alignment", "", std::uint8_t, std::uint16_t) {
  require_gpu();
  using T = TestType;
  const index_t tile = tile_items<T>();
  for (const index_t size : {index_t{1}, index_t{45}, 2 * tile, 3 * tile + 7, long_size<T>() / 2}) {
    const std::vector<T> items = tabulate(size + 16, [](index_t i) { return static_cast<T>(noise(i)); });
    const gpu_array<T> in(items);
    for (const auto& [from, to] : {std::pair{0, 0}, {1, 16}, {16, 3}, {7, 5}}) {
      CAPTURE(size, from, to);
      const gpu_array<T> out(size + 32);
      std::vector<T> expected = out.read();
      T sum = 0;
      for (index_t i = size - 1; i >= 0; --i) expected[to + i] = sum += items[from + i];
      myscan::scan(myscan::par, in.begin() + from, in.begin() + from + size, out.begin() + to, myscan::reverse);
      REQUIRE_SAME(out.read(), expected);
    }
  }
}

TEMPLATE_TEST_CASE("narrow items through a transform, at any alignment", "", std::uint8_t, std::uint16_t) {
  require_gpu();
  using T = TestType;
  constexpr bool reverse = sizeof(T) == 2;
  for (const index_t size : {3 * tile_items<T>() + 8, long_size<T>() / 2}) {
    const std::vector<T> items = tabulate(size + 8, [](index_t i) { return static_cast<T>(noise(i)); });
    const gpu_array<T> in(items);
    const gpu_array<T> out(size);
    for (const index_t from : {0, 1, 2, 3, 4}) {
      CAPTURE(size, from);
      const auto first = thrust::make_transform_iterator(in.begin() + from, plus_place<T>{in.begin()});
      std::vector<T> expected = tabulate(size, [&](index_t i) { return static_cast<T>(items[from + i] + from + i); });
      if constexpr (reverse) {
        myscan::scan(myscan::par, first, first + size, out.begin(), myscan::reverse);
        std::partial_sum(expected.rbegin(), expected.rend(), expected.rbegin());
      } else {
        myscan::scan(myscan::par, first, first + size, out.begin());
        std::partial_sum(expected.begin(), expected.end(), expected.begin());
      }
      REQUIRE_SAME(out.read(), expected);
    }
  }
}

TEST_CASE("an output's side effects happen once per item") {
  const fixture f;
  for_each_front_end([&](const scanner& scans) {
    const gpu_counter calls;
    const gpu_array<unsigned> out(f.size);
    scans.inclusive(f.in.begin(), f.size,
                    thrust::make_transform_output_iterator(out.begin(), count_and_negate{calls.begin()}), plus{});
    REQUIRE(calls.value() == f.size);
    REQUIRE_SAME(out.read(), tabulate(f.size, [&](index_t i) { return -f.sums[i]; }));
  });
}

TEST_CASE("a minimal iterator as keys, values and output") {
  const fixture f;
  const index_t half = f.size / 2;
  std::vector<unsigned> expected = f.items;
  for (index_t i = 2; i < 2 * half; i += 2) expected[i] += f.items[i - 1] < f.items[i + 1] ? expected[i - 2] : 0;
  for_each_front_end([&](const scanner& scans) {
    const gpu_array<unsigned> data(f.items);
    const every_other values{{}, data.begin()};
    scans.inclusive_by_key(every_other{{}, data.begin() + 1}, values, half, values, std::less<>{}, plus{});
    REQUIRE_SAME(data.read(), expected);
  });
}

TEST_CASE("a transform gets the element itself, or a copy if it would change it") {
  const fixture f;
  auto* const buckets = reinterpret_cast<bucket*>(f.in.begin());
  const index_t size = forced_size<unsigned>();
  for_each_plan([&] {
    const gpu_array<unsigned> out(size);
    thrust::transform_inclusive_scan(myscan::par, buckets, buckets + size, out.begin(), value_and_place{{}, buckets},
                                     plus{});
    REQUIRE_SAME(out.read(),
                 tabulate(size, [&](index_t i) { return f.sums[i] + static_cast<unsigned>(i * (i + 1) / 2); }));
  });

  const auto* const rows = reinterpret_cast<unsigned(*)[3]>(f.in.begin());
  thrust::transform_inclusive_scan(myscan::par, rows, rows + size, f.out.begin(), consume{}, plus{});
  REQUIRE_SAME(f.out.read(0, size), tabulate(size, [&](index_t i) { return f.sums[3 * i + 2]; }));
  thrust::transform_exclusive_scan(myscan::par, f.in.begin(), f.in.end(), f.out.begin(), consume{}, 0U, plus{});
  REQUIRE(f.out.read(f.size - 1, 1)[0] == f.sums[f.size - 2]);
  REQUIRE_SAME(f.in.read(), f.items);
}

TEST_CASE("extended lambdas on raw device pointers") {
  const fixture f;
  scan_with_device_lambdas(f);
  REQUIRE_SAME(f.out.read(), loop_scan(tabulate(f.size, [&](index_t i) { return i == 0 ? 0 : f.items[i - 1] & 0xFF; }),
                                       std::plus<>{}));
}

#if THRUST_VERSION >= 300200
TEST_CASE("the iterators of libcu++") {
  const fixture f;
  const auto in = ::cuda::make_transform_iterator(::cuda::counting_iterator<int>(0), ::cuda::std::negate<>{});
  thrust::inclusive_scan_by_key(myscan::par, ::cuda::constant_iterator<int>(1),
                                ::cuda::constant_iterator<int>(1) + 60'000, in,
                                ::cuda::make_transform_output_iterator(f.out.begin(), ::cuda::std::negate<>{}));
  REQUIRE_SAME(f.out.read(0, 60'000), tabulate(60'000, [](index_t i) { return i * (i + 1) / 2; }));

  myscan::scan(myscan::par, f.in.begin(), f.in.end(), ::cuda::discard_iterator{}, myscan::total_to(f.out.begin()));
  REQUIRE(f.out.read(0, 1)[0] == f.sums.back());

  const auto same = ::cuda::make_permutation_iterator(f.in.begin(), ::cuda::counting_iterator<int>(0));
  const auto both = ::cuda::make_zip_transform_iterator(::cuda::std::bit_and<>{}, same, f.in.begin());
  thrust::inclusive_scan(myscan::par, both, both + f.size, f.out.begin());
  REQUIRE_SAME(f.out.read(), f.sums);
}
#endif

TEST_CASE("narrow items behind a reversed iterator inside a transform, at every alignment") {
  require_gpu();
  using narrow = std::uint16_t;
  const index_t size = 3 * tile_items<narrow>();
  const std::vector<narrow> items = tabulate(size + 4, [](index_t i) { return static_cast<narrow>(noise(i)); });
  const gpu_array<narrow> in(items);
  const gpu_array<narrow> out(size);
  for (index_t end = size; end <= size + 4; ++end) {
    const auto first = thrust::make_transform_iterator(thrust::reverse_iterator<narrow*>(in.begin() + end),
                                                       ::cuda::std::bit_not<narrow>{});
    thrust::inclusive_scan(myscan::par, first, first + size, out.begin());
    REQUIRE_SAME(
        out.read(),
        loop_scan(tabulate(size, [&](index_t i) { return static_cast<narrow>(~items[end - 1 - i]); }), std::plus<>{}));
  }
}
