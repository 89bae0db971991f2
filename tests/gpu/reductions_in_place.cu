// Reductions by key whose outputs lie over their inputs.
#include <thrust/iterator/permutation_iterator.h>

#include "../support/driver.cuh"
#include "../support/fenced.cuh"
#include "../support/plans.cuh"
#include "../support/watchdog.hpp"

using namespace test;

namespace {

/// Keys that rise at about one item in `mean`. With 0 they rise at all, and with -1 at all but a few.
std::vector<unsigned> rising_keys(rng& random, index_t size, index_t mean) {
  unsigned key = 0;
  return tabulate(size, [&](index_t /*i*/) {
    return key += mean == 0 || (mean < 0 ? below(random, 100) > 0 : below(random, mean) == 0) ? 1 : 0;
  });
}

struct reads_array {
  const unsigned* items;
  __host__ __device__ unsigned operator()(index_t i) const { return items[i]; }
};

/// The same key in each of several words.
struct repeated_key {
  unsigned words[5];
  // NOLINTNEXTLINE(google-explicit-constructor)
  __host__ __device__ repeated_key(unsigned key) : words{key, key, key, key, key} {}
  __host__ __device__ operator unsigned() const { return words[4]; }  // NOLINT(google-explicit-constructor)
  __host__ __device__ bool operator==(const repeated_key& other) const { return words[0] == other.words[0]; }
};

struct reads_wide_key {
  const unsigned* items;
  __host__ __device__ repeated_key operator()(index_t i) const { return items[i]; }
};

/// One array with four regions: keys, values and two that are free. Each output starts at most `lead` before one.
template <class Reduce>
void check_every_overlap(Reduce reduce) {
  constexpr index_t lead = 20'000;
  struct target {
    int region;
    index_t offset;
  };
  // Thrust's kernel also allows an output one item into the values.
  const std::pair<target, target> layouts[] = {
      {{0, 0}, {1, 0}},  {{1, 0}, {0, 0}},  {{0, -5}, {3, 0}}, {{2, 0}, {0, -lead}},
      {{1, -1}, {3, 0}}, {{2, 0}, {1, -5}}, {{0, 0}, {1, 1}},  {{1, 1}, {0, -1}},
  };
  rng random(2);
  for (const index_t mean : {0, -1, 8, 5000}) {
    const index_t size = mean <= 0 ? 6'500'000 : 1 + any_size(random, 10) * 1000;
    const index_t pitch = size + 2 * lead;
    const std::vector<unsigned> keys = rising_keys(random, size, mean);
    const std::vector<unsigned> values = tabulate(size, [](index_t i) { return static_cast<unsigned>(noise(i)); });
    std::vector<unsigned> keys_out(size);
    std::vector<unsigned> totals(size);
    const index_t count =
        thrust::reduce_by_key(thrust::seq, keys.begin(), keys.end(), values.begin(), keys_out.begin(), totals.begin())
            .first -
        keys_out.begin();

    for (const auto& [to_keys, to_totals] : layouts) {
      const auto start_of = [&](target t) { return lead + t.region * pitch + t.offset; };
      const index_t keys_at = start_of(to_keys);
      const index_t totals_at = start_of(to_totals);
      CAPTURE(mean, size, keys_at, totals_at);
      std::vector<unsigned> all(4 * pitch, 77);
      std::copy(keys.begin(), keys.end(), all.begin() + lead);
      std::copy(values.begin(), values.end(), all.begin() + lead + pitch);
      const fenced_array<unsigned> data(all);
      fenced_allocator scratch;
      unsigned* const first = data.begin();
      REQUIRE(reduce(myscan::par(scratch), first + lead, size, first + lead + pitch, first + keys_at,
                     first + totals_at) == first + totals_at + count);
      std::copy_n(keys_out.begin(), count, all.begin() + keys_at);
      std::copy_n(totals.begin(), count, all.begin() + totals_at);
      scratch.require_fences();
      REQUIRE_SAME(data.read(), all);
    }
  }
}

/// Of 2 bytes, and no integer, so that a warp takes two warp tiles.
struct wrapped_sum {
  std::uint16_t bits;
  __host__ __device__ explicit wrapped_sum(std::uint64_t x = 0) : bits(static_cast<std::uint16_t>(x)) {}
  __host__ __device__ wrapped_sum operator+(wrapped_sum other) const { return wrapped_sum(bits + other.bits); }
  bool operator==(wrapped_sum other) const { return bits == other.bits; }
};

/// Each output replaces its input. Behind a permutation, the values might lie anywhere.
template <class Key, class Value>
void check_widths() {
  rng random(sizeof(Key));
  for (const index_t mean : {0, 2, 500}) {
    CAPTURE(sizeof(Key), sizeof(Value), mean);
    const index_t size = forced_size<Value>(true);
    const std::vector<unsigned> labels = rising_keys(random, size, mean);
    const std::vector<Key> keys(labels.begin(), labels.end());
    const std::vector<Value> values = tabulate(size, [](index_t i) { return static_cast<Value>(noise(i)); });
    std::vector<Key> expected_keys = keys;
    std::vector<Value> expected = values;
    thrust::reduce_by_key(thrust::seq, keys.begin(), keys.end(), values.begin(), expected_keys.begin(),
                          expected.begin());
    const auto require = [&](auto reach) {
      const gpu_array<Key> in(keys);
      const gpu_array<Value> totals(values);
      thrust::reduce_by_key(myscan::par, in.begin(), in.end(), reach(totals.begin()), in.begin(), totals.begin());
      REQUIRE_SAME(in.read(), expected_keys);
      REQUIRE_SAME(totals.read(), expected);
    };
    for_each_plan([&] {
      require([](Value* first) { return first; });
      require([](Value* first) { return thrust::make_permutation_iterator(first, thrust::counting_iterator<int>(0)); });
    });
  }
}

template <class Read>
auto through(const unsigned* items) {
  return thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), Read{items});
}

}  // namespace

