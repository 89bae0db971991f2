// myscan::DeviceSegmentedScan beside host loops. compat/ has its overloads.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "../support/listed.cuh"
#include "../support/monotonic.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

using scans = myscan::DeviceSegmentedScan;

const affine poison(2, 2);  // no real map has an even scale

/// Counts the operands that are no real data. It can hold up the warp of one block that looks back.
struct watchful_compose {
  unsigned* faults;
  bool stalls = false;

  __host__ __device__ affine operator()(const affine& a, const affine& b) const {
#ifdef __CUDA_ARCH__
    if ((a.scale & b.scale & 1) == 0) atomicAdd(faults, 1);
    if (stalls && blockIdx.x == 1 && threadIdx.x / 32 == 1) __nanosleep(200'000);
#endif
    return compose{}(a, b);
  }
};

template <class Offset = int>
void check_both_kinds(rng& random, const std::vector<index_t>& offsets, placing place) {
  CAPTURE(place, offsets.back());
  const gpu_counter faults;
  const segment_list<Offset> list(random, offsets, place);
  check_listed<false>(list, poison, watchful_compose{faults.begin()});
  check_listed<true>(list, poison, watchful_compose{faults.begin()});
  REQUIRE(faults.value() == 0);
}

template <int Words>
struct wide : affine {
  unsigned padding[Words] = {};
  __host__ __device__ explicit wide(affine a) : affine(a) {}
  static wide at(index_t i) { return wide(affine::at(i)); }
};

/// The sum of steps between levels is known at every position.
__host__ __device__ unsigned level(index_t i) { return static_cast<unsigned>(noise(i)); }

struct step_at {
  __host__ __device__ unsigned operator()(index_t i) const { return level(i + 1) - level(i); }
};

constexpr index_t long_segment = 3'000'000'019;

struct audit {
  unsigned* wrong;
  unsigned* samples;

  __device__ void operator()(index_t i, unsigned sum) const {
    if (sum != level(i + 1) - level(i < long_segment ? 0 : long_segment + 5)) atomicAdd(wrong, 1);
    if (i % 1'000'000 == 0) atomicAdd(samples, 1);
  }
};

}  // namespace

TEST_CASE("listed segments of every length, packed, with gaps and in any order") {
  require_gpu();
  rng random(91);
  for (int trial = 0; trial < 90; ++trial) {
    const index_t size = trial < 3 ? 0 : any_size(random, 21);
    const index_t mean = 1 + any_size(random, trial % 2 == 0 ? 5 : 16);
    check_both_kinds(random, random_offsets(random, size, mean), all_placings[trial % 3]);
  }
  check_both_kinds<std::uint64_t>(random, random_offsets(random, 50'000, 4), placing::shuffled);
  check_both_kinds<unsigned short>(random, random_offsets(random, 20'000, 9), placing::gaps);
}

TEST_CASE("a segment whose end is before its begin is empty, however far before") {
  require_gpu();
  const gpu_array<std::uint64_t> begins(std::vector<std::uint64_t>{UINT64_MAX, 1, 3});
  const gpu_array<std::uint64_t> ends(std::vector<std::uint64_t>{2, 3, 0});
  const gpu_array<float> data(std::vector(4, 1.0F));
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return scans::InclusiveSegmentedSum(storage, bytes, data.begin(), data.begin(), begins.begin(), ends.begin(), 3);
  });
  REQUIRE(data.read() == std::vector{1.0F, 1.0F, 2.0F, 1.0F});
}

TEST_CASE("listed segments under every plan") {
  require_gpu();
  rng random(92);
  for_each_plan([&] {
    for (const placing place : all_placings) {
      check_both_kinds(random, random_offsets(random, forced_size<affine>(true), 1 + any_size(random, 12)), place);
    }
  });
}

TEST_CASE("listed segments that are crowds of tiny or empty ones beside huge ones") {
  require_gpu();
  rng random(93);
  for (const index_t crowd : {900, 5000, 1'500'000}) {
    for (const placing place : all_placings) {
      std::vector<index_t> offsets{0};
      for (const index_t length : {3'000'000, 1, 0, 1000, 2, 500'000, 0}) {
        for (index_t i = 0; i < (length > 2 ? 1 : crowd / 4); ++i) offsets.push_back(offsets.back() + length);
      }
      check_both_kinds(random, offsets, place);
    }
  }
}

TEST_CASE("the tile state of listed segments goes round without overtaking a slow block") {
  require_gpu();
  rng random(94);
  const index_t size = tile_items<affine>(true) * myscan::detail::device::ring::lap_tiles * 5 / 2;
  const segment_list list(random, {0, 77, size - 5, size}, placing::gaps);
  const gpu_counter faults;
  check_listed<false>(list, poison, watchful_compose{faults.begin(), true});
  const planning unparked([](launch::job_needs job, double bytes_per_cycle) {
    job.yields = true;
    return launch::make_plan(job, bytes_per_cycle);
  });
  check_listed<false>(list, poison, watchful_compose{faults.begin(), true});
  REQUIRE(faults.value() == 0);
}

TEST_CASE("listed segments past 2^32 items, through iterators") {
  require_gpu();
  constexpr index_t size = 5'000'000'001;
  const gpu_array<index_t> offsets(std::vector<index_t>{long_segment + 5, 0, size, long_segment});
  const gpu_counter wrong;
  const gpu_counter samples;
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return scans::InclusiveSegmentedSum(
        storage, bytes, thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), step_at{}),
        thrust::make_tabulate_output_iterator(audit{wrong.begin(), samples.begin()}), offsets.begin(),
        offsets.begin() + 2, 2);
  });
  REQUIRE((wrong.value() == 0 && samples.value() == 5001));
}

