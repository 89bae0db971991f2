// The engines' view of a stream and its scratch memory.
#pragma once

#include <cuda_runtime.h>
#include <nv/target>

#include <atomic>
#include <climits>

#include <myscan/detail/base/config.hpp>
#include <myscan/detail/runtime/scratch.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

using runtime_detail::scratch;
using runtime_detail::scratch_size;
using runtime_detail::status;

/// Zeroes tagged memory. Unlike a memset, it lets the launch of the next kernel overlap with it.
template <class Vector>
__global__ void clear_kernel(Vector* memory, std::size_t count) {
  NV_IF_TARGET(NV_PROVIDES_SM_90, (asm volatile("griddepcontrol.launch_dependents;");))
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) memory[i] = Vector{};
}

/// A kernel that is launched with `launch_after_clear` calls this before it touches tagged memory.
MYSCAN_DEVICE void wait_for_clear() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

inline constexpr int default_shared_bytes = 48 * 1024;
inline constexpr unsigned long long no_context = ULLONG_MAX;

struct launch_shape {
  index_t blocks;
  int threads;
  int shared_bytes = 0;
};

/// An engine describes its work to a queue twice. The first queue only adds up the memory that is taken; the second
/// hands it out and launches. After a failure, further steps are skipped.
class queue {
 public:
  queue() = default;
  queue(scratch memory, scratch_size size, cudaStream_t stream, status& result)
      : scratch_(memory), plain_offset_(size.tagged), stream_(stream), result_(&result) {
    clear(memory.clear_from, size.tagged);
  }

  /// Whether work is being enqueued.
  [[nodiscard]] bool live() const { return result_ != nullptr && result_->ok(); }
  [[nodiscard]] scratch_size taken() const { return taken_; }
  [[nodiscard]] unsigned epoch() const { return scratch_.epoch; }

  template <class T>
  T* take_tagged(index_t count) {
    return take<T>(taken_.tagged, 0, count);
  }

  template <class T>
  T* take_plain(index_t count) {
    return take<T>(taken_.plain, plain_offset_, count);
  }

  template <class T>
  T* take_zeroed(index_t count) {
    T* const memory = take_plain<T>(count);
    just_cleared_ = false;
    if (live()) result_->check("clear its scratch memory", cudaMemsetAsync(memory, 0, count * sizeof(T), stream_));
    return memory;
  }

  int device_attribute(cudaDeviceAttr attribute) {
    int device = 0;
    int value = 0;
    if (live() && result_->check("query the device", cudaGetDevice(&device))) {
      result_->check("query the device", cudaDeviceGetAttribute(&value, attribute, device));
    }
    return value;
  }

  /// Loads the kernel. `ptxVersion` is the virtual architecture of the version that would run, such as 90.
  template <class Kernel>
  cudaFuncAttributes attributes_of(Kernel kernel) {
    cudaFuncAttributes attributes{};
    if (live()) result_->check("load its kernel", cudaFuncGetAttributes(&attributes, kernel));
    return attributes;
  }

  /// Calls `prepare` unless it last ran in this context. Loading or configuring a kernel can wait for the whole device
  /// and for other threads, so a first call does that for all the kernels that later calls might need.
  ///
  /// nvcc gives each file its own copy of a kernel, so a caller that was inlined might prepare the wrong one.
  template <class Prepare>
  void once_per_context(std::atomic<unsigned long long>& prepared_in, Prepare prepare) {
    if (!live()) return;
    const unsigned long long context = runtime_detail::current_context_id(*result_);
    if (prepared_in.load(std::memory_order_relaxed) == context) return;
    prepare();
    if (live()) prepared_in.store(context, std::memory_order_relaxed);
  }

  /// Loads the kernel, and raises its limit on shared memory if that is lower.
  template <class Kernel>
  void allow_shared_bytes(Kernel kernel, int bytes) {
    if (bytes <= attributes_of(kernel).maxDynamicSharedSizeBytes || !live()) return;
    cudaFunction_t function = nullptr;
    if (result_->check("load its kernel", cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)))) {
      result_->check("configure its kernel", runtime_detail::set_shared_bytes(function, bytes));
    }
  }

  /// Fails the call unless `count` blocks or tiles can be numbered with an int.
  void require_countable(index_t count) {
    if (live() && count > INT_MAX) *result_ = {cudaErrorInvalidValue, "launch its kernel: the input is too long"};
  }

  template <class... Parameters, class... Args>
  void launch(void (*kernel)(Parameters...), launch_shape shape, const Args&... args) {
    launch_kernel(kernel, shape, false, args...);
  }

  /// For a kernel that calls `wait_for_clear`, and so may start while tagged memory is still being zeroed.
  template <class... Parameters, class... Args>
  void launch_after_clear(void (*kernel)(Parameters...), launch_shape shape, const Args&... args) {
    launch_kernel(kernel, shape, just_cleared_ && attributes_of(kernel).ptxVersion >= 90, args...);
  }

 private:
  MYSCAN_NOINLINE void clear(std::size_t from, std::size_t to) {
    static std::atomic<unsigned long long> prepared_in{no_context};
    once_per_context(prepared_in, [&] { attributes_of(clear_kernel<uint4>); });
    if (from >= to) return;
    constexpr int threads = 256;
    const std::size_t vectors = (to - from) / sizeof(uint4);
    launch(clear_kernel<uint4>, {ceil_div<index_t>(static_cast<index_t>(vectors), threads), threads},
           reinterpret_cast<uint4*>(scratch_.memory + from), vectors);
    just_cleared_ = true;
  }

  template <class... Parameters, class... Args>
  void launch_kernel(void (*kernel)(Parameters...), launch_shape shape, bool early, const Args&... args) {
    just_cleared_ = false;
    require_countable(shape.blocks);
    if (!live()) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(shape.blocks));
    config.blockDim = dim3(static_cast<unsigned>(shape.threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes);
    config.stream = stream_;
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &overlap;
    config.numAttrs = early ? 1 : 0;
    // Unlike cudaGetLastError after <<<>>>, this status says nothing about the caller's earlier errors.
    result_->check("launch its kernel", cudaLaunchKernelEx(&config, kernel, args...));
  }

  template <class T>
  T* take(std::size_t& used, std::size_t region, index_t count) {
    static_assert(alignof(T) <= runtime_detail::scratch_alignment, "myscan supports alignments of up to 256 bytes.");
    const std::size_t offset = region + used;
    used += round_up(static_cast<std::size_t>(count) * sizeof(T), runtime_detail::scratch_alignment);
    return scratch_.memory == nullptr ? nullptr : reinterpret_cast<T*>(scratch_.memory + offset);
  }

  scratch scratch_;
  std::size_t plain_offset_ = 0;
  scratch_size taken_;
  cudaStream_t stream_ = nullptr;
  status* result_ = nullptr;
  bool just_cleared_ = false;
};

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