TEST_CASE("either output of a reduction may lie over either array") {
  require_gpu();
  const watchdog limit(200);
  check_every_overlap([](auto policy, auto keys, index_t size, auto values, auto keys_out, auto totals) {
    return thrust::reduce_by_key(policy, keys, keys + size, values, keys_out, totals).second;
  });
}

TEST_CASE("either output of a reduction may lie over arrays that iterators hide") {
  require_gpu();
  const watchdog limit(200);
  check_every_overlap([](auto policy, auto keys, index_t size, auto values, auto keys_out, auto totals) {
    const auto hidden = through<reads_array>(keys);
    const auto gathered = thrust::make_permutation_iterator(values, thrust::counting_iterator<index_t>(0));
    return thrust::reduce_by_key(policy, hidden, hidden + size, gathered, keys_out, totals).second;
  });
  check_every_overlap([](auto policy, auto keys, index_t size, auto values, auto keys_out, auto totals) {
    const auto wide = through<reads_wide_key>(keys);
    return thrust::reduce_by_key(policy, wide, wide + size, values, keys_out, totals).second;
  });
}

TEST_CASE("a reduction of floats has the same bits in place, and with its keys discarded") {
  require_gpu();
  rng random(3);
  for (const index_t mean : {0, 2, 7168, 3'000'000}) {
    CAPTURE(mean);
    const index_t size = 6'000'000;
    const std::vector<unsigned> labels = rising_keys(random, size, mean);
    const std::vector<float> items = tabulate(size, rough_float);
    const gpu_array<unsigned> keys(labels);
    const gpu_array<unsigned> keys_out(size);
    const gpu_array<float> values(items);
    const gpu_array<float> totals(size);
    const auto reduce = [&](auto first_key, float* first_value, auto to_keys, float* to_totals) {
      const auto ends =
          thrust::reduce_by_key(myscan::par, first_key, first_key + size, first_value, to_keys, to_totals);
      return read_items(to_totals, ends.second - to_totals);
    };
    const std::vector<float> expected = reduce(keys.begin(), values.begin(), keys_out.begin(), totals.begin());

    const gpu_array<float> shifted(size + 1);
    check(cudaMemcpy(shifted.begin(), values.begin(), size * sizeof(float), cudaMemcpyDefault));
    REQUIRE_SAME_BITS(reduce(keys.begin(), shifted.begin(), thrust::discard_iterator<>{}, shifted.begin() + 1),
                      expected);
    REQUIRE_SAME_BITS(reduce(keys.begin(), values.begin(), keys.begin(), values.begin()), expected);
  }
}

