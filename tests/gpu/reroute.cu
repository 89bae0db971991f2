// Code that does not know of myscan, built with myscan::reroute.
#include <thrust/device_vector.h>
#include <thrust/iterator/retag.h>
#include <cub/device/device_scan.cuh>

#include <myscan/compat/cub.hpp>

#include "../support/gpu.cuh"
#include "../support/overloads.hpp"
#include "../support/plans.cuh"
#include "../support/selections.hpp"

using namespace test;

namespace {

constexpr int size = 100'000;

struct user_system : thrust::device_execution_policy<user_system> {
  bool reached = false;
};

template <class In, class Out>
Out inclusive_scan(user_system& system, In /*first*/, In /*last*/, Out out) {
  system.reached = true;
  return out;
}

struct user_tag : thrust::device_execution_policy<user_tag> {};

template <class In, class Out>
Out exclusive_scan(user_tag /*tag*/, In /*first*/, In /*last*/, Out out) {
  return out + 13;
}

// A policy for each way in which a program may take one. Its overloads return an end that no algorithm would.
#define OWN_OVERLOADS(template_parameters, parameter)                 \
  template <class In, class Out template_parameters>                  \
  Out inclusive_scan(parameter, In /*first*/, In /*last*/, Out out) { \
    return out + 13;                                                  \
  }                                                                   \
  template <class It, class T template_parameters>                    \
  It remove(parameter, It first, It /*last*/, const T& /*value*/) {   \
    return first + 13;                                                \
  }
#define AND_DERIVED , class Derived

template <int Way>
struct taken : thrust::device_execution_policy<taken<Way>> {
};
template <class Derived>
struct library_policy : thrust::device_execution_policy<Derived> {};
struct through_library : library_policy<through_library> {};

OWN_OVERLOADS(, const taken<0>& /*policy*/)
OWN_OVERLOADS(, taken<1> /*policy*/)
OWN_OVERLOADS(, const thrust::device_execution_policy<taken<2>>& /*policy*/)
OWN_OVERLOADS(, thrust::cuda::execution_policy<taken<3>>& /*policy*/)
OWN_OVERLOADS(AND_DERIVED, library_policy<Derived>& /*policy*/)
#undef AND_DERIVED
#undef OWN_OVERLOADS

__global__ void scan_in_kernel(int* data) {
  thrust::inclusive_scan(thrust::device, data, data + 3, data);
  thrust::remove(thrust::device, data, data + 3, 3);
}

/// Only myscan's scans leave a workspace behind.
template <class Scan>
bool runs_myscan(Scan scan) {
  myscan::release_workspaces();
  thrust::device_vector<int> data(size, 1);
  scan(data.begin(), data.end());
  check(cudaDeviceSynchronize());
  REQUIRE(data.back() == size);
  return myscan::workspace_bytes() > 0;
}

}  // namespace

TEST_CASE("rerouted: all 16 overloads run a myscan kernel on the policy's stream") {
  require_gpu();
  const gpu_array<int> data(std::vector<int>(size, 1));
  const stream s;
  for_each_overload(
      0, ::cuda::std::plus<>{}, ::cuda::std::equal_to<>{}, ::cuda::std::negate<>{}, [&](const char* name, auto call) {
        CAPTURE(name);
        const graph g(
            s, [&] { call(thrust::cuda::par_nosync.on(s), data.begin(), data.begin(), data.end(), data.begin()); });
        REQUIRE(g.is_one_myscan_kernel());
      });
}

TEST_CASE("rerouted: all 27 selections and reductions by key run a myscan kernel") {
  require_gpu();
  rng random(1);
  const selection_data data(random, size);
  const planning seen;
  for_each_selection([&](const char* name, const auto& call) {
    CAPTURE(name);
    REQUIRE(data.outcome_of<gpu_array>(call, thrust::device).ends ==
            data.outcome_of<host_array>(call, thrust::seq).ends);
  });
  thrust::device_vector<unsigned> zeros(size);
  REQUIRE(thrust::unique(zeros.begin(), zeros.end()) == zeros.begin() + 1);
  REQUIRE(seen.plans.size() == 27 + 1);
}

TEST_CASE("rerouted: no policy, thrust::device and allocators") {
  require_gpu();
  REQUIRE(runs_myscan([](auto first, auto last) { thrust::inclusive_scan(first, last, first); }));
  REQUIRE(runs_myscan([](auto first, auto last) { thrust::inclusive_scan(thrust::device, first, last, first); }));
  REQUIRE(runs_myscan([](auto first, auto last) { thrust::inclusive_scan(myscan::par, first, last, first); }));

  recording_allocator allocator;
  REQUIRE_FALSE(runs_myscan(
      [&](auto first, auto last) { thrust::inclusive_scan(thrust::cuda::par(allocator), first, last, first); }));
  REQUIRE((allocator.allocations == 1 && allocator.held.empty() && !allocator.mismatched));
}

TEST_CASE("rerouted: CUB is left alone") { STATIC_REQUIRE(!std::is_base_of_v<myscan::DeviceScan, cub::DeviceScan>); }

TEST_CASE("rerouted: calls from device code") {
  require_gpu();
  const gpu_array<int> data(std::vector{1, 2, 3});
  scan_in_kernel<<<1, 1>>>(data.begin());
  REQUIRE(data.read() == std::vector{1, 6, 6});
}

TEST_CASE("rerouted: host policies and a user's own overloads stay as they were") {
  int data[] = {1, 2, 3};
  const auto plus = [](int a, int b) { return a + b; };  // myscan would refuse this on raw pointers
  thrust::inclusive_scan(thrust::host, data, data + 3, data, plus);
  thrust::inclusive_scan(thrust::seq, data, data + 3, data, plus);
  thrust::inclusive_scan(data, data + 3, data, plus);
  REQUIRE(data[2] == 15);

  user_system system;
  thrust::inclusive_scan(system, data, data + 3, data);
  REQUIRE(system.reached);
  const auto tagged = thrust::reinterpret_tag<user_tag>(thrust::counting_iterator<int>(0));
  REQUIRE(thrust::exclusive_scan(tagged, tagged, tagged) - tagged == 13);
}

TEST_CASE("rerouted: a CUDA policy reaches myscan's host fallback") {
  std::vector<int> data{1, 2, 3};
  thrust::inclusive_scan(thrust::device, data.begin(), data.end(), data.begin(), [](int a, int b) { return a * b; });
  REQUIRE(data == std::vector{1, 2, 6});
}

TEST_CASE(
    "rerouted: a program's overloads are reached however they take their policy, and its other calls are myscan's") {
  int data[16] = {1, 2, 3};
  const auto check_policy = [&](const auto& policy) {
    REQUIRE(thrust::inclusive_scan(policy, data, data + 3, data) == data + 13);
    REQUIRE(thrust::remove(policy, data, data + 3, 2) == data + 13);
    std::vector<int> items{1, 2, 3};  // Thrust's kernels would fault on these
    thrust::exclusive_scan(policy, items.begin(), items.end(), items.begin());
    REQUIRE(items == std::vector{0, 1, 3});
  };
  check_policy(taken<0>{});
  check_policy(taken<1>{});
  check_policy(taken<2>{});
  check_policy(taken<3>{});
  check_policy(through_library{});
}
