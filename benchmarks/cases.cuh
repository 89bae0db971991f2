// The scans that myscan, CUB and Thrust all offer. Each peer's file instantiates every one.
#pragma once

#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scan.h>
#include <cuda/functional>

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

using plus = ::cuda::std::plus<>;
using maximum = ::cuda::maximum<>;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// An array in, an array out. A case says how to write item i of its input, and what the scan then sees and gives.
template <class In, class Op = plus, class Out = In>
struct arrays {
  using result = Out;
  using op = Op;
  static constexpr bool keyed = false;
  static constexpr bool widens = !std::is_same_v<In, Out>;  // then an init sets the accumulator of an inclusive scan
  static constexpr double moved_bytes = sizeof(In) + sizeof(Out);

  int in_shift = 0;
  int out_shift = 0;
  bool in_place = false;

  __host__ __device__ In* in(const arena& a) const { return as<In>(in_place ? a.out : a.in) + in_shift; }
  __host__ __device__ Out* out(const arena& a) const { return as<Out>(a.out) + out_shift; }
  __device__ In item(index_t i) const {
    if constexpr (widens) return static_cast<In>(noise(i) & (sizeof(In) == 1 ? 1 : 0xFFFFFF));
    return random_item<In>(i);
  }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = item(i); }
  __device__ bool is_head(index_t i) const { return i == 0; }
};

struct halve {
  __host__ __device__ u32 operator()(u32 x) const { return x / 2; }
};

struct transformed : arrays<u32> {
  auto in(const arena& a) const { return thrust::make_transform_iterator(as<u32>(a.in), halve{}); }
  __device__ u32 item(index_t i) const { return arrays::item(i) / 2; }
};

struct reversed : arrays<u32> {
  __host__ __device__ auto in(const arena& a) const { return thrust::reverse_iterator<u32*>(as<u32>(a.in) + a.size); }
  __host__ __device__ auto out(const arena& a) const { return thrust::reverse_iterator<u32*>(as<u32>(a.out) + a.size); }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = item(i); }
};

using pair = thrust::tuple<u32, u32>;

struct add_pairs {
  __host__ __device__ pair operator()(const pair& a, const pair& b) const {
    return {thrust::get<0>(a) + thrust::get<0>(b), thrust::get<1>(a) + thrust::get<1>(b)};
  }
};

struct zipped : arrays<pair, add_pairs> {
  __host__ __device__ static auto zip(char* memory, index_t size) {
    return thrust::make_zip_iterator(thrust::make_tuple(as<u32>(memory), as<u32>(memory) + size));
  }
  __host__ __device__ auto in(const arena& a) const { return zip(a.in, a.size); }
  __host__ __device__ auto out(const arena& a) const { return zip(a.out, a.size); }
  __device__ pair item(index_t i) const { return {random_item<u32>(i), random_item<u32>(~i)}; }
  __device__ void write(const arena& a, index_t i) const { in(a)[i] = item(i); }
};

template <class Key, class Value>
struct keyed_arrays : arrays<Value> {
  static constexpr bool keyed = true;
  static constexpr double moved_bytes = sizeof(Key) + 2 * sizeof(Value);
  index_t mean_run;

  __host__ __device__ Key* keys(const arena& a) const { return as<Key>(a.aux); }
  __device__ void write(const arena& a, index_t i) const {
    arrays<Value>::write(a, i);
    keys(a)[i] = static_cast<Key>(segment_at(i, mean_run));
  }
  __device__ bool is_head(index_t i) const { return starts_segment(i, mean_run); }
};

/// Calls `visit(name, case, exclusive)`, where the last is a `std::bool_constant`.
template <class Visit>
void for_each_case(Visit visit) {
  const auto both = [&](const std::string& name, auto c) {
    visit(name + "/inclusive", c, std::false_type{});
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
  } else {
    both("iterator/transform", transformed{});
    both("iterator/reverse", reversed{});
    both("iterator/zip", zipped{});
    by_key("k4v4", u32{}, u32{});
    by_key("k4v8", u32{}, u64{});
    by_key("k8v4", u64{}, u32{});
    by_key("k8v8", u64{}, u64{});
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
