// Runs a problem under CUB's protocol: the caller asks for the size of the storage, and then provides it.
#pragma once

#include <myscan/detail/front/checks.hpp>
#include <myscan/detail/front/policy.hpp>
#include <myscan/detail/launch/lower.hpp>
#include <myscan/detail/launch/submit.hpp>

MYSCAN_BEGIN_HOST_LAYER(front)

template <class Mode, class In, class Out, class Op, class Init, class Segments, class Count>
cudaError_t run_two_phase(const char* name, void* storage, std::size_t& storage_bytes, In first, Out out, Op op,
                          Init init, Segments segments, Count count, cudaStream_t stream) {
  static_assert(cstd::is_integral_v<Count>, "The number of items must be an integer.");
  const auto p = detail::make_problem<Mode>(first, static_cast<index_t>(count), out, op, init, segments);
  if constexpr (is_sound<cstd::remove_const_t<decltype(p)>, true>) {
    if (p.size() < 0) return cudaErrorInvalidValue;
    const auto work = [&](launch::queue& q) { launch::enqueue(q, p); };
    const std::size_t needed = launch::measure(work).unaligned_total();
    if (storage == nullptr) {
      storage_bytes = needed;
      return cudaSuccess;
    }
    if (storage_bytes < needed) return cudaErrorInvalidValue;

    const auto provide = [&](runtime::scratch_size /*size*/, const runtime::stream_context& /*context*/,
                             runtime::status& /*result*/, auto enqueue) { enqueue(runtime::adopt(storage)); };
    return launch::submit(name, front::explicit_stream(stream), provide, work).code;
  } else {
    return cudaErrorInvalidValue;
  }
}

MYSCAN_END_HOST_LAYER
