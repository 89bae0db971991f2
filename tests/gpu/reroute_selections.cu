// CUB's selections and the calls that are built on them, in code that does not know of myscan.
#include <cub/cub.cuh>
#if CUB_VERSION >= 300500
#  include <cuda/execution>
#  include <cuda/std/algorithm>
#  include <cuda/std/execution>
#  include <cuda/std/numeric>
#endif

#include "../../compat/forms.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

constexpr int size = 100'000;

/// Runs a call on items that come in pairs, and returns the number that it leaves at `out[0]`.
int result_of(bool rerouted, const std::function<cudaError_t(const way&, unsigned*, unsigned*)>& call) {
  const gpu_array<unsigned> in(tabulate(size, [](index_t i) { return static_cast<unsigned>(i / 2); }));
  const gpu_array<unsigned> out(3 * size);
  const form_call bound = [&](const way& w) { return call(w, in.begin(), out.begin()); };
  run_myscan(bound, false, bytes_for(bound), [&](const graph& g) {
    REQUIRE(!g.kernel_names().empty());
    for (const std::string& name : g.kernel_names())
      REQUIRE((name.find("_ZN6myscan") != std::string::npos) == rerouted);
  });
  return static_cast<int>(out.read()[0]);
}

#define RESULT_OF(rerouted, member, ...)                               \
  result_of(rerouted, [&](const way& w, unsigned* in, unsigned* out) { \
    return cub::member(w.storage, w.bytes, __VA_ARGS__, w.stream);     \
  })

}  // namespace

// With -rdc=true, Thrust calls CUB from here.
__global__ void select_in_kernel(unsigned* items) {
  thrust::unique(thrust::device, items, thrust::remove_if(thrust::device, items, items + size, has_bit{1}));
}

TEST_CASE("rerouted: CUB's selections, partitions and run lengths run myscan's kernels") {
  require_gpu();
  const has_bit odd{1};
  REQUIRE(RESULT_OF(true, DeviceSelect::If, in, out + 1, out, size, odd) == size / 2);
  REQUIRE(RESULT_OF(true, DeviceSelect::Flagged, in, in, out + 1, out, size) == size - 2);
  REQUIRE(RESULT_OF(true, DeviceSelect::FlaggedIf, in, in, out + 1, out, size, odd) == size / 2);
  REQUIRE(RESULT_OF(true, DeviceSelect::Unique, in, out + 1, out, size) == size / 2);
  REQUIRE(RESULT_OF(true, DevicePartition::If, in, out + 1, out, size, odd) == size / 2);
  REQUIRE(RESULT_OF(true, DevicePartition::Flagged, in, in, out + 1, out, size) == size - 2);
  REQUIRE(RESULT_OF(true, DeviceRunLengthEncode::Encode, in, out + 1, out + size, out, size) == size / 2);
}

TEST_CASE("rerouted: CUB's other members stay its own") {
  require_gpu();
  REQUIRE(RESULT_OF(false, DeviceSelect::UniqueByKey, in, in, out + 1, out + size, out, size) == size / 2);
  REQUIRE(RESULT_OF(false, DeviceRunLengthEncode::NonTrivialRuns, in, out + 1, out + size, out, size) == size / 2);
  REQUIRE(RESULT_OF(false, DeviceReduce::Max, in, out, size) == size / 2 - 1);
  REQUIRE(RESULT_OF(false, DeviceReduce::ReduceByKey, in, out + 1, in, out + size, out, ::cuda::std::plus<>{}, size) ==
          size / 2);
  REQUIRE(RESULT_OF(false, DeviceSegmentedReduce::Sum, in + 6, out, 1, in, in + 4) == 6);
}

TEST_CASE("rerouted: the three-way partition stays CUB's, in each of its forms") {
  require_gpu();
  const has_bit odd{1};
  REQUIRE(RESULT_OF(false, DevicePartition::If, in, out + 2, out + size, out + 2 * size, out, size, odd, odd) ==
          size / 2);

  unsigned* const none = nullptr;
  std::size_t bytes = 0;
  std::size_t upstream_bytes = 0;
  cub::UpstreamDevicePartition::If(nullptr, upstream_bytes, none, none, none, none, none, size, odd, odd);
  REQUIRE(cub::DevicePartition::If(nullptr, bytes, none, none, none, none, none, size, odd, odd, 0) == cudaSuccess);
  REQUIRE(bytes == upstream_bytes);

#if CUB_VERSION >= 300500
  const auto in_one_call = [&](const way& w, unsigned* in, unsigned* out) {
    const way single{w.storage, w.bytes, w.stream, w.storage != nullptr};
    return CALL(single, cub::DevicePartition::If, in, out + 2, out + size, out + 2 * size, out, size, odd, odd);
  };
  REQUIRE(result_of(false, in_one_call) == size / 2);
#endif
}

