// Selections on the GPU: types, plans, iterators, user code and lengths. compat/ has every overload.
#include <thrust/device_vector.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/partition.h>

#include <future>

#include "../support/objects.hpp"
#include "../support/plans.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

/// `Bytes` bytes with no alignment, of which the first decides its fate.
template <int Bytes>
struct record : bystander::neighbour {
  std::uint8_t bytes[Bytes];

  record(index_t i, bool marked) {
    for (int b = 0; b < Bytes; ++b) bytes[b] = static_cast<std::uint8_t>(noise(i * 3 + b));
    bytes[0] = bytes[0] << 1 | (marked ? 1 : 0);
  }
  bool operator==(const record& other) const { return std::memcmp(bytes, other.bytes, Bytes) == 0; }
};

struct is_marked : bystander::neighbour {
  template <int Bytes>
  __host__ __device__ bool operator()(const record<Bytes>& r) const {
    return (r.bytes[0] & 1) != 0;
  }
};

/// A marked record starts a run.
struct continues_run {
  template <class T>
  __host__ __device__ bool operator()(const T& /*previous*/, const T& current) const {
    return !is_marked{}(current);
  }
};

/// Marks in stretches of many lengths, each with a share of its own, from none to all.
std::vector<bool> random_flags(rng& random, index_t size) {
  std::vector<bool> flags;
  while (static_cast<index_t>(flags.size()) < size) {
    const index_t share = std::array{0, 1, 50, 99, 100, 100}[random() % 6];
    for (index_t i = 1 + any_size(random, 16); i > 0; --i) flags.push_back(below(random, 100) < share);
  }
  flags.resize(size);
  return flags;
}

/// A partition into misaligned outputs, and `unique` in place.
template <int Bytes>
void check_records(rng& random, index_t size) {
  using item = record<Bytes>;
  CAPTURE(Bytes, size);
  const std::vector<bool> flags = random_flags(random, size);
  std::vector<item> items = tabulate(size, [&](index_t i) { return item(i, flags[i]); });
  const index_t kept = std::count(flags.begin(), flags.end(), true);
  const index_t gap = below(random, 3);

  std::vector<item> parts(size + 2 * gap + 1, item(-1, false));
  const gpu_array<item> in(items);
  const gpu_array<item> out(parts);
  const auto ends = thrust::partition_copy(myscan::par, in.begin(), in.end(), out.begin() + gap,
                                           out.begin() + kept + 2 * gap, is_marked{});
  std::partition_copy(items.begin(), items.end(), parts.begin() + gap, parts.begin() + kept + 2 * gap, is_marked{});
  REQUIRE((ends.first == out.begin() + gap + kept && ends.second == out.end() - 1));
  REQUIRE_SAME(out.read(), parts);

  const index_t skipped = std::min(gap, size);
  const item* const end = thrust::unique(myscan::par, in.begin() + skipped, in.end(), continues_run{});
  index_t runs = skipped;
  for (index_t i = skipped; i < size; ++i) {
    if (i == skipped || flags[i]) items[runs++] = items[i];
  }
  REQUIRE(end == in.begin() + runs);
  REQUIRE_SAME(in.read(), items);
}

template <int Bytes>
void check_records() {
  rng random(Bytes);
  const index_t tile = tile_items<record<Bytes>>(true);
  for (const index_t size : {index_t{1}, index_t{33}, tile - 1, tile, tile + 1, 33 * tile + 1, 70 * tile}) {
    check_records<Bytes>(random, size);
  }
  if (Bytes > myscan::detail::order::largest_medium_type) return;
  for_each_plan([&] { check_records<Bytes>(random, forced_size<record<Bytes>>(true)); });
}

/// Changes the last byte of a record after it has looked at the first.
struct ages {
  template <int Bytes>
  __host__ __device__ bool operator()(record<Bytes>& r) const {
    const bool marked = is_marked{}(r);
    r.bytes[Bytes - 1] += 2;
    return marked;
  }
};

