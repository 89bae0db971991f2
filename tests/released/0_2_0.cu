// Every header, function and option that release 0.2.0 added, as a user would write them. Never edit this file.
#include <thrust/device_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/partition.h>
#include <cub/device/device_scan.cuh>
#include <cuda/std/mdspan>

#include <complex>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

#include <myscan/compat/cub.hpp>
#include <myscan/myscan.hpp>
#include <myscan/recurrence.hpp>
#include <myscan/selection.hpp>
#ifdef WITH_MPI
#  include <myscan/mpi.hpp>
#endif

static_assert(MYSCAN_VERSION >= 200);
static_assert(!std::is_same_v<cub::DeviceScan, cub::UpstreamDeviceScan>);

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using ints = std::vector<int>;
using myscan::par;
using plus = cuda::std::plus<>;

int failures = 0;

void expect(bool holds, const char* text, int line) {
  if (!holds) std::printf("0_2_0.cu:%d: %s does not hold\n", line, text);
  failures += holds ? 0 : 1;
}

template <class... Options>
ints scanned(Options... options) {
  ints data{1, 2, 3, 4};
  myscan::scan(par, data.begin(), data.end(), data.begin(), options...);
  return data;
}

void options() {
  const ints keys{7, 7, 8, 8};
  const ints offsets{1, 2, 3};
  ints state{10, 20};
  int count = 0;
  EXPECT(scanned(myscan::along(2), myscan::init_each(state.begin()), myscan::total_to(state.begin())) ==
         ints{11, 13, 23, 27});
  EXPECT(state == ints{13, 27});
  EXPECT(scanned(myscan::by_keys(keys.begin()), myscan::total_to(state.begin()), myscan::count_to(&count)) ==
         ints{1, 3, 3, 7});
  EXPECT(state == ints{3, 7} && count == 2);
  EXPECT(scanned(myscan::by_offsets(offsets.begin(), offsets.end()), myscan::exclusive) == ints{1, 0, 0, 4});
  EXPECT(scanned(myscan::accumulate_as<std::uint8_t>, myscan::init(250)) == ints{251, 253, 0, 4});

  const std::vector<__half> halves(3000, __float2half(1));
  std::vector<__half> sums(3000);
  myscan::scan(par.yielding(), halves.begin(), halves.end(), sums.begin());
  EXPECT(__half2float(sums.back()) == 3000);  // in `__half` it would stop at 2048
}

void tensors() {
  int data[] = {1, 2, 0, 3, 4, 0};
  using extents = cuda::std::dextents<int, 2>;
  const cuda::std::layout_stride::mapping<extents> pitched(extents(2, 2), cuda::std::array<int, 2>{3, 1});
  const cuda::std::mdspan image(data + 0, pitched);
  myscan::scan(par, image, image, myscan::axis(0));
  EXPECT(ints(data, data + 6) == ints{1, 2, 0, 4, 6, 0});
  try {
    myscan::scan(par, image, image, myscan::axis(2));
    EXPECT(false);
  } catch (const std::invalid_argument&) {
    EXPECT(data[4] == 6);
  }

  const ints a{2, 2, 3};
  const ints b{1, 1, 1};
  ints h(3);
  EXPECT(myscan::linear_recurrence(par, a.begin(), a.end(), b.begin(), h.begin()) == h.end() && h == ints{1, 3, 10});
  std::vector<std::complex<float>> states(3);
  myscan::linear_recurrence(par, a.begin(), a.end(), b.begin(), states.begin(), myscan::reverse, myscan::init(1));
  EXPECT(states[0] == 19.0F);
}

/// What `call(first, last, out, aux, count)` counts of its first output, which is `out` or else {1, 1, 2, 3} itself.
template <class Call>
ints kept(Call call) {
  ints data{1, 1, 2, 3};
  ints out(4);
  ints aux{5, 6, 7, 8};
  ints count(1);
  call(data.begin(), data.end(), out.begin(), aux.begin(), myscan::count_to(count.begin()));
  const ints& written = out[0] == 0 ? data : out;
  return {written.begin(), written.begin() + count[0]};
}

