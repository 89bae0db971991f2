// The one launcher: every kernel and copy of a call goes through it.
#pragma once

#include <cuda_runtime.h>

#include <tuple>

#include <myscan/detail/device/look_back/descriptors.hpp>
#include <myscan/detail/launch/arena.hpp>
#include <myscan/detail/launch/plan.hpp>
#include <myscan/detail/runtime/mailbox.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

/// A queue with no stream does nothing but let its arena measure. After a failure, further steps are skipped too.
class queue {
 public:
  queue() = default;
  queue(runtime::scratch memory, runtime::scratch_size size, const runtime::stream_context& context,
        runtime::status& result)
      : scratch(memory, size), context_(&context), result_(&result) {
    load(device::clear_kernel<uint4>);
    if (memory.clear_from >= size.tagged) return;
    char* const dirty = memory.memory + memory.clear_from;
    const std::size_t bytes = size.tagged - memory.clear_from;
    // A graph cannot always be updated to a memset of another size.
    if (bytes <= schedule::most_memset_bytes && !context.capturing) {
      if (live()) result.check("clear its scratch memory", cudaMemsetAsync(dirty, 0, bytes, context.stream));
    } else {
      const auto vectors = static_cast<index_t>(bytes / sizeof(uint4));
      launch_over(vectors, schedule::clear_threads, device::clear_kernel<uint4>, reinterpret_cast<uint4*>(dirty),
                  vectors);
    }
  }

  arena scratch;
  bool yields = false;  // whether blocks must end with their first tile

  /// Whether work is being enqueued.
  [[nodiscard]] bool live() const { return result_ != nullptr && result_->ok(); }

  /// Loads a kernel and fits blocks of this `shape` to the GPU, once per context. That can wait for the
  /// whole device and for other threads, so a first call loads all the kernels that later calls with its types might
  /// need.
  template <class... Parameters>
  block_fit load(void (*kernel)(Parameters...), block_shape shape = {}) {
    if (!live()) return {};
    // One short list per job, whose type is among the parameters. By address, since each file has its own copy.
    static runtime::process::registry<std::tuple<const void*, unsigned long long, int, int>, block_fit> loaded;
    const std::tuple key(reinterpret_cast<const void*>(kernel), context_->id, shape.threads, shape.shared_bytes);
    if (const block_fit* const known = loaded.find(key)) return *known;
    const block_fit fit = configure(std::get<0>(key), shape);
    return live() ? loaded.add(key, fit) : fit;
  }

  /// The peak bandwidth of the GPU's memory, per cycle of an SM's clock.
  double bytes_per_cycle() { return live() ? runtime::bytes_per_cycle(*context_, *result_) : 0; }

  /// Fails the call unless `count` blocks or tiles can be numbered with an int.
  void require_countable(index_t count) {
    if (live() && count > INT_MAX) *result_ = {cudaErrorInvalidValue, "launch its kernel: the input is too long"};
  }

  /// Does nothing for no blocks. Programmatic dependent launch would save a microsecond or two, but with it scans on
  /// several streams deadlock the GPU.
  template <class... Parameters, class... Args>
  void launch(index_t blocks, block_shape shape, void (*kernel)(Parameters...), const Args&... args) {
    require_countable(blocks);
    if (!live() || blocks == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(static_cast<unsigned>(shape.threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes);
    config.stream = context_->stream;
    // Unlike cudaGetLastError after <<<>>>, this status says nothing about the caller's earlier errors.
    result_->check("launch its kernel", ::cudaLaunchKernelEx(&config, kernel, args...));
  }

  /// Launches a thread for each of `count` things, in blocks of `threads`.
  template <class... Parameters, class... Args>
  void launch_over(index_t count, int threads, void (*kernel)(Parameters...), const Args&... args) {
    launch(detail::ceil_div<index_t>(count, threads), {threads}, kernel, args...);
  }

  /// Plain scratch memory that holds the bytes of the host's `items`, which are done with when this returns.
  template <class T>
  const T* upload(const T* items, index_t count) {
    T* const memory = scratch.take_plain<T>(count);
    if (live()) {
      result_->check("copy from the host",
                     cudaMemcpyAsync(memory, items, count * sizeof(T), cudaMemcpyDefault, context_->stream));
    }
    return memory;
  }

  /// Where a kernel is to write what the host will collect.
  template <class T>
  T* open(runtime::mailbox<T>& box) {
    return live() ? box.open(*context_, *result_) : nullptr;
  }

 private:
  block_fit configure(const void* kernel, block_shape shape) {
    cudaFuncAttributes attributes{};
    if (!result_->check("load its kernel", cudaFuncGetAttributes(&attributes, kernel)) || shape.threads == 0) return {};
    cudaFunction_t function = nullptr;
    if (shape.shared_bytes > attributes.maxDynamicSharedSizeBytes &&
        result_->check("load its kernel", cudaGetFuncBySymbol(&function, kernel))) {
      constexpr CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
      result_->check("configure its kernel", context_->cu->set_kernel_attribute(function, limit, shape.shared_bytes));
    }
    const auto blocks_per_sm = [&](block_shape tried) {
      int blocks = 0;
      result_->check("configure its kernel",
                     cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, tried.threads, tried.shared_bytes));
      return blocks;
    };
    const int other_bytes = static_cast<int>(attributes.sharedSizeBytes) + schedule::reserved_shared_bytes;
    shape = launch::padded(shape, other_bytes, attributes.maxThreadsPerBlock, blocks_per_sm);
    return {shape, index_t{blocks_per_sm(shape)} * runtime::device_attribute(cudaDevAttrMultiProcessorCount, *result_)};
  }

  const runtime::stream_context* context_ = nullptr;
  runtime::status* result_ = nullptr;
};

MYSCAN_END_HOST_LAYER
