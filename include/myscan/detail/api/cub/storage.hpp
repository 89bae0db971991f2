// The two ways in which a call of CUB's form gets its stream and its scratch memory: as arguments, or from an
// environment. Each is an `execute_in(name, environment, work)` that returns a status.
#pragma once

#include <myscan/detail/base/config.hpp>

#if !MYSCAN_HAS_KERNELS
#  error "<myscan/compat/cub.hpp> needs a CUDA compiler, and CUDA as Thrust's device system."
#endif

#include <cub/util_type.cuh>

#include <myscan/detail/launch/submit.hpp>

// Some calls of CUB 3.2 to 3.4 take an environment too, and must go on compiling when they are rerouted.
#if CCCL_VERSION >= 3005000 || (defined(MYSCAN_REROUTE_CUB) && CCCL_VERSION >= 3002000)
#  define MYSCAN_HAS_ENVIRONMENTS 1
#  include <cuda/memory_resource>
#  include <cuda/stream>
#else
#  define MYSCAN_HAS_ENVIRONMENTS 0
#endif

MYSCAN_BEGIN_HOST_LAYER(api)

/// The two-phase protocol: the caller asks for the size of the storage, and then provides it.
struct given_storage {
  void* memory;
  std::size_t& bytes;
  cudaStream_t stream;
};

template <class Work>
cudaError_t execute_in(const char* name, const given_storage& storage, const Work& work) {
  const std::size_t needed = launch::measure(work).unaligned_total();
  if (storage.memory == nullptr) {
    storage.bytes = needed;
    return cudaSuccess;
  }
  if (storage.bytes < needed) return cudaErrorInvalidValue;
  const auto provide = [&](runtime::scratch_size /*size*/, const runtime::stream_context& /*context*/,
                           runtime::status& /*result*/, auto enqueue) { enqueue(runtime::adopt(storage.memory)); };
  return launch::submit(name, runtime::explicit_stream(storage.stream), provide, work).code;
}

/// Some calls in two phases take an environment where others take a stream. A literal 0 is neither.
template <class Environment>
cudaStream_t stream_in([[maybe_unused]] const Environment& environment) {
  if constexpr (cstd::is_convertible_v<const Environment&, cudaStream_t>) {
    return environment;
#if MYSCAN_HAS_ENVIRONMENTS
  } else if constexpr (is_valid<call_t, decltype(::cuda::get_stream), const Environment&>) {
    return ::cuda::get_stream(environment).get();
#else
  } else if constexpr (!cstd::is_integral_v<Environment>) {
    static_assert(refused<Environment>, "The last argument must be a stream. Environments need CCCL 3.5.");
    return nullptr;
#endif
  } else {
    return nullptr;
  }
}

template <class Environment>
given_storage in_storage(void* memory, std::size_t& bytes, const Environment& environment) {
  return {memory, bytes, api::stream_in(environment)};
}

#if MYSCAN_HAS_ENVIRONMENTS

using default_environment = cstd::execution::env<>;

/// Whatever a resource throws becomes a status, as under CUB.
template <class Resource, class Enqueue>
void with_block_of(Resource resource, cudaStream_t stream, std::size_t bytes, runtime::status& result,
                   Enqueue enqueue) try {
  void* const block = resource.allocate(::cuda::stream_ref(stream), bytes, alignof(std::max_align_t));
  if (block == nullptr) throw std::bad_alloc();
  enqueue(runtime::adopt(block));
  resource.deallocate(::cuda::stream_ref(stream), block, bytes, alignof(std::max_align_t));
} catch (...) {
  result.check("get scratch memory from the resource", cudaErrorMemoryAllocation);
}

/// Every call meets whatever determinism the environment requires, and has no use for a tuning of CUB's.
template <class Environment, class Work>
cudaError_t execute_in(const char* name, const Environment& environment, const Work& work) {
  cudaStream_t stream = api::stream_in(environment);
  const auto provide = [&](runtime::scratch_size size, const runtime::stream_context& context, runtime::status& result,
                           auto enqueue) {
    if constexpr (is_valid<call_t, decltype(::cuda::mr::get_memory_resource), const Environment&>) {
      if (size.total() > 0) {
        return api::with_block_of(::cuda::mr::get_memory_resource(environment), stream, size.unaligned_total(), result,
                                  enqueue);
      }
    }
    enqueue(runtime::stream_scratch(size, context, result).get());
  };
  return launch::submit(name, runtime::explicit_stream(stream), provide, work).code;
}

#else

using default_environment = none;

#endif

/// Enables an overload that takes an environment, if the other arguments `Fit` it. The two-phase overloads call it too.
template <class Environment, bool Fit>
using if_environment =
    cstd::enable_if_t<cstd::is_same_v<Environment, given_storage> || (MYSCAN_HAS_ENVIRONMENTS && Fit), int>;

MYSCAN_END_HOST_LAYER
