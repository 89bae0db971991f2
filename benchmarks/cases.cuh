// The scans that myscan, CUB and Thrust all offer. Each peer's file instantiates every one.
#pragma once

#include <thrust/scan.h>

#include "layouts.cuh"
#include "values.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

/// Calls `visit(name, case, exclusive)`, where the last is a `std::bool_constant`.
template <class Visit>
void for_each_case(Visit visit) {
  const auto inclusive = [&](const std::string& name, auto c) { visit(name + "/inclusive", c, std::false_type{}); };
  const auto both = [&](const std::string& name, auto c) {
    inclusive(name, c);
    visit(name + "/exclusive", c, std::true_type{});
  };
  const auto sum_and_max = [&](const std::string& name, auto value) {
    both("type/" + name + "-sum", arrays<decltype(value)>{});
    both("type/" + name + "-max", arrays<decltype(value), maximum>{});
  };
  const auto by_key = [&](const std::string& name, auto key, auto value) {
    for (const index_t run : {1, 8, 1000, 1'000'000}) {
      both("key/" + name + "-run" + std::to_string(run), keyed_arrays<decltype(key), decltype(value)>{{}, run});
    }
  };

  // A build may compile one part per file, to use more cores.
  constexpr int part = BENCHMARK_PART;
  if constexpr (part == 0) {
    sum_and_max("u8", u8{});
    sum_and_max("u16", std::uint16_t{});
    sum_and_max("u32", u32{});
    both("layout/u32-input+1", arrays<u32>{1, 0});
    both("layout/u32-output+1", arrays<u32>{0, 1});
    both("layout/u32-in-place", arrays<u32>{0, 0, true});
    both("layout/u8-input+1", arrays<u8>{1, 0});
    both("layout/u8-output+1", arrays<u8>{0, 1});
    by_key("k4-f32", u32{}, float{});
    by_key("k4-f64", u32{}, double{});
  } else if constexpr (part == 1) {
    sum_and_max("u64", u64{});
    sum_and_max("f32", float{});
    sum_and_max("f64", double{});
    both("type/half-sum", arrays<__half>{});
    both("type/bfloat16-sum", arrays<__nv_bfloat16>{});
    both("type/class16-sum", arrays<own_bfloat16>{});
    by_key("k4-half", u32{}, __half{});
  } else if constexpr (part == 2) {
    both("type/int128-sum", arrays<__uint128_t>{});
    both("type/complex64-sum", arrays<thrust::complex<float>>{});
    both("type/complex128-sum", arrays<thrust::complex<double>>{});
    both("type/struct8-compose", arrays<affine<u32>, compose>{});
    both("type/struct16-compose", arrays<affine<u64>, compose>{});
    both("layout/u32-to-i64", arrays<u32, plus, std::int64_t>{});
    both("layout/u8-to-u32", arrays<u8, plus, u32>{});
  } else if constexpr (part == 3) {
    both("iterator/transform", transformed<u32, halve>{});
    both("iterator/reverse", reversed<u32>{});
    both("iterator/zip", zipped{});
    by_key("k4v4", u32{}, u32{});
    by_key("k4v8", u32{}, u64{});
    by_key("k8v4", u64{}, u32{});
    by_key("k8v8", u64{}, u64{});
  } else if constexpr (part == 4) {
    inclusive("large/24-double3", arrays<lanes<double, 3>>{});
    inclusive("large/32-2x2-f64", arrays<matrix<double, 2>, times>{});
    inclusive("large/36-3x3-f32", arrays<matrix<float, 3>, times>{});
    inclusive("large/48-12-f32", arrays<lanes<float, 12>>{});
    inclusive("large/64-4x4-f32", arrays<matrix<float, 4>, times>{});
    inclusive("large/72-3x3-f64", arrays<matrix<double, 3>, times>{});
    inclusive("large/128-4x4-f64", arrays<matrix<double, 4>, times>{});
    inclusive("large/256-32-u64", arrays<lanes<u64, 32>>{});
  } else if constexpr (part == 5) {
    inclusive("operator/softmax", arrays<softmax>{});
    inclusive("operator/welford", arrays<moments>{});
    inclusive("operator/log-sum-exp-f32", arrays<logarithm<float>>{});
    inclusive("operator/log-sum-exp-f64", arrays<logarithm<double>>{});
    inclusive("iterator/costly-transform", transformed<u32, wave>{});
    for (const u32 kib : {4, 64, 128}) {
      inclusive("iterator/gather-" + std::to_string(kib) + "KiB", gathered{{}, kib * 256});
    }
    inclusive("iterator/field-of-32", field<8>{});
    inclusive("output/permutation", scattered{});
    inclusive("output/reads-table", looked_up{});
    inclusive("output/reads-array", biased{});
  } else if constexpr (part == 6) {
    inclusive("key/zipped-run8", zipped_keys{{{}, 8}});
    inclusive("key/k16v4-run8", keyed_arrays<wide_key<u64, 2>, u32>{{}, 8});
    inclusive("key/chars16v4-run8", keyed_arrays<wide_key<u8, 16>, u32>{{}, 8});
    inclusive("key/k24v4-run8", keyed_arrays<wide_key<u64, 3>, u32>{{}, 8});
    inclusive("key/k64v4-run8", keyed_arrays<wide_key<u64, 8>, u32>{{}, 8});
    inclusive("key/k1v1-run8", keyed_arrays<u8, u8>{{}, 8});
    inclusive("key/k4v1-run8", keyed_arrays<u32, u8>{{}, 8});
    inclusive("iterator/u8-reverse", reversed<u8>{});
    inclusive("iterator/u8-transform", transformed<u8, halve>{});
    inclusive("iterator/u16-transform", transformed<std::uint16_t, halve>{});
    inclusive("iterator/u8-costly-transform", transformed<u8, wave>{});
    inclusive("output/u8-transform", transformed_output<u8>{});
  } else {
    inclusive("object/8-destructor", arrays<own_destructor<u64>>{});
    inclusive("object/24-destructor", arrays<own_destructor<lanes<double, 3>>>{});
    inclusive("object/64-4x4-f32", arrays<own_copies<matrix<float, 4>>, times>{});
    inclusive("object/72-3x3-f64", arrays<own_copies<matrix<double, 3>>, times>{});
    inclusive("object/128-4x4-f64", arrays<own_copies<matrix<double, 4>>, times>{});
    inclusive("object/288-6x6-f64", arrays<matrix<double, 6>, times>{});
    inclusive("object/1024-128-u64", arrays<lanes<u64, 128>>{});
  }
}