template <int Bytes>
void check_aging() {
  CAPTURE(Bytes);
  constexpr index_t size = 100'001;
  std::vector<record<Bytes>> items = tabulate(size, [](index_t i) { return record<Bytes>(i, noise(i) % 3 == 0); });
  const gpu_array<record<Bytes>> in(items);
  const gpu_array<record<Bytes>> out(size);
  const index_t kept = std::count_if(items.begin(), items.end(), is_marked{});
  thrust::partition_copy(myscan::par, in.begin(), in.end(), out.begin(), out.begin() + kept, ages{});
  REQUIRE_SAME(in.read(), items);
  std::for_each(items.begin(), items.end(), ages{});
  std::stable_partition(items.begin(), items.end(), is_marked{});
  REQUIRE_SAME(out.read(), items);
}

/// Counts its calls, and those with an item that the input lacks. Wrecks its operands.
struct watchful_test {
  unsigned* calls;
  unsigned* faults;

  __device__ only_explicitly<bool> operator()(int& x) {
    atomicAdd(calls, 1);
    if (x <= 0) atomicAdd(faults, 1);
    return {cuda::std::exchange(x, 0) % 3 == 0};
  }
  __device__ only_explicitly<bool> operator()(int& previous, int& current) {
    if (previous + 1 != current) atomicAdd(faults, 1);
    previous = 0;
    return (*this)(current);
  }
};

struct large {
  unsigned words[80];
  __host__ __device__ large() : words{} {}
  explicit large(affine a) : words{a.scale, a.shift} {}
  [[nodiscard]] __host__ __device__ affine map() const { return {words[0], words[1]}; }
};

struct has_odd_shift {
  template <class T>
  __host__ __device__ bool operator()(const T& x) const {
    return x.map().shift % 2 != 0;
  }
};

/// Reads nothing, and counts the items that go to the wrong place.
struct placing_check {
  index_t step;
  unsigned* faults;
  index_t place = 0;

  __host__ __device__ placing_check operator+(index_t count) const { return {step, faults, place + count}; }
  __device__ void operator++() { ++place; }
  __device__ placing_check operator[](index_t i) const { return *this + i; }
  __device__ placing_check operator*() const { return *this; }
  __device__ void operator=(index_t item) const {  // NOLINT(misc-unconventional-assign-operator)
    if (item != place * step) atomicAdd(faults, 1);
  }
};

}  // namespace

TEST_CASE("selections of items of every width, under every plan") {
  require_gpu();
  check_records<1>();
  check_records<2>();
  check_records<4>();
  check_records<7>();
  check_records<64>();
  check_records<200>();
}

