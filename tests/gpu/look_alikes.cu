// Iterators and function objects of a program's own, which must not be taken for others, and outputs that offer little.
#include <thrust/iterator/tabulate_output_iterator.h>

#include "../support/look_alikes.cuh"

using namespace test;

namespace {

/// States no value type, and has no `[]`. Its `*` refers to itself.
struct bare_output {
  int* place;

  __host__ __device__ bare_output operator+(index_t count) const { return {place + count}; }
  __host__ __device__ bare_output& operator++() { return ++place, *this; }
  __host__ __device__ bare_output& operator*() { return *this; }
  __host__ __device__ void operator=(int value) const {
    *place = value;
  }  // NOLINT(misc-unconventional-assign-operator)
};

struct put_at {
  int* target;
  __host__ __device__ void operator()(std::ptrdiff_t i, int value) const { target[i] = value; }
};

/// Its `+` returns its base.
struct derived_output : thrust::tabulate_output_iterator<put_at> {
  explicit derived_output(int* target) : thrust::tabulate_output_iterator<put_at>(put_at{target}) {}
};

struct has_low_bit {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

std::vector<int> numbers_below(index_t size) {
  return tabulate(size, [](index_t i) { return static_cast<int>(i); });
}

}  // namespace

TEST_CASE("an iterator with the members or the base of one of Thrust's is read and written as it says") {
  require_gpu();
  const gpu_array<int> keys(std::vector(10, 0));
  const gpu_array<int> sums(1);
  thrust::reduce_by_key(myscan::par, keys.begin(), keys.end(), squares{}, thrust::make_discard_iterator(),
                        sums.begin());
  REQUIRE(sums.read()[0] == 285);

  const gpu_array<int> data(std::vector{1, 10, 2, 20, 3, 30});
  const every_second first(data.begin());
  thrust::inclusive_scan(myscan::par, first, first + 3, first);
  REQUIRE(data.read() == std::vector{1, 10, 3, 20, 6, 30});

  const gpu_array<int> out(std::vector{100, 100});
  thrust::inclusive_scan(myscan::par, data.begin(), data.begin() + 2, adding_output(out.begin()));
  REQUIRE(out.read() == std::vector{101, 111});
}

TEST_CASE("a program's specialisation of a standard function object is the one that runs") {
  require_gpu();
  const auto grades = [](auto kind) {
    return tabulate(100, [](index_t i) { return decltype(kind){static_cast<int>(i)}; });
  };
  const gpu_array<grade<0>> in(grades(grade<0>{}));
  const gpu_array<grade<0>> out(100);
  REQUIRE(thrust::unique_copy(myscan::par, in.begin(), in.end(), out.begin(), std::equal_to<grade<0>>{}) ==
          out.begin() + 25);
  thrust::inclusive_scan(myscan::par, in.begin(), in.end(), out.begin(), std::plus<grade<0>>{});
  REQUIRE(out.read().back().value == 255);

  // Thrust's default is specialised for this kind, and nothing of `std` is.
  const gpu_array<grade<1>> others(grades(grade<1>{}));
  thrust::inclusive_scan(myscan::par, others.begin(), others.begin() + 4, others.begin(), std::plus<grade<1>>{});
  REQUIRE(others.read()[3].value == 6);
  REQUIRE(thrust::unique(myscan::par, others.begin(), others.end()) == others.begin() + 25);
}

TEST_CASE("outputs with no value type, with no subscript, or derived from one of Thrust's") {
  require_gpu();
  constexpr int size = 70'000;
  const gpu_array<int> in(numbers_below(size));
  const gpu_array<int> a(size);
  const gpu_array<int> b(size);
  const std::vector<int> odd = tabulate(size / 2, [](index_t i) { return static_cast<int>(2 * i + 1); });
  const auto take = [&](const gpu_array<int>& written) {
    const std::vector<int> found = written.read(0, size / 2);
    check(cudaMemset(written.begin(), 0, size * sizeof(int)));
    return found;
  };

  const auto pairs = thrust::make_zip_iterator(in.begin(), in.begin());
  const auto zipped = thrust::make_zip_iterator(a.begin(), thrust::make_tabulate_output_iterator(put_at{b.begin()}));
  REQUIRE(thrust::copy_if(myscan::par, pairs, pairs + size, in.begin(), zipped, has_low_bit{}) - zipped == size / 2);
  REQUIRE_SAME(take(a), odd);
  REQUIRE_SAME(take(b), odd);

  const derived_output derived(a.begin());
  REQUIRE(thrust::copy_if(myscan::par, in.begin(), in.end(), derived, has_low_bit{}) - derived == size / 2);
  REQUIRE_SAME(take(a), odd);

  REQUIRE(thrust::copy_if(myscan::par, in.begin(), in.end(), bare_output{a.begin()}, has_low_bit{}).place ==
          a.begin() + size / 2);
  REQUIRE_SAME(take(a), odd);

  const gpu_array<int> count(1);
  myscan::reduce_by_key(myscan::par, in.begin(), in.end(), in.begin(), bare_output{a.begin()}, bare_output{b.begin()},
                        myscan::count_to(bare_output{count.begin()}));
  REQUIRE(count.read()[0] == size);
  REQUIRE_SAME(a.read(), numbers_below(size));
  REQUIRE_SAME(b.read(), numbers_below(size));

  thrust::inclusive_scan(myscan::par, in.begin(), in.begin() + 4, bare_output{a.begin()});
  REQUIRE(a.read(0, 5) == std::vector{0, 1, 3, 6, 4});
}
