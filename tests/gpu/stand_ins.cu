// What the stand-ins for CUB's selections and reductions, and partitions in place, add to the kernels: every width of
// item, every plan, and long inputs. compat/ compares each overload with CUB's.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/partition.h>

#include <numeric>

#include "../support/listed.cuh"
#include "../support/plans.cuh"

using namespace test;

namespace {

/// Its first unit is its kind, and the others tell it from items of that kind.
template <class Unit, int Count>
struct sorted_item : bystander::neighbour {
  Unit units[Count];

  static sorted_item at(index_t i, index_t run) {
    sorted_item item{};
    for (int k = 0; k < Count; ++k) item.units[k] = static_cast<Unit>(noise(k == 0 ? i / run : i + k));
    return item;
  }
};

struct kind_is {
  unsigned wanted;
  template <class T>
  __host__ __device__ bool operator()(const T& item) const {
    return item.units[0] % 3 == wanted;
  }
};

struct same_kind {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    return a.units[0] % 3 == b.units[0] % 3;
  }
};

template <class T>
void require_parts(index_t size, index_t run) {
  CAPTURE(sizeof(T), size, run);
  const auto items = tabulate(size, [&](index_t i) { return T::at(i, run); });
  std::vector<T> sorted = items;
  const auto seconds = std::stable_partition(sorted.begin(), sorted.end(), kind_is{0});
  const index_t kept = seconds - sorted.begin();
  const gpu_array<T> in(items);
  const gpu_array<T> out(items);
  const gpu_array<index_t> counts(2);

  REQUIRE(thrust::stable_partition(myscan::par, out.begin(), out.end(), kind_is{0}) == out.begin() + kept);
  REQUIRE_SAME_BITS(out.read(), sorted);

  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DevicePartition::If(storage, bytes, in.begin(), out.begin(), counts.begin(), size, kind_is{0});
  });
  std::vector<T> turned = sorted;
  std::reverse(turned.begin() + kept, turned.end());
  REQUIRE_SAME_BITS(out.read(), turned);

  const index_t two = std::stable_partition(seconds, sorted.end(), kind_is{1}) - sorted.begin();
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DevicePartition::If(storage, bytes, in.begin(), out.begin(), out.begin() + kept, out.begin() + two,
                                       counts.begin(), size, kind_is{0}, kind_is{1});
  });
  REQUIRE(counts.read() == std::vector{kept, two - kept});
  REQUIRE_SAME_BITS(out.read(), sorted);

  const gpu_array<T> values(size);
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DeviceSelect::UniqueByKey(storage, bytes, in.begin(), in.begin(), out.begin(), values.begin(),
                                             counts.begin(), size, same_kind{});
  });
  std::vector<T> heads;
  std::unique_copy(items.begin(), items.end(), std::back_inserter(heads), same_kind{});
  REQUIRE_SAME_BITS(out.read(0, counts.read()[0]), heads);
  REQUIRE_SAME_BITS(values.read(0, counts.read()[0]), heads);
}

template <class T>
void require_parts() {
  for (const index_t size : {index_t{1}, index_t{1000}, tile_items<T>(true), tile_items<T>(true) + 1})
    require_parts<T>(size, 1);
  require_parts<T>(long_size<T>(true) / 2, 700);
  require_parts<T>(long_size<T>(true) / 8, 1);
  for_each_plan([] { require_parts<T>(forced_size<T>() / 4, 2); });
}

template <int Words>
struct padded_map : affine {
  unsigned padding[Words] = {};
  __host__ __device__ explicit padded_map(affine a) : affine(a) {}
  static padded_map at(index_t i) { return padded_map(affine::at(i)); }
};

/// Counts the calls that get the `poison` of the gaps, whose scale is even.
struct watchful_compose {
  unsigned* faults;
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
#ifdef __CUDA_ARCH__
    if (a.scale % 2 == 0 || b.scale % 2 == 0) atomicAdd(faults, 1);
#endif
    return T(compose{}(a, b));
  }
};

template <class T, class Op>
void require_totals(const segment_list<>& list, const std::vector<T>& items, const T& init, Op op) {
  CAPTURE(sizeof(T), list.count(), list.room);
  const gpu_array<T> in(items);
  const gpu_array<T> out(list.count());
  const gpu_array<int> begins(list.begins);
  const gpu_array<int> ends(list.ends);
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DeviceSegmentedReduce::Reduce(storage, bytes, in.begin(), out.begin(), list.count(), begins.begin(),
                                                 ends.begin(), op, init);
  });
  REQUIRE_SAME(out.read(), tabulate(list.count(), [&](index_t s) {
                 return std::accumulate(items.begin() + list.begins[s],
                                        items.begin() + std::max(list.begins[s], list.ends[s]), init, op);
               }));
}

template <class T>
void require_ordered_totals(rng& random, index_t size, index_t mean) {
  for (const placing place : all_placings) {
    const segment_list list(random, random_offsets(random, size, mean), place);
    const gpu_counter faults;
    require_totals(list, list.written(std::vector<T>(list.room, T(affine(2, 2))), tabulate(list.room, T::at), false),
                   T::at(-5), watchful_compose{faults.begin()});
    REQUIRE(faults.value() == 0);
  }
}

