// Functions of positions, which read columns: as predicates, stencils, keys and inputs.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "../support/plans.cuh"

using namespace test;

namespace {

/// A number that takes so many `Words`.
template <int Words>
struct padded_number {
  unsigned words[Words];

  __host__ __device__ explicit padded_number(unsigned x) : words{} { words[Words - 1] = x; }
  __host__ __device__ explicit operator unsigned() const { return words[Words - 1]; }
  __host__ __device__ padded_number operator+(const padded_number& other) const {
    return padded_number(words[Words - 1] + other.words[Words - 1]);
  }
};

/// Reads a column, and counts how often it does at each position.
template <class T>
struct reads_column {
  const unsigned* column;
  unsigned* reads;

  __host__ __device__ T operator()(index_t i) const {
#ifdef __CUDA_ARCH__
    atomicAdd(reads + i, 1);
#endif
    return T(column[i]);
  }
};

struct has_odd_value {
  template <class T>
  __device__ bool operator()(const T& x) const {
    return static_cast<unsigned>(x) % 2 != 0;
  }
};

struct has_same_value {
  const unsigned* column;
  __device__ bool operator()(index_t previous, index_t current) const {
    return previous + 1 == current && column[previous] == column[current];
  }
};

/// A column with short runs of small numbers.
std::vector<unsigned> column_of(index_t size) {
  return tabulate(size, [](index_t i) { return static_cast<unsigned>(noise(i / 3) % 4); });
}

std::vector<index_t> sizes_of_positions() { return {1, 6, 7, 8, 223, 225, 896, 897, 7168, 7169, 100'003}; }

/// Elements of type `T` serve as the stencil of positions, and as the items of a scan.
template <class T, class Position>
void check_computed() {
  for (const index_t size : sizes_of_positions()) {
    CAPTURE(sizeof(T), sizeof(Position), size);
    const std::vector<unsigned> numbers = column_of(size);
    const gpu_array<unsigned> column(numbers);
    const gpu_array<unsigned> reads(std::vector<unsigned>(size + 1000, 0));
    const thrust::counting_iterator<Position> rows(0);
    const auto computed = thrust::make_transform_iterator(rows, reads_column<T>{column.begin(), reads.begin()});

    std::vector<Position> odd;
    std::copy_if(rows, rows + size, std::back_inserter(odd), [&](Position i) { return numbers[i] % 2 != 0; });
    const gpu_array<Position> kept(static_cast<index_t>(odd.size()));
    REQUIRE(thrust::copy_if(myscan::par, rows, rows + size, computed, kept.begin(), has_odd_value{}) == kept.end());
    REQUIRE_SAME(kept.read(), odd);

    const gpu_array<T> sums(size);
    thrust::inclusive_scan(myscan::par, computed, computed + size, sums.begin());
    const auto matches = [](const T& found, unsigned sum) {
      return static_cast<unsigned>(found) == static_cast<unsigned>(T(sum));
    };
    REQUIRE(first_difference(sums.read(), loop_scan(numbers, std::plus<>{}), matches) == nowhere);
    REQUIRE_SAME(reads.read(), tabulate(size + 1000, [&](index_t i) { return i < size ? 2U : 0U; }));
  }
}

template <class Position>
void check_compared(index_t size) {
  CAPTURE(sizeof(Position), size);
  const std::vector<unsigned> numbers = column_of(size);
  std::vector<Position> firsts;
  std::vector<Position> lasts;
  std::vector<unsigned> expected;
  for (index_t i = 0; i < size; ++i) {
    if (i == 0 || numbers[i - 1] != numbers[i]) {
      firsts.push_back(static_cast<Position>(i));
      lasts.emplace_back();
      expected.emplace_back();
    }
    lasts.back() = static_cast<Position>(i);
    expected.back() += numbers[i];
  }
  const gpu_array<unsigned> column(numbers);
  const gpu_array<Position> kept(static_cast<index_t>(firsts.size()));
  const gpu_array<unsigned> totals(static_cast<index_t>(firsts.size()));
  const thrust::counting_iterator<Position> rows(0);
  const has_same_value same{column.begin()};
  REQUIRE(thrust::unique_copy(myscan::par, rows, rows + size, kept.begin(), same) == kept.end());
  REQUIRE_SAME(kept.read(), firsts);
  thrust::reduce_by_key(myscan::par, rows, rows + size, column.begin(), kept.begin(), totals.begin(), same);
  REQUIRE_SAME(kept.read(), lasts);
  REQUIRE_SAME(totals.read(), expected);
}

}  // namespace

TEST_CASE("a stencil or an input that is computed from positions is read once at each, and nowhere else") {
  require_gpu();
  check_computed<std::uint8_t, index_t>();
  check_computed<unsigned, int>();
  check_computed<padded_number<5>, int>();
  check_computed<padded_number<16>, index_t>();
}

TEST_CASE("a predicate that compares rows gets each pair of neighbours") {
  require_gpu();
  for (const index_t size : sizes_of_positions()) {
    check_compared<int>(size);
    check_compared<index_t>(size);
  }
  for_each_plan([] { check_compared<int>(forced_size<int>(true)); });
}
