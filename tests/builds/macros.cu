// The headers under the macros that other people's builds define.
#define THRUST_CUB_WRAPPED_NAMESPACE host_lib

// As PyTorch's extension builder defines them.
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_CONVERSIONS__
#define __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CUDA_NO_HALF2_OPERATORS__

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <catch2/catch_test_macros.hpp>

// clang-format off
#include <complex.h>
#include <elf.h>
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <syslog.h>
#include <termios.h>
// clang-format on

// Some from X11, curses and Qt, which need not be installed.
#define Bool int
#define Status int
#define None 0L
#define Success 0
#define Always 2
#define slots
#define signals public
#define emit
#define lines terminal->numbers[2]
#define columns terminal->numbers[0]

// As numerical codes choose their precision.
#define Real double
#define REAL double
#define real double
#define real_t double
#define Float double
#define Scalar double
#define Precision double
#define dtype double

#include <myscan/compat/cub.hpp>
#include <myscan/compat/reroute.hpp>
#include <myscan/myscan.hpp>

#undef real
#undef slots
#undef signals
#undef lines
#undef columns
namespace thrust = host_lib::thrust;

#include "../support/plans.cuh"

using namespace test;

namespace {

template <class T>
float as_float(T x) {
  if constexpr (std::is_same_v<T, __half>) return __half2float(x);
  if constexpr (std::is_same_v<T, __nv_bfloat16>) return __bfloat162float(x);
  if constexpr (std::is_same_v<T, float>) return x;
}

template <class T>
std::vector<float> as_floats(const std::vector<T>& items) {
  return tabulate(static_cast<index_t>(items.size()), [&](index_t i) { return as_float(items[i]); });
}

const auto rounded_count = [](index_t i) { return __half2float(__float2half(static_cast<float>(i + 1))); };

}  // namespace

TEST_CASE("16-bit floats with no conversions are summed in float on the host") {
  std::vector<__half> data(5000, __float2half(1));
  std::vector<__nv_bfloat16> total(1);
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::init(__float2bfloat16(0)),
               myscan::total_to(total.begin()));
  REQUIRE_SAME(as_floats(data), tabulate(5000, rounded_count));
  REQUIRE(as_float(total[0]) == 4992);

  std::vector<double> wide{0.25, 2049, 7};
  const std::vector<__half> flags{__float2half(0), __float2half(0), __float2half(0.5F)};
  myscan::scan(myscan::par, wide.begin(), wide.end(), data.begin(), myscan::by_flags(flags.begin()));
  REQUIRE(as_floats(std::vector(data.begin(), data.begin() + 3)) == std::vector{0.25F, 2050.0F, 7.0F});
}

TEST_CASE("and on the GPU, with Thrust in a namespace") {
  require_gpu();
  const planning seen;
  constexpr index_t size = 60'000;
  const gpu_array<__half> halves(std::vector<__half>(size, __float2half(1)));
  const gpu_array<__nv_bfloat16> totals(2);
  myscan::scan(myscan::par, halves.begin(), halves.end(), halves.begin(), myscan::init(__float2half(0)),
               myscan::total_to(totals.begin()));
  REQUIRE_SAME(as_floats(halves.read()), tabulate(size, rounded_count));
  REQUIRE(as_float(totals.read()[0]) == 59'904);

  const gpu_array<__nv_bfloat16> ones(std::vector<__nv_bfloat16>(size, __float2bfloat16(1)));
  myscan::scan(myscan::par, ones.begin(), ones.end(), halves.begin(), myscan::along(size / 2, 2),
               myscan::total_to(totals.begin()));
  REQUIRE_SAME(as_floats(halves.read()), tabulate(size, [](index_t i) { return rounded_count(i / 2); }));
  REQUIRE(as_floats(totals.read()) == std::vector(2, 29'952.0F));

  const gpu_array<int> data(std::vector<int>(size, 1));
  std::size_t bytes = 0;
  check(myscan::DeviceScan::InclusiveSum(nullptr, bytes, data.begin(), size));
  thrust::inclusive_scan(thrust::device, data.begin(), data.end(), data.begin());
  REQUIRE(data.read().back() == size);
  REQUIRE(seen.plans.size() == 3);
}
