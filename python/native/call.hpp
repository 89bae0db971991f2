// The C interface that myscan/_native.py loads. nvcc builds it for the GPU, and the host compiler for the CPU.
//
// It enqueues below the execution policies: Python already knows where its arrays are, and must learn the size of the
// scratch memory before it can allocate that.
#pragma once

#include <cstdint>
#include <string>

#include <myscan/detail/api/recurrence_problem.hpp>
#include <myscan/options.hpp>

#if MYSCAN_HAS_KERNELS
#  include <cuda_bf16.h>
#  include <cuda_fp16.h>

#  include <myscan/detail/backend/enqueue.hpp>
#  include <myscan/detail/launch/submit.hpp>
#  include <myscan/detail/runtime/exceptions.hpp>
#else
#  include <myscan/detail/backend/host.hpp>
#endif

#define MYSCAN_EXPORT extern "C" __attribute__((visibility("default"), used))

namespace native {

namespace detail = myscan::detail;

// The types, under NumPy's names.
using uint8 = std::uint8_t;
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint64 = std::uint64_t;
using float32 = float;
using float64 = double;
using float16 = __half;
using bfloat16 = __nv_bfloat16;

/// A scan of the middle axis of packed arrays, seen as [outer][length][stride].
struct call {
  const void* in;
  const void* other;    // the factors of a recurrence, or offsets
  const void* initial;  // of a recurrence, as [outer][stride]
  void* out;
  int64* indices;
  void* stream;
  void* scratch;

  // Python plans these once for each shape.
  int64 size;
  int64 length;
  int64 stride;
  int64 offset_count;
  bool reverse;
  bool exclusive;
  bool with_indices;
  bool with_initial;
  bool first_wins;  // among equal extremes
};

/// A call with no `out` returns the bytes of scratch memory that it needs, and any other one of these.
enum outcome : int64 { done = 0, bad_value = -1, failure = -2 };

inline thread_local std::string last_error;

MYSCAN_EXPORT inline const char* myscan_last_error() { return last_error.c_str(); }

template <class Work>
int64 without_exceptions(const Work& work) try {
  return work();
} catch (const std::invalid_argument& error) {
  last_error = error.what();
  return bad_value;
} catch (const std::exception& error) {
  last_error = error.what();
  return failure;
}

template <class Problem>
int64 execute(const Problem& problem, const call& c) {
#if MYSCAN_HAS_KERNELS
  namespace runtime = detail::runtime;
  const auto work = [&](detail::launch::queue& q) { detail::launch::enqueue(q, problem); };
  if (c.out == nullptr) {
    const runtime::scratch_size needed = detail::launch::measure(work);
    return needed.total() > 0 ? static_cast<int64>(needed.unaligned_total()) : 0;
  }
  const auto provide = [&](runtime::scratch_size /*size*/, const runtime::stream_context& /*context*/,
                           runtime::status& /*result*/, auto enqueue) { enqueue(runtime::adopt(c.scratch)); };
  cudaStream_t stream = runtime::explicit_stream(static_cast<cudaStream_t>(c.stream));
  runtime::throw_on_error(detail::launch::submit("myscan", stream, provide, work));
#else
  if (c.out != nullptr) detail::backend::host_backend{}.execute(problem);
#endif
  return done;
}

}  // namespace native

// Exports `native::function<In, Out>` as `myscan_function_In_Out`. Python converts the types that have no entry.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name a template and types
#define MYSCAN_ENTRY(function, In, Out)                                                \
  MYSCAN_EXPORT std::int64_t myscan_##function##_##In##_##Out(const native::call* c) { \
    using namespace native;                                                            \
    return without_exceptions([&] { return function<In, Out>(*c); });                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

#if MYSCAN_HAS_KERNELS
#  define MYSCAN_16_BIT_ENTRIES(function) \
    MYSCAN_ENTRY(function, float16, float16) MYSCAN_ENTRY(function, bfloat16, bfloat16)
#else
#  define MYSCAN_16_BIT_ENTRIES(function)
#endif

#define MYSCAN_WIDE_FLOAT_ENTRIES(function) \
  MYSCAN_ENTRY(function, float32, float32) MYSCAN_ENTRY(function, float64, float64)

#define MYSCAN_FLOAT_ENTRIES(function) MYSCAN_16_BIT_ENTRIES(function) MYSCAN_WIDE_FLOAT_ENTRIES(function)

#define MYSCAN_ENTRIES(function) MYSCAN_FLOAT_ENTRIES(function) MYSCAN_ENTRY(function, int64, int64)