TEST_CASE("selections in place, on inputs that fill the GPU") {
  require_gpu();
  rng random(5);
  const index_t size = 3 * long_size<unsigned>(true);
  for (const index_t dropped : {index_t{1}, index_t{20'000}, size / 2}) {
    std::vector<unsigned> items = tabulate(size, [](index_t i) { return static_cast<unsigned>(i * 4); });
    for (index_t i = 0; i < dropped; ++i) items[below(random, dropped * 2)] |= 2;
    for (const bool yields : {false, true}) {
      CAPTURE(dropped, yields);
      const gpu_array<unsigned> data(items);
      const auto remove = [&](const auto& policy) {
        return thrust::remove_if(policy, data.begin(), data.end(), data.begin(), has_bit{2});
      };
      const unsigned* const end = yields ? remove(myscan::par.yielding()) : remove(myscan::par);
      std::vector<unsigned> expected = items;
      REQUIRE(end - data.begin() == std::remove_if(expected.begin(), expected.end(), has_bit{2}) - expected.begin());
      REQUIRE_SAME(data.read(), expected);
    }
  }
}

TEST_CASE("a selection's predicate sees each real item once, and may wreck it") {
  require_gpu();
  const auto check_size = [](index_t size) {
    CAPTURE(size);
    const gpu_array<int> in(tabulate(size, [](index_t i) { return static_cast<int>(i + 1); }));
    const gpu_array<int> out(size);
    const gpu_counter calls;
    const gpu_counter faults;
    const watchful_test test{calls.begin(), faults.begin()};
    const std::vector<int> thirds = tabulate(size / 3, [](index_t i) { return static_cast<int>(3 * i + 3); });
    REQUIRE_SAME(out.read(0, thrust::copy_if(myscan::par, in.begin(), in.end(), out.begin(), test) - out.begin()),
                 std::vector<int>(size / 3, 0));
    REQUIRE_SAME(
        out.read(0, thrust::copy_if(myscan::par, in.begin(), in.end(), in.begin(), out.begin(), test) - out.begin()),
        thirds);
    REQUIRE(thrust::unique_copy(myscan::par, in.begin(), in.end(), out.begin(), test) == out.end() - size / 3);
    REQUIRE(calls.value() == 3 * size - 1);
    REQUIRE(faults.value() == 0);
  };
  for (const index_t size : {1, 29, 897, 7169}) check_size(size);
  for_each_plan([&] { check_size(forced_size<int>(true)); });
}

TEST_CASE("what a predicate does to its item reaches both outputs, at every width") {
  require_gpu();
  check_aging<1>();
  check_aging<2>();
  check_aging<7>();
  check_aging<64>();

  const gpu_array<std::uint8_t> lives(
      tabulate(100'000, [](index_t i) { return static_cast<std::uint8_t>(i % 4 + 1); }));
  const auto expires = [] __device__(std::uint8_t& life) { return --life == 0; };
  REQUIRE(thrust::remove_if(myscan::par, lives.begin(), lives.end(), expires) == lives.begin() + 75'000);
  REQUIRE_SAME(lives.read(0, 75'000), tabulate(75'000, [](index_t i) { return i % 3 + 1; }));
}

TEST_CASE("selections assign objects, and leave those that tiles cannot hold to Thrust") {
  require_gpu();
  const auto require_selected = [](auto prototype, bool ours, auto select) {
    using T = decltype(prototype);
    const std::vector<T> items = tabulate(20'000, [](index_t i) { return T(affine::at(i)); });
    std::vector<T> expected(items.size(), prototype);
    const gpu_array<T> in(items);
    const gpu_array<T> out(expected);
    const planning seen;
    select(myscan::par, in.begin(), in.end(), out.begin(), has_odd_shift{});
    std::copy_if(items.begin(), items.end(), expected.begin(), has_odd_shift{});
    REQUIRE(first_difference(out.read(), expected, [](const T& a, const T& b) { return a.map() == b.map(); }) ==
            nowhere);
    REQUIRE(seen.plans.empty() != ours);
  };
  const gpu_array<int> count(1);  // Thrust's own loop would take the address of a `guarded`
  require_selected(guarded<0>(affine(1, 1)), true,
                   [&](auto... args) { myscan::copy_if(args..., myscan::count_to(count.begin())); });
  require_selected(large(), false, [](auto... args) { thrust::copy_if(args...); });
}

TEST_CASE("selections through zips, reversed bytes, conversions and device lambdas") {
  require_gpu();
  const index_t size = long_size<std::uint8_t>(true) / 2;
  const std::vector<std::uint8_t> items = tabulate(size, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
  const thrust::device_vector<std::uint8_t> in(items);
  const auto is_low = [](std::uint8_t x) { return x < 100; };

  thrust::device_vector<std::uint8_t> halves(size);
  std::vector<std::uint8_t> expected(size);
  thrust::partition_copy(myscan::par, in.rbegin(), in.rend(), halves.begin(), halves.rbegin(),
                         [] __device__(std::uint8_t x) { return x < 100; });
  std::partition_copy(items.rbegin(), items.rend(), expected.begin(), expected.rbegin(), is_low);
  REQUIRE_SAME(thrust::host_vector<std::uint8_t>(halves), expected);

  thrust::device_vector<double> wide(size);
  thrust::device_vector<index_t> places(size);
  const auto pairs = thrust::make_zip_iterator(in.begin(), thrust::counting_iterator<int>(0));
  const auto out = thrust::make_zip_iterator(wide.begin(), places.begin());
  const index_t count =
      thrust::copy_if(myscan::par, pairs, pairs + size, in.begin(), out, thrust::placeholders::_1 < 100) - out;
  REQUIRE(count == std::count_if(items.begin(), items.end(), is_low));
  const thrust::host_vector<double> values(wide.begin(), wide.begin() + count);
  const thrust::host_vector<index_t> sources(places.begin(), places.begin() + count);
  REQUIRE(std::adjacent_find(sources.begin(), sources.end(), std::greater_equal<>{}) == sources.end());
  REQUIRE(first_difference(sources, values, [&](index_t i, double x) { return items[i] == x && x < 100; }) == nowhere);
}

TEST_CASE("selections and reductions of more than 2^32 items") {
  require_gpu();
  constexpr index_t size = (index_t{1} << 33) + 54'321;
  const thrust::counting_iterator<index_t> numbers(0);
  const gpu_counter faults;
  const auto is_even = [] __device__(index_t i) { return i % 2 == 0; };
  const placing_check evens{2, faults.begin()};
  REQUIRE(thrust::copy_if(myscan::par, numbers, numbers + size, evens, is_even).place == size / 2 + 1);

  const auto first_of_two = [] __device__(index_t previous, index_t /*current*/) { return previous % 2 == 0; };
  const auto ends = thrust::reduce_by_key(myscan::par, numbers, numbers + size, numbers,
                                          thrust::make_discard_iterator(), evens, first_of_two, ::cuda::minimum<>{});
  REQUIRE(ends.second.place == size / 2 + 1);
  REQUIRE(faults.value() == 0);
}

TEST_CASE(
    "each form with a count is one kernel in a graph, or two for a partition in place, and Thrust's form refuses a "
    "capture") {
  require_gpu();
  rng random(9);
  const selection_data data(random, 100'000);
  const stream s;
  for_each_selection([&](const char* name, const auto& call) {
    CAPTURE(name);
    const auto expected = data.outcome_of<gpu_array>(call, myscan::par);
    const gpu_array<unsigned> all(data.all);
    const gpu_array<index_t> count(1);
    const graph g(s, [&] {
      REQUIRE_THROWS_AS(data.run(call, returning_ends{}, myscan::par_nosync.on(s), all.begin()), thrust::system_error);
      data.run(call, myscan::count_to(count.begin()), myscan::par_nosync.on(s), all.begin());
    });
    const bool parts_in_place = std::strstr(name, "partition(") != nullptr;
    REQUIRE((parts_in_place ? g.kernel_names().size() == 3 : g.is_one_myscan_kernel()));
    g.launch(s);
    check(cudaStreamSynchronize(s));
    REQUIRE(count.read()[0] == expected.ends.first % data.pitch);
    REQUIRE_SAME(all.read(), expected.all);
  });
}

TEST_CASE("each thread gets its own count, also after a reset of the device") {
  require_gpu();
  const auto counts_right = [](int size) {
    const stream s;
    const thrust::counting_iterator<unsigned> numbers(0);
    const thrust::discard_iterator<> out;
    bool right = true;
    for (int call = 0; call < 200; ++call) {
      right &= thrust::remove_copy(myscan::par.on(s), numbers, numbers + size + call, out, 3U) - out == size + call - 1;
    }
    return right;
  };
  for (int round = 0; round < 2; ++round) {
    auto threads = tabulate(8, [&](index_t t) { return std::async(std::launch::async, counts_right, 10 + 3000 * t); });
    for (auto& thread : threads) REQUIRE(thread.get());
    check(cudaDeviceReset());
  }
}

TEST_CASE("selections take scratch memory from the policy's allocator, and choose a side as scans do") {
  require_gpu();
  std::vector<unsigned> items = tabulate(100'000, [](index_t i) { return static_cast<unsigned>(i % 4); });
  const gpu_array<unsigned> data(items);
  recording_allocator allocator;
  myscan::release_workspaces();
  REQUIRE(thrust::remove(myscan::par(allocator), data.begin(), data.end(), 3U) == data.begin() + 75'000);
  REQUIRE((allocator.allocations == 1 && allocator.held.empty() && !allocator.mismatched));
  REQUIRE(myscan::workspace_bytes() == 0);

  unsigned* const nowhere_to_write = nullptr;
  REQUIRE(thrust::copy_if(myscan::par, data.begin(), data.end(), nowhere_to_write, has_bit{8}) == nullptr);
  REQUIRE(thrust::remove(myscan::par, items.data(), items.data() + 8, 3U) == items.data() + 6);
  REQUIRE_THROWS_AS(thrust::remove_copy(myscan::par, items.begin(), items.end(), data.begin(), 3U),
                    std::invalid_argument);
}