TEST_CASE("listed segments of large values, and of those that tiles cannot hold") {
  require_gpu();
  rng random(95);
  for (const placing place : all_placings) {
    const segment_list list(random, random_offsets(random, 30'000, 1 + any_size(random, 7)), place);
    check_listed<true>(list, wide<30>(poison), compose_derived{});
    check_listed<false>(list, wide<70>(poison), compose_derived{});
    check_listed<true>(list, wide<150>(poison), compose_derived{});
    check_listed<true>(list, wide<400>(poison), compose_derived{});
  }
}

TEST_CASE("listed sums of floats are monotonic, and have the bits of by_offsets wherever the segments lie") {
  require_gpu();
  rng random(96);
  for (const index_t mean : {3, 700, 2'000'000}) {
    const index_t size = 3'000'000;
    const std::vector<index_t> offsets = random_offsets(random, size, mean);
    const std::vector<float> items = monotonic_items<float, std::plus<>>(random, size, spread::mostly_zero);
    const gpu_array<float> packed(items);
    const gpu_array<index_t> rows(offsets);
    myscan::scan(myscan::par, packed.begin(), packed.end(), packed.begin(),
                 myscan::by_offsets(rows.begin(), rows.end()));

    segment_list list(random, offsets, placing::shuffled);
    std::vector<float> spread_out(list.room);
    for (index_t s = 0; s < list.count(); ++s) {
      std::copy(items.begin() + offsets[s], items.begin() + offsets[s + 1], spread_out.begin() + list.begins[s]);
    }
    const gpu_array<float> in(spread_out);
    const gpu_array<int> begins(list.begins);
    const gpu_array<int> ends(list.ends);
    const gpu_array<float> inclusive(size);
    const gpu_array<float> exclusive(size);
    for_each_plan([&] {
      in_two_phases([&](void* storage, std::size_t& bytes) {
        return scans::InclusiveSegmentedSum(storage, bytes, in.begin(), inclusive.begin(), begins.begin(), ends.begin(),
                                            rows.begin(), list.count());
      });
      REQUIRE_SAME_BITS(inclusive.read(), packed.read());
    });
    in_two_phases([&](void* storage, std::size_t& bytes) {
      return scans::ExclusiveSegmentedSum(storage, bytes, in.begin(), exclusive.begin(), begins.begin(), ends.begin(),
                                          rows.begin(), list.count());
    });
    const auto lines =
        tabulate(list.count(), [&](index_t s) { return segmentation::line{offsets[s], offsets[s + 1] - offsets[s]}; });
    REQUIRE(first_breach<std::plus<>>(items, lines, 1, false, 0,
                                      views<float>{inclusive.read(), exclusive.read(), {}}) == "");
  }
}
