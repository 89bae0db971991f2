// Sends a problem to the host or to the GPU under an execution policy, and turns failures into exceptions.
#pragma once

#include <stdexcept>

#include <myscan/detail/front/side.hpp>
#include <myscan/detail/model/sequential.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/front/policy.hpp>
#  include <myscan/detail/launch/lower.hpp>
#  include <myscan/detail/runtime/nvtx.hpp>
#endif

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Throws unless the `count + 1` offsets ascend from 0 to `size`.
template <class Offsets>
void check_offsets(offset_segments<Offsets> segments, index_t size) {
  auto previous = static_cast<index_t>(*segments.offsets);
  bool valid = previous == 0;
  for (index_t i = 0; valid && i < segments.count; ++i) {
    const auto offset = static_cast<index_t>(*++segments.offsets);
    valid = previous <= offset;
    previous = offset;
  }
  if (!valid || previous != size) {
    throw std::invalid_argument("myscan::by_offsets: the offsets must ascend from 0 to the number of items");
  }
}

template <class Policy, class Problem>
auto run_on_host(Policy& /*policy*/, Problem& p) {
  if constexpr (is_instance_of<offset_segments, decltype(p.segments)>) {
    detail::check_offsets(p.segments, detail::length_of(p.first, p.last));
  }
  return sequential::run(p);
}

/// Whether the types alone, or the kind of build, send a problem to the host.
template <class Problem>
constexpr bool is_host_problem() {
  using where = placement<Problem>;
  static_assert(!(where::on_host && where::on_device),
                "myscan cannot scan between a host container and device memory. Copy the data to one side first.");
  static_assert(MYSCAN_HAS_KERNELS || !where::on_device, "A scan of device data must be compiled by nvcc.");
  static_assert(!(where::on_host && where::has_device_lambda),
                "Host data is scanned on the host, which cannot call a __device__ lambda. Drop the annotation.");
  return where::on_host || !MYSCAN_HAS_KERNELS;
}

/// Throws if a problem that must run on the host has a raw pointer to device memory.
template <class Problem>
void reject_device_addresses([[maybe_unused]] const Problem& p) {
#if MYSCAN_CUDA_SYSTEM
  if (memory_survey::of(p, p.first == p.last ? 0 : 1).device) {
    throw std::invalid_argument(
        placement<Problem>::on_host
            ? "myscan cannot scan between a host container and device memory. Copy the data to one side first"
            : "myscan was given device memory in a file that nvcc did not compile");
  }
#endif
}

#if MYSCAN_HAS_KERNELS

inline bool gpu_reads_pageable_memory() {
  int device = 0;
  int reads = 0;
  return cudaGetDevice(&device) == cudaSuccess &&
         cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, device) == cudaSuccess && reads != 0;
}

/// Whether the addresses in a problem send it to the host. Throws if neither side can run it.
template <class Policy, class Problem>
bool addresses_need_host(Policy& policy, const Problem& p, index_t size) {
  const memory_survey memory = memory_survey::of(p, size);
  if (!memory.pageable) return false;
  if (placement<Problem>::runs_anywhere && !memory.device) {
    gpu::status result;
    // Earlier work on the stream may still be writing pinned or managed parts of the data.
    if (memory.shared) detail::synchronize(policy, result);
    result.throw_on_error();
    return true;
  }
  if (memory.gpu_present && gpu_reads_pageable_memory()) return false;
  throw std::invalid_argument(
      memory.device ? "myscan was given both device memory and ordinary host memory. Copy the data to one side, or "
                      "allocate the host part with cudaMallocHost"
                    : "myscan was given raw pointers to host memory, and a function that may not run on the host. Pass "
                      "the container's own iterators, or use thrust::host");
}

template <class Policy, class Problem>
void run_on_gpu(const char* name, Policy& policy, const Problem& p, index_t size) {
  const nvtx_range range(name);
  const gpu::scratch_size needed = gpu::scratch_for(p, size);
  gpu::status result;
  policy_scratch<Policy> memory(policy, needed, result);
  gpu::queue q(memory.get(), needed, detail::stream_of(policy), result);
  gpu::enqueue(q, p, size);
  memory.enqueued();
  if (thrust::cuda_cub::must_perform_optional_synchronization(policy)) {
    detail::synchronize(policy, result);
  }
  result.throw_on_error();
}

#else

template <class Policy, class Problem>
void run_on_gpu(const char* name, Policy& policy, const Problem& p, index_t size) = delete;

#endif  // MYSCAN_HAS_KERNELS

/// Returns `on_host(policy)` or `on_gpu(policy)`, as the problem's data requires. Both are generic, so that a side
/// which the types rule out is not compiled.
template <class Policy, class Problem, class OnHost, class OnGpu>
auto on_side_of(const Problem& p, Policy& policy, [[maybe_unused]] OnHost on_host, [[maybe_unused]] OnGpu on_gpu) {
  if constexpr (is_host_problem<Problem>()) {
    detail::reject_device_addresses(p);
    return on_host(policy);
  } else {
#if MYSCAN_HAS_KERNELS
    if (detail::addresses_need_host(policy, p, detail::length_of(p.first, p.last))) {
      if constexpr (placement<Problem>::runs_anywhere) return on_host(policy);
    }
#endif
    return on_gpu(policy);
  }
}

template <class Policy, class Problem>
auto run_from_host(const char* name, Policy& policy, Problem& p) -> decltype(p.out) {
  using out = decltype(p.out);
  return detail::on_side_of(
      p, policy, [&](auto& host_policy) -> out { return detail::run_on_host(host_policy, p); },
      [&](auto& gpu_policy) -> out {
        const index_t size = detail::length_of(p.first, p.last);
        if (size > 0 || is_given<decltype(p.totals)>) detail::run_on_gpu(name, gpu_policy, p, size);
        return detail::advanced(p.out, size);
      });
}

/// Solves a problem and returns the end of its output. `name` is what profilers show.
MYSCAN_ANY_SPACE
template <class Policy, class Problem>
MYSCAN_HOST_DEVICE auto run([[maybe_unused]] const char* name, [[maybe_unused]] Policy& policy, Problem p)
    -> decltype(p.out) {
#ifdef __CUDA_ARCH__
  // The device pass must see the host's code too, or it would not compile the kernels.
  static_cast<void>(&run_from_host<Policy, Problem>);
  return sequential::run(p);
#else
  return detail::run_from_host(name, policy, p);
#endif
}

}  // namespace detail
MYSCAN_END_NAMESPACE