TEST_CASE("a long reduction in place of narrow values") {
  require_gpu();
  rng random(5);
  const index_t size = long_size<std::uint8_t>(true);
  std::vector<unsigned> labels = rising_keys(random, size, 2);
  std::vector<std::uint8_t> items = tabulate(size, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
  const gpu_array<unsigned> keys(labels);
  const gpu_array<std::uint8_t> values(items);
  thrust::reduce_by_key(myscan::par, keys.begin(), keys.end(), values.begin(), keys.begin(), values.begin());
  thrust::reduce_by_key(thrust::seq, labels.begin(), labels.end(), items.begin(), labels.begin(), items.begin());
  REQUIRE_SAME(keys.read(), labels);
  REQUIRE_SAME(values.read(), items);
}

TEST_CASE("a reduction in place may go through an array of several mappings, or backwards") {
  require_gpu();
  constexpr std::size_t piece = 2 << 20;
  constexpr index_t size = 400'000;
  rng random(4);
  std::vector<unsigned> labels = rising_keys(random, size, -1);
  const gpu_array<unsigned> values(size);
  const gpu_array<unsigned> totals(size);
  std::vector<unsigned> expected = labels;
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  const auto count = static_cast<index_t>(expected.size());

  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  unsigned* range = nullptr;
  driver_call("cuMemAddressReserve", &range, 2 * piece, std::size_t{0}, CUdeviceptr{0}, 0ULL);
  unsigned* const keys = range + piece / sizeof(unsigned);
  for (unsigned* const at : {range, keys}) {
    CUmemGenericAllocationHandle handle{};
    driver_call("cuMemCreate", &handle, piece, &kind, 0ULL);
    driver_call("cuMemMap", at, piece, std::size_t{0}, handle, 0ULL);
    driver_call("cuMemRelease", handle);
  }
  driver_call("cuMemSetAccess", range, 2 * piece, &access, std::size_t{1});
  check(cudaMemcpy(keys, labels.data(), size * sizeof(unsigned), cudaMemcpyDefault));
  thrust::reduce_by_key(myscan::par, keys, keys + size, values.begin(), keys - 100, totals.begin());
  REQUIRE_SAME(read_items(keys - 100, count), expected);
  driver_call("cuMemUnmap", range, 2 * piece);
  driver_call("cuMemAddressFree", range, 2 * piece);

  const gpu_array<unsigned> reversed(std::vector(labels.rbegin(), labels.rend()));
  const thrust::reverse_iterator<const unsigned*> back(reversed.end());
  thrust::reduce_by_key(myscan::par, back, back + size, values.begin(), thrust::make_reverse_iterator(reversed.end()),
                        totals.begin());
  REQUIRE_SAME(reversed.read(size - count, count), std::vector(expected.rbegin(), expected.rend()));
}

TEST_CASE("a reduction in place takes keys and values of any two widths") {
  require_gpu();
  const watchdog limit(200);
  check_widths<std::uint64_t, std::uint32_t>();
  check_widths<std::uint64_t, std::uint8_t>();
  check_widths<std::uint8_t, std::uint64_t>();
  check_widths<std::uint32_t, wrapped_sum>();
  check_widths<std::uint64_t, wrapped_sum>();
  check_widths<repeated_key, std::uint32_t>();
}

TEST_CASE("keys are written first only where they spare the values, even if a short output lies just before those") {
  require_gpu();
  constexpr index_t size = 20'000;
  const gpu_array<unsigned> first(64);
  const gpu_array<unsigned> values(size);
  const gpu_array<unsigned> keys(size + 1);
  const auto may_lead = [&](unsigned* keys_out) {
    return myscan::detail::launch::keys_may_lead(myscan::detail::api::thrust_selections::reduce_by_key::describe(
        keys.begin(), keys.begin() + size, values.begin(), keys_out, values.begin()));
  };
  REQUIRE((may_lead(first.begin()) && may_lead(keys.begin())));
  REQUIRE_FALSE((may_lead(keys.begin() + 1) || may_lead(values.begin()) || may_lead(values.end() - 1)));
}
