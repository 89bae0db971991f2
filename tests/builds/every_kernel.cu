// One use of every kernel, built under each set of compiler options that changes how kernels behave. Small enough
// to run under all of compute-sanitizer's tools.
#include "../support/listed.cuh"
#include "../support/monotonic.hpp"
#include "../support/plans.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

template <int Words>
struct wide : affine {
  unsigned padding[Words] = {};
  __host__ __device__ explicit wide(affine a) : affine(a) {}
  static wide at(index_t i) { return wide(affine::at(i)); }
};

struct destructible : affine {
  __host__ __device__ explicit destructible(affine a) : affine(a) {}
  __host__ __device__ ~destructible() {}  // NOLINT(modernize-use-equals-default)
  static destructible at(index_t i) { return destructible(affine::at(i)); }
};

struct compose_wide {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return T(compose{}(a, b));
  }
};

}  // namespace

TEST_CASE("every kernel gives right results") {
  require_gpu();
  const planning seen;
  const std::vector<index_t> sizes{0, 1000, 50'000, long_size<affine>()};
  check_options<gpu_array, cut::none, false, false, start::iterator, true>(sizes);
  check_options<gpu_array, cut::keys, true, true, start::value, false>(sizes);
  check_options<gpu_array, cut::slice, false, false, start::iterator, true, wide<64>, compose_wide>(
      {0, 3, 50'000, 50'000});
  check_options<gpu_array, cut::slice, true, true, start::each, true, wide<64>, compose_wide>(
      {3, 5000, 50'000, 50'000});
  check_options<gpu_array, cut::columns, false, false, start::each, true, wide<64>, compose_wide>({3, 5000, 5000});
  check_options<gpu_array, cut::slice, true, false, start::value, true, wide<14>, compose_wide>(
      {50'000, long_size<wide<14>>()});
  check_options<gpu_array, cut::slice, false, false, start::each, true, destructible, compose_wide>({5000, 50'000});
  for_each_column_kernel([] {
    check_options<gpu_array, cut::columns, false, false, start::none, false>({1000, 300'000, 300'000, 300'000});
  });
  check_options<gpu_array, cut::slice, false, false, start::none, false>({1000, 10'000});
  check_options<gpu_array, cut::rows, false, false, start::none, false>({1000, 50'000, 50'000, 50'000, sizes[3]});
  check_monotonic<gpu_array, float, cut::flags, false, false>(std::vector{sizes[2], long_size<float>() / 2});

  rng random(1);
  for (const placing place : {placing::packed, placing::shuffled}) {
    check_listed<false>(segment_list(random, random_offsets(random, 100'000, 20), place), affine(2, 2), compose{});
  }
  check_listed<false>(segment_list(random, {0, 5, 5, 90}, placing::gaps), wide<64>::at(-1), compose_wide{});

  const gpu_array<affine> maps(tabulate(50'000, affine::at));
  const gpu_array<int> offsets(std::vector{0, 0, 9, 50'000});
  const gpu_array<affine> totals(3);
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DeviceSegmentedReduce::Reduce(storage, bytes, maps.begin(), totals.begin(), 3, offsets.begin(),
                                                 offsets.begin() + 1, compose{}, affine(1, 0));
  });
  REQUIRE(totals.read()[2] == loop_scan(maps.read(9, 49'991), compose{}).back());

  const auto encode = [](auto /*form*/, const auto& policy, auto first, auto last, auto aux, auto out, auto second) {
    thrust::stable_partition(policy, aux, aux + (last - first), has_bit{2});
    const auto ends = thrust::reduce_by_key(policy, first, last, thrust::make_constant_iterator(1U), out, second);
    return std::pair(ends.first, thrust::reduce_by_key(policy, first, last, aux, out, aux).second);
  };
  for (const index_t size : {index_t{50'000}, long_size<unsigned>(true) / 2}) {
    const selection_data data(random, size);
    const auto found = data.outcome_of<gpu_array>(encode, myscan::par);
    REQUIRE_SAME(found.all, data.outcome_of<host_array>(encode, thrust::seq).all);
  }

  const gpu_array<wide<1>> keys(tabulate(50'000, [](index_t i) { return wide<1>::at(i / 4); }));
  const gpu_array<unsigned> ones(std::vector<unsigned>(50'000, 1));
  thrust::reduce_by_key(myscan::par, keys.begin(), keys.end(),
                        thrust::make_permutation_iterator(ones.begin(), thrust::counting_iterator<int>(0)),
                        keys.begin(), ones.begin());
  REQUIRE_SAME(ones.read(0, 12'500), std::vector<unsigned>(12'500, 4));

  const std::vector<std::uint8_t> bytes =
      tabulate(long_size<std::uint8_t>() / 2, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
  const gpu_array<std::uint8_t> in(bytes);
  const gpu_array<std::uint8_t> out(static_cast<index_t>(bytes.size()) - 1);
  thrust::inclusive_scan(myscan::par, in.begin() + 1, in.end(), out.begin());
  REQUIRE_SAME(out.read(), loop_scan(std::vector<std::uint8_t>(bytes.begin() + 1, bytes.end()), std::plus<>{}));

  STATIC_REQUIRE_FALSE(myscan::detail::device::fits_tiles<destructible>);  // so it took three passes
  REQUIRE((seen.saw_parking(false) && seen.saw_parking(true)));
}
