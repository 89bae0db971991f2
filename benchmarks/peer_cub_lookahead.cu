// CUB's best case: from 3.5 it has a lookahead kernel, which runs on Hopper if a tuning asks for it.
#include <cub/device/device_scan.cuh>

#include "data.cuh"

#if CUB_VERSION >= 300500
#  include <cuda/execution>
#  include <cuda/memory_resource>

namespace bench {
namespace {

/// Hands out the storage that was allocated beforehand.
struct fixed_resource {
  void* block;

  void* allocate(::cuda::stream_ref /*stream*/, std::size_t /*bytes*/, std::size_t /*alignment*/) { return block; }
  void* allocate_sync(std::size_t /*bytes*/, std::size_t /*alignment*/) { return block; }
  void deallocate(::cuda::stream_ref /*stream*/, void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) {}
  void deallocate_sync(void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) {}
  bool operator==(const fixed_resource& other) const { return block == other.block; }
  bool operator!=(const fixed_resource& other) const { return block != other.block; }
};

template <int Warps, int RunItems, int Lookahead>
struct tuning {
  __host__ __device__ constexpr cub::ScanPolicy operator()(::cuda::compute_capability /*gpu*/) const {
    return {cub::ScanAlgorithm::lookahead, {}, {Warps, RunItems, Lookahead}};
  }
};

template <int Warps, int RunItems, int Lookahead>
void add() {
  const std::string peer =
      "CUB lookahead " + std::to_string(Warps) + "/" + std::to_string(RunItems) + "/" + std::to_string(Lookahead);
  runners().push_back({"type/f32-sum/inclusive", peer, [](const arena& a) {
                         namespace execution = ::cuda::std::execution;
                         const execution::env environment{
                             ::cuda::stream_ref{a.stream},
                             execution::prop{::cuda::mr::get_memory_resource, fixed_resource{a.storage}},
                             ::cuda::execution::tune(tuning<Warps, RunItems, Lookahead>{})};
                         check(cub::DeviceScan::InclusiveSum(as<float>(a.in), as<float>(a.out),
                                                             static_cast<std::uint32_t>(a.size), environment));
                       }});
}

bool register_all() {
  add<4, 63, 4>();
  add<4, 87, 3>();
  add<4, 93, 5>();
  add<4, 93, 1>();
  add<8, 45, 4>();
  add<2, 127, 4>();
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
#endif
