// How many blocks of each kernel an SM holds, by the toolkit's occupancy calculator. It needs no GPU.
#include <cuda_occupancy.h>

#include <myscan/detail/launch/selections.hpp>

#include "../support/data.hpp"

namespace {

namespace detail = myscan::detail;
namespace device = detail::device;
using detail::none;

struct sm_model {
  int architecture;
  int threads;
  int shared_kib;
};

constexpr sm_model sm_models[] = {{750, 1024, 64},   {800, 2048, 164},  {860, 1536, 100},  {870, 1536, 164},
                                  {890, 1536, 100},  {900, 2048, 228},  {1000, 2048, 228}, {1010, 1536, 228},
                                  {1030, 2048, 228}, {1100, 1536, 228}, {1200, 1536, 100}, {1210, 1536, 100}};

struct kernel_shape {
  int threads;
  int shared_bytes;
  int blocks;  // that an SM is to be kept to
};

int blocks_per_sm(const sm_model& sm, const kernel_shape& shape, int barriers) {
  cudaOccDeviceProp gpu;
  gpu.computeMajor = sm.architecture / 100;
  gpu.computeMinor = sm.architecture / 10 % 10;
  gpu.warpSize = 32;
  gpu.numSms = 1;
  gpu.maxThreadsPerBlock = 1024;
  gpu.maxThreadsPerMultiprocessor = sm.threads;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
  gpu.reservedSharedMemPerBlock = sm.architecture >= 800 ? 1024 : 0;
  gpu.sharedMemPerBlock = 48 * 1024;
  gpu.sharedMemPerMultiprocessor = sm.shared_kib * 1024;
  gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = shape.threads;
  kernel.numRegs = 32;  // so few that they limit nothing
  kernel.numBlockBarriers = barriers;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = shape.shared_bytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, shape.threads, shape.shared_bytes) ==
          CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

template <int Bytes>
struct sized_item {
  alignas(Bytes % 4 == 0 ? 4 : 1) char bytes[Bytes];
};

template <class T, class Ends = none>
using job_of = device::job<detail::scan_mode<T, T, detail::scan_kind::inclusive>, const T*, T*, ::cuda::std::plus<>,
                           none, Ends, none>;

template <template <class, detail::tuned_for> class Worker, class Job>
kernel_shape direct_shape() {
  using worker = Worker<Job, detail::tuned_for::latency>;
  return {device::direct_threads<worker>, sizeof(device::direct_memory<worker>), device::most_direct_blocks<worker>};
}

template <class Shape, class Memory = typename Shape::memory>
kernel_shape modest_shape() {
  return {Shape::threads, sizeof(Memory), device::modest_blocks<Memory>};
}

/// The kernels that limit their blocks, for items of one type.
template <class T>
std::vector<kernel_shape> kernels_for() {
  using counted = job_of<T, device::counted_ends<device::bit_ends, none>>;
  using reduction = device::reduction_job<counted, int, const int*, int*>;
  std::vector<kernel_shape> all{
      direct_shape<device::scan_worker, job_of<T>>(),
      direct_shape<device::scan_worker, job_of<T, device::bit_ends>>(),
      direct_shape<device::scan_worker, job_of<T, device::listed_ends>>(),
      direct_shape<device::select_worker, device::selection_job<T, const T*, T*, none, device::bit_ends, none>>(),
      direct_shape<device::reduce_worker, reduction>(),
      direct_shape<device::in_place_worker, device::in_place_job<reduction>>(),
      direct_shape<device::row_worker, job_of<T>>(),
      modest_shape<device::three_pass::block_slots<T>>(),
      modest_shape<device::key_marks_shape<T>>(),
  };
  if constexpr (device::fits_columns<T>) all.push_back(direct_shape<device::column_worker, job_of<T>>());
  return all;
}

}  // namespace

TEST_CASE("no architecture holds fewer blocks of a kernel than are meant to fit") {
  for (const auto& kernels :
       {kernels_for<std::uint8_t>(), kernels_for<float>(), kernels_for<double>(), kernels_for<sized_item<24>>(),
        kernels_for<sized_item<64>>(), kernels_for<sized_item<256>>()}) {
    for (const kernel_shape& shape : kernels) {
      for (const sm_model& sm : sm_models) {
        const int unlimited = blocks_per_sm(sm, shape, 1);
        // Code for an architecture before sm_90 is also compiled anew for later ones, as nvcc's default is.
        for (const int compiled_for : {750, std::min(sm.architecture, 890), sm.architecture}) {
          CAPTURE(sm.architecture, compiled_for, shape.threads, shape.shared_bytes, shape.blocks);
          const int found = blocks_per_sm(sm, shape, device::limiting_barrier(compiled_for, shape.blocks) + 1);
          REQUIRE(found >= std::min(shape.blocks, unlimited));
          REQUIRE(found >= 1);
          if (compiled_for == 900) REQUIRE(found <= std::max(shape.blocks + shape.blocks / 2, 4));
        }
      }
    }
  }
}
