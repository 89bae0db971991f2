// The warp and block scans beside CUB's. Each thread scans what it holds many times, so memory plays no part.
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>

#include <myscan/block_scan.hpp>

#include "data.cuh"

namespace bench {
namespace {

constexpr int threads = 256;
constexpr int repeats = 64;
using plus = ::cuda::std::plus<>;

enum class scope { warp, block };
enum class library { myscan, cub, cub_raking };

template <class T, scope Scope, int Items, bool Exclusive>
struct group_case {
  static constexpr int group_items = (Scope == scope::warp ? 32 : threads) * Items;

  template <library Library>
  __device__ static void scan(T (&items)[Items]) {
    if constexpr (Library == library::myscan && Scope == scope::warp) {
      Exclusive ? myscan::warp_exclusive_scan(items, T{}, plus{}) : myscan::warp_inclusive_scan(items, plus{});
    } else if constexpr (Library == library::myscan) {
      __shared__ myscan::block_scan_storage<T> storage;
      Exclusive ? myscan::block_exclusive_scan(storage, items, T{}, plus{})
                : myscan::block_inclusive_scan(storage, items, plus{});
    } else if constexpr (Scope == scope::warp) {
      __shared__ typename cub::WarpScan<T>::TempStorage storage[threads / 32];
      cub::WarpScan<T> warp(storage[threadIdx.x / 32]);
      Exclusive ? warp.ExclusiveSum(items[0], items[0]) : warp.InclusiveSum(items[0], items[0]);
    } else {
      using block =
          cub::BlockScan<T, threads, Library == library::cub ? cub::BLOCK_SCAN_WARP_SCANS : cub::BLOCK_SCAN_RAKING>;
      __shared__ typename block::TempStorage storage;
      Exclusive ? block(storage).ExclusiveSum(items, items) : block(storage).InclusiveSum(items, items);
      __syncthreads();  // myscan's storage, too, can be used again at once
    }
  }
};

/// Every repeat depends on the one before it, through a `zero` that the compiler does not know.
template <class T, int Items, class Case, library Library>
__global__ __launch_bounds__(threads) void group_kernel(const T* in, T* out, T zero) {
  const index_t first = (index_t{blockIdx.x} * threads + threadIdx.x) * Items;
  T own[Items];
  T items[Items] = {};
  for (int i = 0; i < Items; ++i) own[i] = in[first + i];
#pragma unroll 1
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (int i = 0; i < Items; ++i) items[i] = own[i] + items[i] * zero;
    Case::template scan<Library>(items);
  }
  for (int i = 0; i < Items; ++i) out[first + i] = items[i];
}

template <class T>
struct write_item {
  arena a;
  __device__ void operator()(index_t i) const { as<T>(a.in)[i] = random_item<T>(i); }
};

template <class T>
struct verify_item {
  arena a;
  int group_items;
  bool exclusive;

  __device__ void operator()(index_t i) const {
    const T* out = as<T>(a.out);
    T expected = exclusive ? T{} : random_item<T>(i);
    if (i % group_items != 0) expected = out[i - 1] + random_item<T>(exclusive ? i - 1 : i);
    if (out[i] != expected) atomicAdd(a.wrong, 1);
  }
};

template <class T, scope Scope, int Items, bool Exclusive>
void add_kind(std::string name) {
  using type = group_case<T, Scope, Items, Exclusive>;
  name += Exclusive ? "/exclusive" : "/inclusive";
  workloads().push_back(
      {name, sizeof(T), 2 * sizeof(T), [](const arena& a) { for_each_index(a, a.size, write_item<T>{a}); },
       [](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * sizeof(T), a.stream)); },
       [](const arena& a) { for_each_index(a, a.size, verify_item<T>{a, type::group_items, Exclusive}); },
       index_t{threads} * Items});
  const auto add_peer = [&](const char* peer, void (*kernel)(const T*, T*, T)) {
    runners().push_back({name, peer, [=](const arena& a) {
                           const auto blocks = static_cast<unsigned>(a.size / threads / Items);
                           kernel<<<blocks, threads, 0, a.stream>>>(as<T>(a.in), as<T>(a.out), T{});
                         }});
  };
  add_peer("myscan", group_kernel<T, Items, type, library::myscan>);
  add_peer("CUB", group_kernel<T, Items, type, library::cub>);
  if constexpr (Scope == scope::block) add_peer("CUB raking", group_kernel<T, Items, type, library::cub_raking>);
}

template <class T, scope Scope, int Items>
void add(const std::string& name) {
  add_kind<T, Scope, Items, false>(name);
  add_kind<T, Scope, Items, true>(name);
}

template <class T>
void add_type(const std::string& type) {
  add<T, scope::warp, 1>("warp/" + type);
  add<T, scope::block, 1>("block/" + type + "-x1");
  add<T, scope::block, 8>("block/" + type + "-x8");
}

bool register_all() {
  add_type<std::uint32_t>("u32");
  add_type<float>("f32");
  add_type<std::uint64_t>("u64");
  add_type<double>("f64");
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
