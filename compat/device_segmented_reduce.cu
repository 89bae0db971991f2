// myscan::DeviceSegmentedReduce beside cub::DeviceSegmentedReduce.
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/iterator/arg_index_input_iterator.cuh>

#include "../tests/support/listed.cuh"
#include "forms.cuh"

using namespace test;

namespace {

struct segments {
  int count;
  int length = 0;
  int* begins = nullptr;
  int* ends = nullptr;
  short* narrow = nullptr;  // its sums show CUB's accumulator, and its limits are the inits
  int* in = nullptr;
  int* out = nullptr;
};

constexpr int reductions = 4;

template <class Reduce, class... Where>
cudaError_t reduce(int member, const segments& s, const way& w, Where... where) {
  switch (member) {
    case 0:
      return CALL(w, Reduce::Sum, s.narrow, s.out, s.count, where...);
    case 1:
      return CALL(w, Reduce::Min, s.narrow, s.out, s.count, where...);
    case 2:
      return CALL(w, Reduce::Max, s.in, s.out, s.count, where...);
    default:
      return CALL(w, Reduce::Reduce, s.in, s.out, s.count, where..., ::cuda::std::plus<>{}, 1000);
  }
}

form_call our_reduction(int member, bool fixed, segments s) {
  return [=](const way& w) {
    return fixed ? reduce<myscan::DeviceSegmentedReduce>(member, s, w, s.length)
                 : reduce<myscan::DeviceSegmentedReduce>(member, s, w, s.begins, s.ends);
  };
}

/// Before CCCL 3.5, CUB gets the offsets of segments of a fixed length.
form_call cubs_reduction(int member, [[maybe_unused]] bool fixed, segments s) {
  return [=](const way& w) {
#if CUB_VERSION >= 300500
    if (fixed) return reduce<cub::DeviceSegmentedReduce>(member, s, w, s.length);
#endif
    return reduce<cub::DeviceSegmentedReduce>(member, s, w, s.begins, s.ends);
  };
}

/// A negative `length` is none.
void require_cubs_totals(const std::vector<int>& first, const std::vector<int>& last, index_t room, int length) {
  const gpu_array<int> begins(first);
  const gpu_array<int> ends(last);
  const gpu_array<short> narrow(tabulate(room, [](index_t i) { return static_cast<short>(noise(i)); }));
  const gpu_array<int> in(tabulate(room, [](index_t i) { return static_cast<int>(noise(i) % 1001) - 600; }));
  const auto count = static_cast<int>(first.size());
  const auto totals_of = [&](const std::function<void(const segments&)>& run) {
    const gpu_array<int> out(count + 1);
    run({count, length, begins.begin(), ends.begin(), narrow.begin(), in.begin(), out.begin()});
    return out.read();
  };
  for (int member = 0; member < reductions; ++member) {
    CAPTURE(member, count, room, length);
    const auto expected = totals_of([&](const segments& s) { run_cub(cubs_reduction(member, length >= 0, s), false); });
    for_each_way(
        [&](const auto& run) {
          REQUIRE_SAME(totals_of([&](const segments& s) { run(our_reduction(member, length >= 0, s)); }), expected);
        },
        count > 0);
  }
}

}  // namespace

TEST_CASE("DeviceSegmentedReduce gives CUB's totals for segments in any order, empty or overlapping") {
  require_gpu();
  rng random(34);
  for (const auto& [size, mean] :
       {std::pair{0, 1}, {1, 1}, {1000, 9}, {100'003, 2}, {300'000, 40}, {7'000'001, 900}, {2'000'001, 50'000}}) {
    for (const placing place : all_placings) {
      segment_list list(random, random_offsets(random, size, mean), place);
      for (index_t s = 0; s < list.count(); ++s) {
        list.ends[s] = std::max(list.ends[s], list.begins[s]);  // CUB mistakes some backward ones for long ones
        if (place == placing::gaps && s % 3 == 0)
          list.begins[s] -= static_cast<int>(below(random, std::min(list.begins[s], 5 * mean) + 1));
      }
      require_cubs_totals(list.begins, list.ends, list.room, -1);
    }
  }
}

TEST_CASE("DeviceSegmentedReduce gives CUB's totals for segments of one length") {
  require_gpu();
  for (const auto& shape :
       {std::pair{0, 5}, {70, 0}, {1, 1}, {50'001, 1}, {30'001, 7}, {999, 896}, {900, 7169}, {3, 1'000'003}}) {
    const auto starts = [&](int from) {
      return tabulate(shape.first, [&](index_t s) { return static_cast<int>(s + from) * shape.second; });
    };
    require_cubs_totals(starts(0), starts(1), index_t{shape.first} * shape.second, shape.second);
  }
}

TEST_CASE("DeviceSegmentedReduce asks for storage that grows with the segments, and has CUB's error codes") {
  char storage = 0;
  for (const bool fixed : {false, true}) {
    const auto with_count = [&](index_t count) { return our_reduction(0, fixed, {static_cast<int>(count), 100}); };
    std::size_t previous = 1;
    for (index_t count = 0; count < INT_MAX; count += count / 5 + 1) {
      const std::size_t bytes = bytes_for(with_count(count));
      REQUIRE((bytes >= previous && bytes <= 80'000 + 26 * static_cast<std::size_t>(count)));
      previous = bytes;
    }
    std::size_t bytes = bytes_for(with_count(5000)) - 1;
    REQUIRE(with_count(5000)({&storage, bytes}) == cudaErrorInvalidValue);
    REQUIRE(with_count(-1)({nullptr, bytes}) == cudaSuccess);
  }
}

TEST_CASE("a segmented reduction of indices goes on to CUB, which counts them from the start of each segment") {
  require_gpu();
  const gpu_array<int> in(std::vector{5, 9, 1, 2, 8});
  const gpu_array<int> offsets(std::vector{0, 2, 5});
  const gpu_array<cub::KeyValuePair<int, int>> out(2);
  in_two_phases([&](void* storage, std::size_t& bytes) {
    return myscan::DeviceSegmentedReduce::Reduce(storage, bytes, cub::ArgIndexInputIterator<int*, int>(in.begin()),
                                                 out.begin(), 2, offsets.begin(), offsets.begin() + 1, cub::ArgMax{},
                                                 cub::KeyValuePair<int, int>(0, 0));
  });
  REQUIRE(out.read()[1].key == 2);
}
