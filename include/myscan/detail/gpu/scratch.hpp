// Scratch memory for one call, from the cache, the stream's pool or the user.
#pragma once

#include <cuda_runtime_api.h>

#include <climits>
#include <cstdint>

#include <myscan/detail/gpu/workspace_cache.hpp>

namespace myscan::runtime_detail {

struct scratch {
  char* memory = nullptr;
  unsigned epoch = 0;
  std::size_t clear_from = 0;  // the tagged bytes from here on must be zeroed before the scan
};

/// How much memory of any alignment `adopt` needs. Never zero, which many allocators answer with null.
inline std::size_t unaligned_bytes(scratch_size size) { return size.total() + scratch_alignment; }

/// Takes on memory whose contents are unknown.
inline scratch adopt(void* memory) {
  return {static_cast<char*>(memory) + -reinterpret_cast<std::uintptr_t>(memory) % scratch_alignment, 1, 0};
}

inline bool is_capturing(cudaStream_t stream, status& result) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  result.check("query the stream", cudaStreamIsCapturing(stream, &capture));
  return capture != cudaStreamCaptureStatusNone;
}

/// Scratch memory for the work that is enqueued on `stream` during this object's life. It is a cached workspace where
/// possible. Inside a graph, or when the cache is full, it is allocated and freed in stream order.
class stream_scratch {
 public:
  stream_scratch(scratch_size size, cudaStream_t stream, status& result) : stream_(stream), result_(result) {
    // This comes first: asking a capturing stream for its id ends the capture.
    const bool capturing = is_capturing(stream, result);
    if (!capturing && result.ok()) lease(size);
    if (workspace_ == nullptr && result.ok()) allocate(size, capturing);
  }

  ~stream_scratch() {
    if (workspace_ != nullptr) cache_->give_back(*workspace_, stream_, result_);
    if (allocation_ == nullptr) return;
    const relaxed_capture_mode relaxed;
    order(stream_, pool_.free);
    result_.check("free its scratch memory", cudaFreeAsync(allocation_, pool_.free));
  }

  stream_scratch(const stream_scratch&) = delete;
  stream_scratch& operator=(const stream_scratch&) = delete;

  [[nodiscard]] scratch get() const { return scratch_; }

 private:
  void lease(scratch_size size) {
    unsigned long long stream_id = 0;
    if (!result_.check("query the stream", cudaStreamGetId(stream_, &stream_id))) return;
    cache_ = workspace_cache::current(result_);
    // Outside the cache, a default stream needs other streams, and creating them can wait for the device.
    const int most_alike = is_default_stream() ? INT_MAX : workspace_cache::most_per_size;
    if (cache_ != nullptr) workspace_ = cache_->lease(size.total(), stream_id, most_alike, result_);
    if (workspace_ == nullptr) return;

    const std::size_t from = workspace_->history.begin_scan(size);
    scratch_ = {static_cast<char*>(workspace_->memory), workspace_->history.epoch, from};
  }

  void allocate(scratch_size size, bool capturing) {
    const relaxed_capture_mode relaxed;
    // After pool operations on a default stream, driver 580 can hang when a thread exits with work pending.
    if (is_default_stream() && !capturing) pool_ = cache_->side_streams(result_);
    if (!result_.ok()) return;
    const cudaError_t allocated = cudaMallocAsync(&allocation_, unaligned_bytes(size), pool_.allocate);
    if (!result_.check("allocate scratch memory", allocated)) return;
    order(pool_.allocate, stream_);
    scratch_ = adopt(allocation_);
  }

  [[nodiscard]] bool is_default_stream() const { return stream_ == cudaStreamLegacy || stream_ == cudaStreamPerThread; }

  void order(cudaStream_t earlier, cudaStream_t later) {
    if (earlier == later) return;
    cudaEvent_t event = nullptr;
    result_.check("create an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    if (event == nullptr) return;
    result_.check("order its scratch memory", cudaEventRecord(event, earlier));
    result_.check("order its scratch memory", cudaStreamWaitEvent(later, event));
    cudaEventDestroy(event);
  }

  cudaStream_t stream_;
  status& result_;
  scratch scratch_;
  workspace_cache* cache_ = nullptr;
  workspace* workspace_ = nullptr;
  void* allocation_ = nullptr;
  workspace_cache::pool_streams pool_{stream_, stream_};
};

}  // namespace myscan::runtime_detail
