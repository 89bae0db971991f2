// Reductions by key, and scans that count their segments.
#include <cuda_fp16.h>

#include "../support/plans.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

struct add_floats {
  __host__ __device__ float operator()(float a, float b) const { return a + b; }
};

/// Too large for tiles.
struct bulky : affine {
  unsigned padding[70] = {};
  __host__ __device__ explicit bulky(affine a) : affine(a) {}
  static bulky at(index_t i) { return bulky(affine::at(i)); }
};

/// A key of several words.
template <int Words>
struct long_key {
  int words[Words];

  static long_key of(int label) {
    long_key key{};
    key.words[0] = key.words[Words - 1] = label;
    return key;
  }
  __host__ __device__ bool operator==(const long_key& other) const {
    return words[0] == other.words[0] && words[Words - 1] == other.words[Words - 1];
  }
};

template <class Key, class Make>
void check_keys(Make make) {
  rng random(sizeof(Key));
  for (const index_t mean : {1, 2, 6, 100}) {
    CAPTURE(sizeof(Key), mean);
    const std::vector<int> labels = keys_for(random_offsets(random, forced_size<affine>(true), mean));
    const auto size = static_cast<index_t>(labels.size());
    const std::vector<Key> keys = tabulate(size, [&](index_t i) { return make(labels[i]); });
    const std::vector<affine> values = tabulate(size, affine::at);
    std::vector<Key> expected_keys = keys;
    std::vector<affine> expected = values;
    const ::cuda::std::equal_to<Key> same;
    thrust::reduce_by_key(thrust::seq, keys.begin(), keys.end(), values.begin(), expected_keys.begin(),
                          expected.begin(), same, compose{});
    const gpu_array<Key> in(keys);
    for_each_plan([&] {
      const gpu_array<Key> out(keys);
      const gpu_array<affine> totals(values);
      thrust::reduce_by_key(myscan::par, in.begin(), in.end(), totals.begin(), out.begin(), totals.begin(), same,
                            compose{});
      REQUIRE_SAME(out.read(), expected_keys);
      REQUIRE_SAME(totals.read(), expected);
    });
    const gpu_array<affine> totals(values);
    thrust::reduce_by_key(myscan::par, in.begin(), in.end(), totals.begin(), in.begin(), totals.begin(), same,
                          compose{});
    REQUIRE_SAME(in.read(), expected_keys);
    REQUIRE_SAME(totals.read(), expected);
  }
}

/// Requires each total to be the last result of its segment's scan by key, bit for bit.
template <class T, class Op>
void check_against_scan(rng& random, index_t size, index_t mean, Op op) {
  CAPTURE(sizeof(T), size, mean);
  const std::vector<int> labels = keys_for(random_offsets(random, size, mean));
  const gpu_array<int> keys(labels);
  const gpu_array<T> values(
      tabulate(size, [](index_t i) { return T(rough_float(i) / (sizeof(T) == 2 ? 4096.0F : 3.0F)); }));
  const gpu_array<T> scanned(size);
  thrust::inclusive_scan_by_key(myscan::par, keys.begin(), keys.end(), values.begin(), scanned.begin(),
                                ::cuda::std::equal_to<int>{}, op);
  const std::vector<T> results = scanned.read();
  std::vector<T> expected;
  std::vector<int> expected_keys;
  for (index_t i = 0; i < size; ++i) {
    if (i + 1 < size && labels[i] == labels[i + 1]) continue;
    expected.push_back(results[i]);
    expected_keys.push_back(labels[i]);
  }

  const auto count = static_cast<index_t>(expected.size());
  const gpu_array<int> keys_out(count);
  const gpu_array<T> totals(count);
  const auto ends = thrust::reduce_by_key(myscan::par, keys.begin(), keys.end(), values.begin(), keys_out.begin(),
                                          totals.begin(), ::cuda::std::equal_to<int>{}, op);
  REQUIRE((ends.first == keys_out.end() && ends.second == totals.end()));
  REQUIRE_SAME(keys_out.read(), expected_keys);
  REQUIRE_SAME_BITS(totals.read(), expected);
}

template <class T, class Op>
void check_against_scan(Op op) {
  rng random(sizeof(T));
  for (const index_t size : boundary_sizes<T>(true)) {
    if (size > 0) check_against_scan<T>(random, size, 1 + any_size(random, 20), op);
  }
  for (const index_t mean : {1, 8, 3'000'000}) check_against_scan<T>(random, long_size<T>(true), mean, op);
  for_each_plan([&] { check_against_scan<T>(random, forced_size<T>(true), 1 + any_size(random, 16), op); });
}

}  // namespace

