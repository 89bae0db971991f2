// CUB's selections and the calls that are built on them, in code that does not know of myscan.
#include <thrust/unique.h>
#include <cub/cub.cuh>
#if CUB_VERSION >= 300500
#  include <cuda/execution>
#  include <cuda/std/algorithm>
#  include <cuda/std/execution>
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

TEST_CASE("rerouted: what CUB, Thrust and libcu++ build on the selections still works") {
  require_gpu();
  const auto items = tabulate(3'000'000, [](index_t i) { return static_cast<unsigned>(i / 2); });
  const gpu_array<unsigned> keys(items);
  const gpu_array<unsigned> values(items);
  const auto kept =
      thrust::unique_by_key(thrust::device, keys.begin(), keys.end(), values.begin()).first - keys.begin();
  REQUIRE_SAME(values.read(0, kept), tabulate(1'500'000, [](index_t i) { return i; }));

  // With so many segments, the sort partitions them by their lengths.
  const gpu_array<unsigned> backwards(tabulate(size, [](index_t i) { return static_cast<unsigned>(i ^ 3); }));
  const gpu_array<int> offsets(tabulate(size / 4 + 1, [](index_t s) { return static_cast<int>(4 * s); }));
  run_cub(
      [&](const way& w) {
        return cub::DeviceSegmentedSort::SortKeys(w.storage, w.bytes, backwards.begin(), keys.begin(), size, size / 4,
                                                  offsets.begin(), offsets.begin() + 1);
      },
      false);
  REQUIRE_SAME(keys.read(0, size), tabulate(size, [](index_t i) { return i; }));

#if CUB_VERSION >= 300500
  const auto& gpu = ::cuda::execution::gpu;
  unsigned* const first = keys.begin();
  REQUIRE(::cuda::std::partition_copy(gpu, first, first + size, values.begin(), backwards.begin(), has_bit{1}).first ==
          values.begin() + size / 2);
  REQUIRE(::cuda::std::stable_partition(gpu, first, first + size, has_bit{1}) == first + size / 2);
  REQUIRE_SAME(keys.read(0, size), tabulate(size, [](index_t i) { return i < size / 2 ? 2 * i + 1 : 2 * i - size; }));
  REQUIRE(::cuda::std::remove_if(gpu, first, first + size, has_bit{1}) == first + size / 2);
#endif
}
