// Rows and columns: every kind of shape, and results that do not depend on the batch.
#include <cuda_fp16.h>

#include "../support/option_model.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

/// Of so many floats. Its sum is not one of the library's, so it takes the order that the user's operators take.
template <int Count>
struct floats {
  float at[Count];

  floats() = default;
  explicit floats(float x) {
    for (int i = 0; i < Count; ++i) at[i] = x / static_cast<float>(i + 1);
  }
  __host__ __device__ floats operator+(const floats& right) const {
    floats sum;
    for (int i = 0; i < Count; ++i) sum.at[i] = at[i] + right.at[i];
    return sum;
  }
};

struct scales {
  __host__ __device__ floats<1> operator()(floats<1> x) const {
    x.at[0] *= 0.3F;
    return x;
  }
};

template <class T>
T rough(index_t i) {
  return T(rough_float(i) / 1024);
}

/// The lengths on and beside every boundary of a plain scan.
template <class T, class Acc>
std::set<index_t> row_lengths() {
  const auto shape = myscan::detail::device::shape_for(sizeof(T), sizeof(Acc), false);
  const index_t thread = shape.thread_items();
  const index_t warp_tile = shape.warp_tile_items();
  const index_t tile = shape.items();
  if (sizeof(T) > 256) return {1, 31, 33, 1024, 1100, 2100};
  std::set<index_t> lengths{1, 2, 3, 4, 8, 16, 17, 32, 64, 65, 100, 203, 512, 1000, 1001, 3002, 70 * tile + 4};
  for (const index_t edge :
       {thread, 2 * thread, warp_tile, 2 * warp_tile, 3 * warp_tile, tile / 2, tile, 2 * tile, 32 * tile}) {
    lengths.insert({edge, edge + 1, edge + 4});
  }
  return lengths;
}

/// Each row of a batch must have the bits, and the total, that the same options give it alone.
template <class T, class Acc, class... Options>
void require_rows_as_alone(index_t length, index_t rows, Options... options) {
  CAPTURE(sizeof(T), length, rows);
  constexpr index_t kinds = 3;
  const auto item = [&](index_t i) { return rough<T>(i % (kinds * length)); };
  const auto scan = [&](T* first, T* last, Acc* totals, auto... along) {
    myscan::scan(myscan::par, first, last, first, myscan::total_to(totals), options..., along...);
  };

  const gpu_array<T> alone(tabulate(kinds * length, item));
  const gpu_array<Acc> own_totals(kinds);
  for (index_t row = 0; row < kinds; ++row) {
    scan(alone.begin() + row * length, alone.begin() + (row + 1) * length, own_totals.begin() + row);
  }
  const gpu_array<T> batch(tabulate(rows * length, item));
  const gpu_array<Acc> totals(rows);
  scan(batch.begin(), batch.end(), totals.begin(), myscan::along(length));

  const auto repeated = [](const auto& period, index_t size) {
    return tabulate(size, [&](index_t i) { return period[i % period.size()]; });
  };
  REQUIRE_SAME_BITS(batch.read(), repeated(alone.read(), rows * length));
  REQUIRE_SAME_BITS(totals.read(), repeated(own_totals.read(), rows));
}

