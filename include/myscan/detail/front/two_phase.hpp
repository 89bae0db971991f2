// Runs a problem under CUB's protocol: the caller asks for the size of the storage, and then provides it.
#pragma once

#include <myscan/detail/front/policy.hpp>
#include <myscan/detail/launch/lower.hpp>
#include <myscan/detail/runtime/nvtx.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Count>
cudaError_t run_two_phase(const char* name, void* storage, std::size_t& storage_bytes, In first, Out out, Op op,
                          Init init, Segments segments, Count count, cudaStream_t stream) {
  static_assert(std::is_integral_v<Count>, "The number of items must be an integer.");
  const auto size = static_cast<index_t>(count);
  if (size < 0) return cudaErrorInvalidValue;

  // Engines go by `size`. CUB's iterators need not be able to form an end on the host.
  const auto p = detail::make_problem<Mode>(first, first, out, op, init, segments);
  const gpu::scratch_size needed = gpu::scratch_for(p, size);
  if (storage == nullptr) {
    storage_bytes = runtime_detail::unaligned_bytes(needed);
    return cudaSuccess;
  }
  if (storage_bytes < runtime_detail::unaligned_bytes(needed)) return cudaErrorInvalidValue;

  const nvtx_range range(name);
  gpu::status result;
  stream = explicit_stream(stream);
  gpu::queue q(runtime_detail::adopt(storage), needed, stream, result);
  gpu::enqueue(q, p, size);
  return result.code;
}

}  // namespace detail
MYSCAN_END_NAMESPACE
