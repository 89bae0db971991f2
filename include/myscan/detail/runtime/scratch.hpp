// Scratch memory for one call, from the cache, the stream's pool or the user.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include <myscan/detail/runtime/workspace_cache.hpp>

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
    if (workspace_ == nullptr && result.ok()) allocate(size);
  }

  ~stream_scratch() {
    if (workspace_ != nullptr) cache_->give_back(*workspace_, stream_, result_);
    if (allocation_ == nullptr) return;
    const relaxed_capture_mode relaxed;
    result_.check("free its scratch memory", cudaFreeAsync(allocation_, stream_));
  }

  stream_scratch(const stream_scratch&) = delete;
  stream_scratch& operator=(const stream_scratch&) = delete;

  [[nodiscard]] scratch get() const { return scratch_; }

 private:
  void lease(scratch_size size) {
    unsigned long long stream_id = 0;
    if (!result_.check("query the stream", cudaStreamGetId(stream_, &stream_id))) return;
    cache_ = workspace_cache::current(result_);
    // A default stream must stay clear of the memory pool, even through events: driver 580 then hangs when a thread
    // exits with work pending.
    const bool limited = stream_ != cudaStreamLegacy && stream_ != cudaStreamPerThread;
    if (cache_ != nullptr) workspace_ = cache_->lease(size.total(), stream_id, limited, result_);
    if (workspace_ == nullptr) return;

    const std::size_t from = workspace_->history.begin_scan(size);
    scratch_ = {static_cast<char*>(workspace_->memory), workspace_->history.epoch, from};
  }

  void allocate(scratch_size size) {
    const relaxed_capture_mode relaxed;
    if (result_.check("allocate scratch memory", cudaMallocAsync(&allocation_, unaligned_bytes(size), stream_))) {
      scratch_ = adopt(allocation_);
    }
  }

  cudaStream_t stream_;
  status& result_;
  scratch scratch_;
  workspace_cache* cache_ = nullptr;
  workspace* workspace_ = nullptr;
  void* allocation_ = nullptr;
};

}  // namespace myscan::runtime_detail