void selections() {
  const auto odd = [](int x) { return x % 2 != 0; };
#define KEPT(name, ...)                                                                  \
  kept([&](auto f, auto l, [[maybe_unused]] auto o, [[maybe_unused]] auto aux, auto n) { \
    myscan::name(par, __VA_ARGS__, n);                                                   \
  })
  EXPECT(KEPT(copy_if, f, l, o, odd) == ints{1, 1, 3});
  EXPECT(KEPT(copy_if, f, l, aux, o, odd) == ints{1, 2});
  EXPECT(KEPT(remove, f, l, 1) == ints{2, 3});
  EXPECT(KEPT(remove_if, f, l, odd) == ints{2});
  EXPECT(KEPT(remove_copy, f, l, o, 2) == ints{1, 1, 3});
  EXPECT(KEPT(remove_copy_if, f, l, o, odd) == ints{2});
  EXPECT(KEPT(partition_copy, f, l, o, aux, odd) == ints{1, 1, 3});
  EXPECT(KEPT(stable_partition_copy, f, l, o, aux, odd) == ints{1, 1, 3});
  EXPECT(KEPT(unique, f, l) == ints{1, 2, 3});
  EXPECT(KEPT(unique_copy, f, l, o) == ints{1, 2, 3});
  EXPECT(KEPT(unique_by_key, f, l, aux) == ints{1, 2, 3});
  EXPECT(KEPT(unique_by_key_copy, f, l, aux, o, aux) == ints{1, 2, 3});
  EXPECT(KEPT(reduce_by_key, f, l, aux, o, aux) == ints{1, 2, 3});
#undef KEPT

  ints data{4, 4, 5};
  ints lengths(3);
  const auto ends = thrust::reduce_by_key(par, data.begin(), data.end(), thrust::make_constant_iterator(1),
                                          data.begin(), lengths.begin());
  EXPECT(ends.first == data.begin() + 2 && lengths == ints{2, 1, 0});
  EXPECT(thrust::remove_if(thrust::device, data.begin(), data.end(), odd) == data.begin() + 1);  // rerouted
}

void across_ranks() {
#ifdef WITH_MPI
  ints data{200, 100};
  myscan::mpi::scan(par, MPI_COMM_SELF, data.begin(), data.end(), data.begin(), myscan::accumulate_as<std::uint8_t>);
  EXPECT(data == ints{200, 44});
#endif
}

void policies() {
  thrust::device_vector<int> data(100'000, 1);
  thrust::inclusive_scan(myscan::with(thrust::device).yielding(), data.begin(), data.end(), data.begin());
  EXPECT(data.back() == 100'000);
  myscan::unique(myscan::par_nosync.yielding().on(cudaStreamLegacy), data.begin(), data.begin() + 9,
                 myscan::count_to(data.end() - 1));
  EXPECT(data.back() == 9);
}

void cub_calls() {
  using segmented = myscan::DeviceSegmentedScan;
  const thrust::device_vector<int> device_offsets{0, 1, 4};
  const int* const o = device_offsets.data().get();
  const auto result_of = [](auto call) {
    thrust::device_vector<int> data{1, 2, 3, 4};
    std::size_t bytes = 0;
    EXPECT(call(nullptr, bytes, data.data().get()) == cudaSuccess);
    thrust::device_vector<char> storage(bytes);
    EXPECT(call(storage.data().get(), bytes, data.data().get()) == cudaSuccess);
    return ints(data.begin(), data.end());
  };
#define RESULT(name, ...) result_of([&](void* s, std::size_t& b, int* d) { return name(s, b, d, d, __VA_ARGS__); })
  EXPECT(RESULT(segmented::InclusiveSegmentedSum, o, o + 1, 2) == ints{1, 2, 5, 9});
  EXPECT(RESULT(segmented::InclusiveSegmentedScan, o, o + 1, o, 2, plus{}, cudaStreamLegacy) == ints{1, 2, 5, 9});
  EXPECT(RESULT(segmented::InclusiveSegmentedScanInit, o, o + 1, 2, plus{}, 1) == ints{2, 3, 6, 10});
  EXPECT(RESULT(segmented::ExclusiveSegmentedSum, o, o + 1, 2) == ints{0, 0, 2, 5});
  EXPECT(RESULT(segmented::ExclusiveSegmentedScan, o, o + 1, 2, plus{}, 1) == ints{1, 1, 3, 6});
  EXPECT(RESULT(cub::DeviceScan::InclusiveSum, 4) == ints{1, 3, 6, 10});  // rerouted
#undef RESULT

#if CCCL_VERSION >= 3005000
  thrust::device_vector<int> data{1, 2, 3, 4};
  int* const d = data.data().get();
  EXPECT(myscan::DeviceScan::InclusiveSum(d, d, 4, cudaStreamLegacy) == cudaSuccess && data.back() == 10);
  EXPECT(segmented::InclusiveSegmentedSum(d, d, o, o + 1, 2) == cudaSuccess && data.back() == 19);
#endif
}

}  // namespace

int use_0_2_0(bool gpu) {
  if (gpu) {
    policies();
    cub_calls();
  } else {
    options();
    tensors();
    selections();
    across_ranks();
  }
  return failures;
}