struct remainder_is {
  index_t wanted;
  __device__ bool operator()(index_t i) const { return i % 1'000'000'000 == wanted; }
};

}  // namespace

TEST_CASE("partitions and UniqueByKey of items of every width, under every plan") {
  require_gpu();
  require_parts<sorted_item<std::uint8_t, 1>>();
  require_parts<sorted_item<std::uint8_t, 3>>();
  require_parts<sorted_item<std::uint64_t, 1>>();
  require_parts<sorted_item<unsigned, 16>>();
  require_parts<sorted_item<unsigned, 31>>();
}

TEST_CASE("a partition in place that the cache cannot hold leaves no memory behind", "[large]") {
  require_gpu();
  using item = sorted_item<unsigned, 16>;
  auto items = tabulate(4'500'000, [](index_t i) { return item::at(i, 5); });
  const gpu_array<item> data(items);
  const stream s;
  myscan::release_workspaces();
  thrust::stable_partition(myscan::par.on(s), data.begin(), data.end(), kind_is{0});
  std::stable_partition(items.begin(), items.end(), kind_is{0});
  REQUIRE_SAME_BITS(data.read(), items);
  REQUIRE(myscan::workspace_bytes() == 0);
}

TEST_CASE("ReduceByKey may write wide keys over its values, in storage that was sized with null pointers") {
  require_gpu();
  using wide = padded_map<1>;
  constexpr index_t runs = 400'000;
  const gpu_array<index_t> count(1);
  for (const bool over_values : {false, true}) {
    const gpu_array<wide> keys(tabulate(2 * runs, [](index_t i) { return wide::at(~(i / 2)); }));
    const gpu_array<wide> values(tabulate(2 * runs, wide::at));
    const gpu_array<wide> apart(2 * runs);
    const gpu_array<wide>& keys_out = over_values ? values : apart;
    in_two_phases([&](void* storage, std::size_t& bytes) {
      const auto at = [&](const gpu_array<wide>& array) { return storage == nullptr ? nullptr : array.begin(); };
      return myscan::DeviceReduce::ReduceByKey(storage, bytes, at(keys), at(keys_out), at(values), at(keys),
                                               count.begin(), compose_derived{}, 2 * runs);
    });
    REQUIRE(count.read()[0] == runs);
    REQUIRE_SAME(keys_out.read(0, runs), tabulate(runs, [](index_t run) { return wide::at(~run); }));
    REQUIRE_SAME(keys.read(0, runs),
                 tabulate(runs, [](index_t run) { return compose{}(affine::at(2 * run), affine::at(2 * run + 1)); }));
  }
}

TEST_CASE("a segmented reduction keeps the order of its items, and its operator sees only those") {
  require_gpu();
  rng random(5);
  for (const index_t mean : {1, 3, 40, 1000, 200'000}) {
    require_ordered_totals<affine>(random, mean == 1000 ? long_size<affine>(true) : 700'000, mean);
    require_ordered_totals<padded_map<14>>(random, 100'000, mean);
    require_ordered_totals<padded_map<48>>(random, 30'000, mean);
    const segment_list list(random, random_offsets(random, 3'000'000, mean), placing::gaps);
    require_totals(list, tabulate(list.room, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); }),
                   std::uint8_t{9}, ::cuda::std::plus<std::uint8_t>{});
  }
  for_each_plan([&] { require_ordered_totals<affine>(random, forced_size<affine>(), 50); });
}

TEST_CASE("a segmented sum of floats has the same bits on every run, and under every plan") {
  require_gpu();
  rng random(6);
  const segment_list list(random, random_offsets(random, forced_size<float>(), 20'000), placing::packed);
  const gpu_array<float> in(tabulate(list.room, rough_float));
  const gpu_array<int> begins(list.begins);
  const gpu_array<int> ends(list.ends);
  const auto sums = [&] {
    const gpu_array<float> out(list.count());
    in_two_phases([&](void* storage, std::size_t& bytes) {
      return myscan::DeviceSegmentedReduce::Sum(storage, bytes, in.begin(), out.begin(), list.count(), begins.begin(),
                                                ends.begin());
    });
    return out.read();
  };
  const std::vector<float> first = sums();
  for_each_plan([&] { REQUIRE_SAME_BITS(sums(), first); });
}

TEST_CASE("a partition in three and a segmented sum of more than 2^32 items") {
  require_gpu();
  constexpr index_t size = (index_t{1} << 32) + 5;
  const thrust::counting_iterator<index_t> items(0);
  const gpu_array<index_t> out(12);
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DevicePartition::If(storage, bytes, items, out.begin() + 2, out.begin() + 7,
                                       thrust::make_discard_iterator(), out.begin(), size, remainder_is{1},
                                       remainder_is{2});
  });
  REQUIRE(out.read(0, 2) == std::vector<index_t>{5, 5});
  REQUIRE((out.read()[6] == 4'000'000'001 && out.read()[11] == 4'000'000'002));

  const gpu_array<index_t> offsets(std::vector<index_t>{0, size - 2, size});
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DeviceSegmentedReduce::Max(storage, bytes, items, out.begin(), 2, offsets.begin(),
                                              offsets.begin() + 1);
  });
  REQUIRE(out.read(0, 2) == std::vector{size - 3, size - 1});
}