template <class T, class Acc = T, class... Options>
void require_all_rows_as_alone(Options... options) {
  for (const index_t length : row_lengths<T, Acc>()) {
    require_rows_as_alone<T, Acc>(length, 4 + 200'000 / index_t{sizeof(T)} / length, options...);
  }
}

/// Strides and lengths on both sides of what decides a warp tile's shape, with arrays at odd addresses for some.
template <class T, class Out, class Make, class... Reverse>
void require_exact_columns(Make make, Reverse... options) {
  constexpr bool reverse = sizeof...(Reverse) > 0;
  rng random(sizeof(T));
  for (const index_t stride : {1, 2, 3, 8, 17, 33, 64, 65, 100, 257, 1002, 1024, 4097}) {
    for (const index_t wanted : {1, 2, 7, 16, 17, 32, 57, 130, 500, 3000, 1'000'000}) {
      const index_t length = std::min(wanted, 3'000'000 / index_t{sizeof(T)} / stride);
      const index_t slices = 1 + below(random, 1 + 50'000 / stride / length);
      const index_t size = slices * length * stride;
      const index_t from = below(random, 3) / 2 * (1 + below(random, 4));
      const index_t to = random() % 2 == 0 ? from : below(random, 5);
      CAPTURE(sizeof(T), stride, length, slices, from, to);

      const std::vector<T> items = tabulate(size + from, make);
      const gpu_array<T> in(items);
      const gpu_array<Out> out(size + to + 16);
      std::vector<Out> expected = out.read();
      for (index_t k = 0; k < size; ++k) {
        const index_t i = reverse ? size - 1 - k : k;
        expected[to + i] = Out(items[from + i]);
        if (k / stride % length > 0)
          expected[to + i] = expected[to + i + (reverse ? stride : -stride)] + expected[to + i];
      }
      for_each_column_kernel([&] {
        check(cudaMemset(out.begin() + to, 0x5A, size * sizeof(Out)));
        myscan::scan(myscan::par, in.begin() + from, in.end(), out.begin() + to, myscan::along(length, stride),
                     options...);
        REQUIRE_SAME_BITS(out.read(), expected);
      });
    }
  }
}

/// `scan(in, size, out, totals, along)` must give the same bits with a thread for each column as on tiles.
template <class T, class Acc, class Scan>
void require_same_columns(Scan scan) {
  rng random(sizeof(T));
  for (const index_t stride : {2, 8, 17, 40, 96, 257}) {
    for (const index_t length :
         {index_t{1}, index_t{16}, index_t{29}, index_t{57}, index_t{230}, index_t{1300}, 1 + below(random, 3000)}) {
      CAPTURE(sizeof(T), stride, length);
      const index_t size = 2 * length * stride;
      const gpu_array<T> in(tabulate(size, rough<T>));
      std::vector<std::pair<std::vector<T>, std::vector<Acc>>> found;
      for_each_column_kernel([&] {
        const gpu_array<T> out(size);
        const gpu_array<Acc> totals(tabulate(2 * stride, rough<Acc>));
        scan(in.begin(), size, out.begin(), totals.begin(), myscan::along(length, stride));
        found.emplace_back(out.read(), totals.read());
      });
      REQUIRE_SAME_BITS(found[0].first, found[1].first);
      REQUIRE_SAME_BITS(found[0].second, found[1].second);
    }
  }
}

struct count_wrong_rows {
  const std::uint8_t* sums;
  index_t length;
  index_t stride;
  unsigned* wrong;

  __device__ void operator()(index_t i) const {
    if (sums[i] != static_cast<std::uint8_t>(i / stride % length + 1)) atomicAdd(wrong, 1);
  }
};

}  // namespace

TEST_CASE("a row has the bits that it has when it is scanned alone") {
  require_gpu();
  require_all_rows_as_alone<float>();
  require_all_rows_as_alone<float>(myscan::exclusive, myscan::init(0.3F), myscan::reverse);
  require_all_rows_as_alone<__half, float>(myscan::exclusive, myscan::init(0.3F), myscan::reverse);
  require_all_rows_as_alone<floats<1>>(myscan::init(floats<1>(0.3F)));
  require_all_rows_as_alone<floats<40>>();
  require_all_rows_as_alone<floats<70>>();

  constexpr index_t prefetched = myscan::detail::schedule::least_prefetched_bytes / sizeof(float);
  require_rows_as_alone<float, float>(16, prefetched / 16 + 1);
  require_rows_as_alone<float, float>(1001, prefetched / 1001 + 1, myscan::exclusive, myscan::init(0.3F),
                                      myscan::reverse);

  const index_t tile = tile_items<float>();
  for (const index_t length : {tile + 1, 3 * tile, 70 * tile + 8}) {
    for_each_plan([&] { require_rows_as_alone<float, float>(length, 3 + forced_size<float>() / length); });
  }
}

TEST_CASE("a column's bits depend neither on its place nor on the slices or the rows below it") {
  require_gpu();
  for (const auto& [stride, expected] :
       {std::pair<index_t, std::uint64_t>{3, 0x3bc0f4202a33}, {40, 0xd8a67b9c6ef}, {257, 0xb9da597df23f}}) {
    const index_t rows = 8'000'000 / stride;
    const auto scan = [stride = stride](index_t length, index_t slices) {
      const gpu_array<float> data(
          tabulate(slices * length * stride, [&](index_t i) { return rough_float(i / stride % length); }));
      myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::along(length, stride));
      return data.read();
    };
    const std::vector<float> whole = scan(rows, 1);
    CHECK(fingerprint(whole) == expected);
    for (const index_t length :
         {index_t{1}, index_t{9}, index_t{33}, index_t{100}, index_t{257}, index_t{5000}, rows}) {
      const index_t slices = 2 + 30'000 / stride / length;
      CAPTURE(length, slices);
      const auto alone = [&, stride = stride](index_t i) { return whole[i / stride % length * stride]; };
      REQUIRE_SAME_BITS(scan(length, slices), tabulate(slices * length * stride, alone));
    }
  }
}