/// Registers `run(case, exclusive, arena)` as a peer's way to do every case.
template <class Run>
bool register_peer(const std::string& peer, Run run) {
  for_each_case([&](const std::string& name, auto c, auto exclusive) {
    runners().push_back({name, peer, [=](const arena& a) { run(c, exclusive, a); }});
  });
  return true;
}

/// A case through Thrust's interface.
template <class Policy, class Case, bool Exclusive>
void run_thrust(const Policy& policy, const Case& c, std::bool_constant<Exclusive> /*kind*/, const arena& a) {
  const typename Case::op op{};
  const typename Case::result zero{};
  if constexpr (Case::keyed && Exclusive) {
    thrust::exclusive_scan_by_key(policy, c.keys(a), c.keys(a) + a.size, c.in(a), c.out(a));
  } else if constexpr (Case::keyed) {
    thrust::inclusive_scan_by_key(policy, c.keys(a), c.keys(a) + a.size, c.in(a), c.out(a));
  } else if constexpr (Exclusive) {
    thrust::exclusive_scan(policy, c.in(a), c.in(a) + a.size, c.out(a), zero, op);
  } else if constexpr (Case::widens) {
    thrust::inclusive_scan(policy, c.in(a), c.in(a) + a.size, c.out(a), zero, op);
  } else {
    thrust::inclusive_scan(policy, c.in(a), c.in(a) + a.size, c.out(a), op);
  }
}

/// A case through CUB's interface.
template <class DeviceScan, class Case, bool Exclusive>
void run_two_phase(const Case& c, std::bool_constant<Exclusive> /*kind*/, const arena& a) {
  const typename Case::op op{};
  const typename Case::result zero{};
  const auto size = static_cast<u32>(a.size);  // CUB's fastest type of count
  std::size_t bytes = a.storage_bytes;
  if constexpr (Case::keyed && Exclusive) {
    check(DeviceScan::ExclusiveSumByKey(a.storage, bytes, c.keys(a), c.in(a), c.out(a), size, {}, a.stream));
  } else if constexpr (Case::keyed) {
    check(DeviceScan::InclusiveSumByKey(a.storage, bytes, c.keys(a), c.in(a), c.out(a), size, {}, a.stream));
  } else if constexpr (Exclusive) {
    check(DeviceScan::ExclusiveScan(a.storage, bytes, c.in(a), c.out(a), op, zero, size, a.stream));
  } else if constexpr (Case::widens) {
    check(DeviceScan::InclusiveScanInit(a.storage, bytes, c.in(a), c.out(a), op, zero, size, a.stream));
  } else {
    check(DeviceScan::InclusiveScan(a.storage, bytes, c.in(a), c.out(a), op, size, a.stream));
  }
}

}  // namespace
}  // namespace bench
