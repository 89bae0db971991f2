// How many blocks of each kernel an SM holds, by the toolkit's occupancy calculator. It needs no GPU.
#include <cuda_occupancy.h>

#include <myscan/detail/axis/dispatch.hpp>
#include <myscan/detail/select/dispatch.hpp>

#include "../support/data.hpp"

namespace {

namespace detail = myscan::detail;
namespace device = detail::device;
namespace launch = detail::launch;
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
  launch::block_shape block;
  int most_threads;  // that an SM has the registers for
};

int blocks_per_sm(const sm_model& sm, launch::block_shape shape, int registers) {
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
  kernel.numRegs = registers;
  kernel.numBlockBarriers = 2;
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

template <class T, class Segments = device::single_segment>
using job_of = device::scan_job<detail::scan_mode<T, T, detail::scan_kind::inclusive>, const T*, T*,
                                ::cuda::std::plus<>, none, Segments, none>;

/// A job's blocks, parked if it can be and `parks` says so.
template <template <class, detail::tuned_for> class Agent, class Job>
kernel_shape tile_shape(bool parks) {
  using agent = Agent<Job, detail::tuned_for::throughput>;
  const int warps = agent::parts / (parks && agent::parks ? 2 : 1);
  return {{32 * warps, device::tile_memory<agent>::bytes_for(warps)}, device::sm_threads<agent>};
}

template <class Shape>
kernel_shape plain_shape() {
  return {{Shape::threads, sizeof(typename Shape::memory)}, 1024};
}

/// The kernels whose blocks are padded, for items of one type.
template <class T>
std::vector<kernel_shape> kernels_for(bool parks) {
  using counted = job_of<T, device::counted_segments<device::by_bitmap, none>>;
  using rows = device::axis::row_memory<job_of<T>>;
  using stencil = device::stencil_test<bool, const bool*, device::item_test<::cuda::std::identity, std::true_type>>;
  using selection = device::select_job<T, const T*, stencil, T*, device::no_second_output, none>;
  std::vector<kernel_shape> all{
      tile_shape<device::scan_agent, job_of<T>>(parks),
      tile_shape<device::scan_agent, job_of<T, device::by_bitmap>>(parks),
      tile_shape<device::scan_agent, job_of<T, device::by_list>>(parks),
      tile_shape<device::select_agent, selection>(parks),
      tile_shape<device::reduce_agent, device::reduction_job<counted, device::no_key_output>>(parks),
      tile_shape<device::reduce_agent, device::reduction_job<counted, device::held_keys<int, int*>>>(parks),
      tile_shape<device::reduce_agent, device::reduction_job<counted, device::held_keys<long, long*>>>(parks),
      {{32 * rows::most_warps, rows::most_bytes()}, 1024},
      plain_shape<device::objects::block_slots<T>>(),
      plain_shape<device::key_flags_shape<T>>(),
  };
  if constexpr (device::axis::fits_columns<T>) all.push_back(tile_shape<device::axis::column_agent, job_of<T>>(parks));
  return all;
}

}  // namespace

TEST_CASE("on every architecture, blocks fit an SM and are padded just enough to keep to their shared memory") {
  namespace schedule = detail::schedule;
  for (const bool parks : {false, true}) {
    for (const auto& kernels : {kernels_for<std::uint8_t>(parks), kernels_for<float>(parks), kernels_for<double>(parks),
                                kernels_for<sized_item<24>>(parks), kernels_for<sized_item<64>>(parks),
                                kernels_for<sized_item<256>>(parks)}) {
      for (const kernel_shape& kernel : kernels) {
        const int most_registers = std::min(65536 / kernel.most_threads / 8 * 8, 255);
        for (const sm_model& sm : sm_models) {
          for (const int registers : {most_registers * 3 / 4, most_registers}) {
            CAPTURE(sm.architecture, registers, kernel.block.threads, kernel.block.shared_bytes);
            const auto count = [&](launch::block_shape shape) { return blocks_per_sm(sm, shape, registers); };
            const launch::block_shape padded =
                launch::padded(kernel.block, schedule::reserved_shared_bytes, kernel.most_threads, count);
            REQUIRE(count(padded) >= 1);
            REQUIRE(count(padded) * padded.shared_bytes <= schedule::shared_bytes_per_sm);
            if (padded.threads == kernel.block.threads) continue;
            const int with_a_warp_fewer = count({padded.threads - 32, padded.shared_bytes});
            REQUIRE(with_a_warp_fewer * (padded.shared_bytes + schedule::reserved_shared_bytes) >
                    schedule::shared_bytes_per_sm);
          }
        }
      }
    }
  }
}
