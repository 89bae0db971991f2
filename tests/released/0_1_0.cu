// Every public header, function, option and macro of release 0.1.0, as a user would write them. Never edit this file.
#include <thrust/device_vector.h>
#include <thrust/system/cuda/memory.h>
#include <thrust/system/cuda/memory_resource.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

#include <myscan/block_scan.hpp>
#include <myscan/compat/cub.hpp>
#include <myscan/compat/reroute.hpp>
#include <myscan/execution_policy.hpp>
#include <myscan/myscan.hpp>
#include <myscan/offsets.hpp>
#include <myscan/options.hpp>
#include <myscan/scan.hpp>
#include <myscan/version.hpp>
#include <myscan/warp_scan.hpp>
#include <myscan/workspace.hpp>
#ifdef WITH_MPI
#  include <myscan/mpi.hpp>
#endif

static_assert(MYSCAN_VERSION >= 100);
static_assert(MYSCAN_VERSION == 10000 * MYSCAN_VERSION_MAJOR + 100 * MYSCAN_VERSION_MINOR + MYSCAN_VERSION_PATCH);

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using ints = std::vector<int>;
using plus = cuda::std::plus<>;
using equal_to = cuda::std::equal_to<>;

int failures = 0;

void expect(bool holds, const char* text, int line) {
  if (!holds) std::printf("0_1_0.cu:%d: %s does not hold\n", line, text);
  failures += holds ? 0 : 1;
}