TEST_CASE("each total of a reduction is the last result of its segment's scan by key") {
  require_gpu();
  check_against_scan<float>(::cuda::std::plus<float>{});
  check_against_scan<double>(::cuda::std::plus<double>{});
  check_against_scan<__half>(::cuda::std::plus<__half>{});
  check_against_scan<float>(add_floats{});
}

TEST_CASE("a reduction writes keys of every width, in place too, in runs whose keys registers can hold and cannot") {
  require_gpu();
  check_keys<char>([](int label) { return static_cast<char>(label); });
  check_keys<long_key<2>>(long_key<2>::of);
  check_keys<long_key<5>>(long_key<5>::of);
  check_keys<long_key<25>>(long_key<25>::of);
}

TEST_CASE("a reduction may overwrite zipped keys and its values, from before their start") {
  require_gpu();
  rng random(2);
  const index_t size = 2 * long_size<int>(true);
  constexpr index_t lead = 5;
  std::vector<int> keys(lead + size);
  for (index_t i = 1; i < lead + size; ++i) keys[i] = keys[i - 1] + (below(random, 100) > 0 ? 1 : 0);
  std::vector<int> values = tabulate(lead + size, [](index_t i) { return static_cast<int>(noise(i) % 1000); });
  const gpu_array<int> gpu_keys(keys);
  const gpu_array<int> gpu_values(values);
  const auto reduce = [&](const auto& policy, auto k, auto v) {
    return thrust::reduce_by_key(policy, k + lead, k + lead + size, v + lead, k, v).first - k;
  };
  REQUIRE(reduce(myscan::par, thrust::make_zip_iterator(gpu_keys.begin(), gpu_keys.begin()), gpu_values.begin()) ==
          reduce(thrust::seq, keys.begin(), values.begin()));
  REQUIRE_SAME(gpu_keys.read(), keys);
  REQUIRE_SAME(gpu_values.read(), values);
}

TEST_CASE("run-length encoding") {
  require_gpu();
  rng random(4);
  const auto check_size = [&](index_t size) {
    std::vector<index_t> offsets = random_offsets(random, size, 1 + any_size(random, 14));
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    const auto runs = static_cast<index_t>(offsets.size()) - 1;
    CAPTURE(size, runs);
    const gpu_array<int> keys(keys_for(offsets));
    const gpu_array<int> keys_out(runs);
    const gpu_array<int> lengths(runs);
    REQUIRE(thrust::reduce_by_key(myscan::par, keys.begin(), keys.end(), thrust::make_constant_iterator(3),
                                  keys_out.begin(), lengths.begin())
                .second == lengths.end());
    REQUIRE_SAME(keys_out.read(), tabulate(runs, [](index_t r) { return r % 3; }));
    REQUIRE_SAME(lengths.read(), tabulate(runs, [&](index_t r) { return 3 * (offsets[r + 1] - offsets[r]); }));
  };
  for (const index_t size : boundary_sizes<int>(true)) check_size(size);
  for_each_plan([&] { check_size(forced_size<int>(true)); });
}

TEST_CASE("scans by keys and by flags have totals and a count") {
  require_gpu();
  const index_t tile = tile_items<affine>(true);
  const std::vector<index_t> sizes{0, 1, 2, 1000, tile, tile + 1, 100'000, 100'000, 700'000, long_size<affine>()};
  check_counted<gpu_array, cut::keys, true, true, start::iterator>(sizes);
  check_counted<gpu_array, cut::flags, false, false, start::none>(sizes);
  check_counted<gpu_array, cut::keys, true, true, start::value, bulky, compose_derived>(
      {0, 1, 33, 5000, 300'000, 300'000});
  for_each_plan([] { check_counted<gpu_array, cut::keys, true, true, start::iterator>({forced_size<affine>(true)}); });
}

TEST_CASE("a recurrence by flags has its final states, and a scan may have a count alone") {
  require_gpu();
  const gpu_array<float> a(std::vector{0.5F, 0.5F, 0.5F, 2.0F, 2.0F});
  const gpu_array<float> b(std::vector{4.0F, 1.0F, 1.0F, 1.0F, 1.0F});
  const gpu_array<int> flags(std::vector{0, 0, 1, 0, 0});
  const gpu_array<float> out(5);
  const gpu_array<float> states(2);
  myscan::linear_recurrence(myscan::par, a.begin(), a.end(), b.begin(), out.begin(), myscan::by_flags(flags.begin()),
                            myscan::total_to(states.begin()));
  REQUIRE(states.read() == std::vector{3.0F, 7.0F});

  const gpu_array<int> count(1);
  myscan::scan(myscan::par, b.begin(), b.end(), out.begin(), myscan::exclusive, myscan::by_flags(flags.begin()),
               myscan::count_to(count.begin()));
  REQUIRE(out.read() == std::vector{0.0F, 4.0F, 0.0F, 1.0F, 2.0F});
  REQUIRE(count.read()[0] == 2);
}