TEST_CASE("a column has the same bits with a thread of its own as on tiles") {
  require_gpu();
  const auto sum = [](auto in, index_t size, auto out, auto totals, auto along) {
    myscan::scan(myscan::par, in, in + size, out, along, myscan::total_to(totals));
  };
  const auto with_options = [](auto in, index_t size, auto out, auto totals, auto along) {
    myscan::scan(myscan::par, in, in + size, out, along, myscan::exclusive, myscan::reverse, myscan::init_each(totals),
                 myscan::total_to(totals));
  };
  require_same_columns<float, float>(sum);
  require_same_columns<floats<6>, floats<6>>(sum);
  require_same_columns<__half, float>(with_options);
  require_same_columns<float, double>([](float* in, index_t size, float* out, double* totals, auto along) {
    myscan::scan(myscan::par, in, in + size, out, along, myscan::accumulate_as<double>, myscan::total_to(totals));
  });
  require_same_columns<floats<1>, floats<1>>(with_options);
  require_same_columns<float, float>([](float* in, index_t size, float* out, float* states, auto along) {
    myscan::linear_recurrence(myscan::par, in, in + size, in, out, along, myscan::init_each(states),
                              myscan::total_to(states));
  });
}

TEST_CASE("a transform is not fused with the operator in short columns") {
  require_gpu();
  constexpr index_t size = index_t{24} * 1024;
  const gpu_array<floats<1>> in(tabulate(size, rough<floats<1>>));
  const gpu_array<floats<1>> stored(size);
  const gpu_array<floats<1>> out(size);
  const auto scaled = thrust::make_transform_iterator(in.begin(), scales{});
  thrust::copy(thrust::device, scaled, scaled + size, stored.begin());
  myscan::scan(myscan::par, scaled, scaled + size, out.begin(), myscan::along(24, 1024));
  myscan::scan(myscan::par, stored.begin(), stored.end(), stored.begin(), myscan::along(24, 1024));
  REQUIRE_SAME_BITS(out.read(), stored.read());
}

TEST_CASE("rows of integers, in small tensors and in large") {
  require_gpu();
  for (const index_t about : {100'000, myscan::detail::schedule::most_integer_row_items + 4000}) {
    for (const index_t length : {1, 5, 32, 901, 3584}) {
      CAPTURE(about, length);
      const index_t rows = about / length;
      const gpu_array<unsigned> data(std::vector<unsigned>(rows * length, 3));
      const gpu_array<unsigned> states(tabulate(rows, [](index_t row) { return static_cast<unsigned>(row); }));
      myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::along(length), myscan::exclusive,
                   myscan::init_each(states.begin()), myscan::total_to(states.begin()));
      REQUIRE_SAME(data.read(), tabulate(rows * length, [&](index_t i) { return i / length + i % length * 3; }));
      REQUIRE_SAME(states.read(), tabulate(rows, [&](index_t row) { return row + length * 3; }));
    }
  }
}