TEST_CASE("rerouted: Thrust's selections, some of which are built on CUB's, still work") {
  require_gpu();
  rng random(1);
  const selection_data data(random, 3'000'000);
  for_each_selection([&](const std::string& name, const auto& call) {
    CAPTURE(name);
    const auto expected = data.outcome_of<host_array>(call, thrust::seq);
    const auto found = data.outcome_of<gpu_array>(call, thrust::device);
    REQUIRE(found.ends == expected.ends);
    if (name.rfind("partition(", 0) == 0) return;  // its order is unspecified
    const auto kept = [&](const std::vector<unsigned>& all, index_t end) {
      return std::vector(all.begin() + end / data.pitch * data.pitch, all.begin() + end);
    };
    REQUIRE_SAME(kept(found.all, found.ends.second), kept(expected.all, found.ends.second));

    // Of keys that are alike but differ, Thrust's reduction gives the last on the GPU and the first in a loop.
    const bool picks_keys = name.rfind("reduce_by_key", 0) == 0 && name.find("same") != std::string::npos;
    const auto agree = [&](unsigned a, unsigned b) { return picks_keys ? same_half{}(a, b) : a == b; };
    REQUIRE(first_difference(kept(found.all, found.ends.first), kept(expected.all, found.ends.first), agree) ==
            nowhere);
  });
}

TEST_CASE("rerouted: CUB's segmented sort, which partitions many segments by their lengths, still works") {
  require_gpu();
  const gpu_array<unsigned> backwards(tabulate(size, [](index_t i) { return static_cast<unsigned>(i ^ 3); }));
  const gpu_array<unsigned> keys(size);
  const gpu_array<int> offsets(tabulate(size / 4 + 1, [](index_t s) { return static_cast<int>(4 * s); }));
  run_cub(
      [&](const way& w) {
        return cub::DeviceSegmentedSort::SortKeys(w.storage, w.bytes, backwards.begin(), keys.begin(), size, size / 4,
                                                  offsets.begin(), offsets.begin() + 1);
      },
      false);
  REQUIRE_SAME(keys.read(), tabulate(size, [](index_t i) { return i; }));
}

#if CUB_VERSION >= 300500
TEST_CASE("rerouted: the parallel algorithms that libcu++ builds on CUB still work") {
  require_gpu();
  const auto items = tabulate(size, [](index_t i) { return static_cast<unsigned>(i / 3); });
  const has_bit odd{1};
  // Compares the items from `first` or `out` up to the end that the call returns.
  const auto check = [&](const char* name, auto call) {
    CAPTURE(name);
    std::vector<unsigned> expected = items;
    expected.resize(3 * size);
    const gpu_array<unsigned> found(expected);
    const index_t end = call(expected.data()) - expected.data();
    REQUIRE(call(found.begin(), ::cuda::execution::gpu) - found.begin() == end);
    const index_t start = end > size ? size : 0;
    REQUIRE_SAME(found.read(start, end - start), std::vector(expected.begin() + start, expected.begin() + end));
  };
#  define CHECK_ALGORITHM(name, ...)                    \
    check(#name, [&](unsigned* first, auto... policy) { \
      unsigned* const last = first + size;              \
      [[maybe_unused]] unsigned* const out = last;      \
      return ::cuda::std::name(policy..., __VA_ARGS__); \
    })
  CHECK_ALGORITHM(copy_if, first, last, out, odd);
  CHECK_ALGORITHM(remove_if, first, last, odd);
  CHECK_ALGORITHM(unique, first, last);
  CHECK_ALGORITHM(unique_copy, first, last, out);
  CHECK_ALGORITHM(stable_partition, first, last, odd);
  CHECK_ALGORITHM(rotate, first, first + 77, last);
  CHECK_ALGORITHM(rotate_copy, first, first + 77, last, out);
  CHECK_ALGORITHM(shift_left, first, last, 77);
  CHECK_ALGORITHM(inclusive_scan, first, last, out);
  CHECK_ALGORITHM(exclusive_scan, first, last, out, 5U);
  check("partition_copy", [&](unsigned* first, auto... policy) {
    return ::cuda::std::partition_copy(policy..., first, first + size, first + size, first + 2 * size, odd).first;
  });
}
#endif