template <class Exception>
bool throws(const std::function<void()>& call) {
  try {
    call();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

/// What `call(first, last)` leaves in {1, 2, 3, 4}.
template <class Call>
ints after(Call call) {
  ints data{1, 2, 3, 4};
  call(data.begin(), data.end());
  return data;
}

template <class... Options>
ints scanned(Options... options) {
  return after([&](auto first, auto last) { myscan::scan(myscan::par, first, last, first, options...); });
}

struct own_policy : myscan::execution_policy<own_policy> {};

struct allocator {
  using value_type = char;
  char* allocate(std::size_t bytes) { return thrust::cuda::malloc<char>(bytes).get(); }
  void deallocate(char* block, std::size_t /*bytes*/) { cudaFree(block); }
};

void thrust_scans() {
  const ints keys{7, 7, 8, 8};
  const auto k = keys.begin();
  using myscan::par;
  const std::multiplies<> times;
  const std::negate<> negate;
  EXPECT(after([&](auto f, auto l) { thrust::inclusive_scan(par, f, l, f); }) == ints{1, 3, 6, 10});
  EXPECT(after([&](auto f, auto l) { thrust::inclusive_scan(par, f, l, f, times); }) == ints{1, 2, 6, 24});
  EXPECT(after([&](auto f, auto l) { thrust::inclusive_scan(par, f, l, f, 2, times); }) == ints{2, 4, 12, 48});
  EXPECT(after([&](auto f, auto l) { thrust::exclusive_scan(par, f, l, f); }) == ints{0, 1, 3, 6});
  EXPECT(after([&](auto f, auto l) { thrust::exclusive_scan(par, f, l, f, 2); }) == ints{2, 3, 5, 8});
  EXPECT(after([&](auto f, auto l) { thrust::exclusive_scan(par, f, l, f, 2, times); }) == ints{2, 2, 4, 12});

  const auto inclusive = [&](auto... more) {
    return after([&](auto f, auto) { thrust::inclusive_scan_by_key(par, k, k + 4, f, f, more...); });
  };
  const auto exclusive = [&](auto... more) {
    return after([&](auto f, auto) { thrust::exclusive_scan_by_key(par, k, k + 4, f, f, more...); });
  };
  EXPECT(inclusive() == ints{1, 3, 3, 7});
  EXPECT(inclusive(std::less<>{}) == ints{1, 2, 5, 4});
  EXPECT(inclusive(equal_to{}, times) == ints{1, 2, 3, 12});
  EXPECT(exclusive() == ints{0, 1, 0, 3});
  EXPECT(exclusive(2) == ints{2, 3, 2, 5});
  EXPECT(exclusive(2, std::less<>{}) == ints{2, 2, 4, 2});
  EXPECT(exclusive(2, equal_to{}, times) == ints{2, 2, 2, 6});

  const auto transformed = [&](auto... more) {
    return after([&](auto f, auto l) { thrust::transform_inclusive_scan(par, f, l, f, negate, more...); });
  };
  EXPECT(transformed(plus{}) == ints{-1, -3, -6, -10});
  EXPECT(transformed(1, plus{}) == ints{0, -2, -5, -9});
  EXPECT(after([&](auto f, auto l) { thrust::transform_exclusive_scan(par, f, l, f, negate, 1, plus{}); }) ==
         ints{1, 0, -2, -5});
}

void options() {
  const ints keys{7, 7, 8, 8};
  const ints flags{0, 0, 0, 1};
  const ints offsets{0, 1, 1, 4};
  const ints start{5};
  ints totals(3);
  EXPECT(scanned() == ints{1, 3, 6, 10});
  EXPECT(scanned(myscan::exclusive, myscan::reverse) == ints{9, 7, 4, 0});
  EXPECT(scanned(myscan::op(std::multiplies<>{}), myscan::init(2)) == ints{2, 4, 12, 48});
  EXPECT(scanned(myscan::init_from(start.begin())) == ints{6, 8, 11, 15});
  EXPECT(scanned(myscan::by_keys(keys.begin())) == ints{1, 3, 3, 7});
  EXPECT(scanned(myscan::by_keys(keys.begin(), std::less<>{})) == ints{1, 2, 5, 4});
  EXPECT(scanned(myscan::by_flags(flags.begin())) == ints{1, 3, 6, 4});
  EXPECT(scanned(myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(totals.begin())) ==
         ints{1, 2, 5, 9});
  EXPECT(totals == ints{1, 0, 9});
  EXPECT(scanned(myscan::along(2)) == ints{1, 3, 3, 7});
  EXPECT(scanned(myscan::along(2, 2)) == ints{1, 2, 4, 6});
  EXPECT(throws<std::invalid_argument>([] { scanned(myscan::along(3)); }));

  ints counts{3, 0, 4, 0};
  EXPECT(myscan::offsets(myscan::par, counts.begin(), counts.end() - 1, counts.begin()) == 7);
  EXPECT(counts == ints{0, 3, 3, 7});
  counts[1] = -1;
  EXPECT(throws<std::overflow_error>(
      [&] { myscan::offsets(myscan::par, counts.begin(), counts.end() - 1, counts.begin()); }));
}

void across_ranks() {
#ifdef WITH_MPI
  ints total(1);
  const auto scan_on = [&](MPI_Comm ranks) {
    return after([&](auto f, auto l) {
      myscan::mpi::scan(myscan::par, ranks, f, l, f, myscan::exclusive, myscan::total_to(total.begin()));
    });
  };
  EXPECT(scan_on(MPI_COMM_SELF) == ints{0, 1, 3, 6} && total[0] == 10);
  try {
    scan_on(MPI_COMM_NULL);
    EXPECT(false);
  } catch (const myscan::mpi::error& error) {
    const std::runtime_error& base = error;
    EXPECT(error.code() == MPI_ERR_COMM && *base.what() != '\0');
  }
#endif
}

void policies() {
  constexpr int size = 100'000;
  const auto counts_up = [](const auto& policy) {
    thrust::device_vector<int> data(size, 1);
    thrust::inclusive_scan(policy, data.begin(), data.end(), data.begin());
    return cudaDeviceSynchronize() == cudaSuccess && data.back() == size;
  };
  allocator blocks;
  thrust::cuda::memory_resource resource;
  EXPECT(counts_up(myscan::par) && counts_up(myscan::par_nosync.on(cudaStreamPerThread)));
  EXPECT(counts_up(myscan::par(blocks).on(cudaStreamPerThread)) && counts_up(myscan::par_nosync(&resource)));
  EXPECT(counts_up(myscan::with(thrust::device)) && counts_up(own_policy{}));

  myscan::release_workspaces();
  EXPECT(myscan::workspace_bytes() == 0);
  EXPECT(counts_up(thrust::cuda::par) && myscan::workspace_bytes() > 0);  // rerouted
}

void two_phase() {
  using scan = myscan::DeviceScan;
  const thrust::device_vector<int> device_keys{7, 7, 8, 8};
  const int* const k = device_keys.data().get();
  const auto result_of = [](auto call) {
    thrust::device_vector<int> data{1, 2, 3, 4};
    std::size_t bytes = 0;
    EXPECT(call(nullptr, bytes, data.data().get()) == cudaSuccess);
    thrust::device_vector<char> storage(bytes);
    EXPECT(call(storage.data().get(), bytes, data.data().get()) == cudaSuccess);
    return ints(data.begin(), data.end());
  };
#define RESULT(name, ...) result_of([&](void* s, std::size_t& b, int* d) { return scan::name(s, b, __VA_ARGS__); })
  const cub::FutureValue<int, const int*> future(k);
  EXPECT(RESULT(InclusiveSum, d, d, 4, cudaStreamLegacy) == ints{1, 3, 6, 10});
  EXPECT(RESULT(InclusiveSum, d, 4) == ints{1, 3, 6, 10});
  EXPECT(RESULT(InclusiveScan, d, d, plus{}, 4) == ints{1, 3, 6, 10});
  EXPECT(RESULT(InclusiveScan, d, plus{}, 4) == ints{1, 3, 6, 10});
  EXPECT(RESULT(InclusiveScanInit, d, d, plus{}, 2, 4) == ints{3, 5, 8, 12});
  EXPECT(RESULT(ExclusiveSum, d, d, 4) == ints{0, 1, 3, 6});
  EXPECT(RESULT(ExclusiveSum, d, 4) == ints{0, 1, 3, 6});
  EXPECT(RESULT(ExclusiveScan, d, d, plus{}, 2, 4) == ints{2, 3, 5, 8});
  EXPECT(RESULT(ExclusiveScan, d, plus{}, future, 4) == ints{7, 8, 10, 13});
  EXPECT(RESULT(InclusiveSumByKey, k, d, d, 4) == ints{1, 3, 3, 7});
  EXPECT(RESULT(InclusiveScanByKey, k, d, d, plus{}, 4, equal_to{}) == ints{1, 3, 3, 7});
  EXPECT(RESULT(ExclusiveSumByKey, k, d, d, 4) == ints{0, 1, 0, 3});
  EXPECT(RESULT(ExclusiveScanByKey, k, d, d, plus{}, 2, 4, equal_to{}, cudaStreamLegacy) == ints{2, 3, 2, 5});
#undef RESULT
}

struct block_memory {
  myscan::block_scan_storage<int> storage;
  int array[4];
};

/// Four threads, each with a 1 in each of six rows.
__global__ void in_a_kernel(int* rows) {
  __shared__ block_memory shared;
  int* const own = rows + threadIdx.x;
  myscan::warp_inclusive_scan(own[0], plus{}, myscan::init(5), myscan::valid_items(3));
  myscan::warp_exclusive_scan(own[4], 5, plus{}, myscan::head_flags(threadIdx.x == 2 ? 1 : 0));
  int pair[] = {own[8], own[8]};
  myscan::block_inclusive_scan(shared.storage, pair, plus{});
  own[8] = pair[1];
  const int total = myscan::block_exclusive_scan(shared.storage, own[12], 5, plus{});
  shared.array[threadIdx.x] = own[16];
  myscan::block_inclusive_scan_array(shared.storage, shared.array, 4, plus{});
  myscan::block_exclusive_scan_array(shared.storage, shared.array, 4, total, plus{});
  own[16] = shared.array[threadIdx.x];
  if (threadIdx.x == 0) myscan::scan(myscan::par, rows + 20, rows + 24, rows + 20, myscan::reverse);
}

void kernels() {
  thrust::device_vector<int> rows(24, 1);
  in_a_kernel<<<1, 4>>>(rows.data().get());
  EXPECT(ints(rows.begin(), rows.end()) ==
         ints{6, 7, 8, 1, 5, 6, 5, 6, 2, 4, 6, 8, 5, 6, 7, 8, 9, 10, 12, 15, 4, 3, 2, 1});
}

}  // namespace

int use_0_1_0(bool gpu) {
  if (gpu) {
    policies();
    two_phase();
    kernels();
  } else {
    thrust_scans();
    options();
    across_ranks();
  }
  return failures;
}