TEST_CASE("columns of every kind of shape, at any alignment") {
  require_gpu();
  const auto byte = [](index_t i) { return static_cast<std::uint8_t>(noise(i)); };
  require_exact_columns<std::uint8_t, std::uint8_t>(byte);
  require_exact_columns<std::uint8_t, std::uint8_t>(byte, myscan::reverse);
  require_exact_columns<std::uint16_t, std::uint64_t>([](index_t i) { return static_cast<std::uint16_t>(noise(i)); });
  require_exact_columns<std::uint32_t, std::uint32_t>([](index_t i) { return static_cast<std::uint32_t>(noise(i)); },
                                                      myscan::reverse);
  require_exact_columns<std::uint32_t, std::uint16_t>([](index_t i) { return static_cast<std::uint32_t>(noise(i)); });
  require_exact_columns<floats<6>, floats<6>>(
      [](index_t i) { return floats<6>(static_cast<float>(noise(i) % 2 * 60)); });
}

TEST_CASE("rows of bytes, both ways, at any length and alignment") {
  require_gpu();
  rng random(9);
  std::set<index_t> lengths = row_lengths<std::uint8_t, std::uint8_t>();
  for (int i = 0; i < 100; ++i) lengths.insert(1 + any_size(random, 14));
  for (const index_t length : lengths) {
    const index_t size = length * (2 + 300'000 / length);
    const index_t from = below(random, 2) * below(random, 16);
    CAPTURE(length, from);
    std::vector<std::uint8_t> bytes =
        tabulate(from + size + 16, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
    const gpu_array<std::uint8_t> data(bytes);
    std::uint8_t* const first = data.begin() + from;
    myscan::scan(myscan::par, first, first + size, first, myscan::along(length));
    myscan::scan(myscan::par, first, first + size, first, myscan::along(length), myscan::reverse);
    std::uint8_t* const expected = bytes.data() + from;
    for (index_t i = 1; i < size; ++i) expected[i] += i % length > 0 ? expected[i - 1] : 0;
    for (index_t i = size - 1; i > 0; --i) expected[i - 1] += i % length > 0 ? expected[i] : 0;
    REQUIRE_SAME(data.read(), bytes);
  }
}

TEST_CASE("short rows and columns need no scratch memory") {
  require_gpu();
  const gpu_array<std::uint8_t> bytes(3'000'000);
  const gpu_array<float> numbers(3'000'000);
  recording_allocator allocator;
  myscan::scan(myscan::par(allocator), bytes.begin(), bytes.end(), bytes.begin(), myscan::along(100, 3));
  myscan::scan(myscan::par(allocator), numbers.begin(), numbers.end(), numbers.begin(), myscan::along(1000, 1));
  REQUIRE(allocator.allocations == 0);
}

TEST_CASE("columns past 2^32 items", "[large]") {
  require_gpu();
  constexpr index_t size = index_t{3 * 7 * 1001} * 210'000;
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &all_bytes));
  if (free_bytes < size + size / 8) SKIP("the GPU has too little free memory");

  const gpu_array<std::uint8_t> data(size);
  const gpu_counter wrong;
  for (const auto& [length, stride] : {std::pair<index_t, index_t>{7, 3}, {size / 3, 3}, {3, size / 3}, {700, 1001}}) {
    check(cudaMemset(data.begin(), 1, size));
    myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::along(length, stride));
    for_each_index(nullptr, size, count_wrong_rows{data.begin(), length, stride, wrong.begin()});
  }
  REQUIRE(wrong.value() == 0);
}
