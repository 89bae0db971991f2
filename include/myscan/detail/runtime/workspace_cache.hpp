// Device memory that scans reuse, so that a call needs neither an allocation nor a memset.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>

#include <myscan/detail/runtime/driver.hpp>

namespace myscan::runtime_detail {

/// Scratch memory starts with `tagged` bytes that hold zeros or words marked with an earlier epoch when a scan starts.
/// The `plain` bytes after them may hold anything.
struct scratch_size {
  std::size_t tagged = 0;
  std::size_t plain = 0;

  [[nodiscard]] std::size_t total() const { return tagged + plain; }
};

inline constexpr std::size_t scratch_alignment = 256;
inline constexpr unsigned last_epoch = (1U << 30) - 1;

/// What is known about the contents of a workspace.
struct workspace_history {
  unsigned epoch = 0;
  std::size_t tagged_bytes = 0;  // the bytes from the start that no other data has overwritten

  /// Moves on to the epoch of a new scan. Returns the offset from which its tagged bytes must be cleared first.
  std::size_t begin_scan(scratch_size size) {
    if (epoch == last_epoch) *this = {};
    ++epoch;
    const std::size_t clear_from = std::min(tagged_bytes, size.tagged);
    tagged_bytes = size.plain > 0 ? size.tagged : std::max(tagged_bytes, size.tagged);
    return clear_from;
  }
};

struct workspace {
  void* memory = nullptr;
  std::size_t bytes = 0;
  workspace_history history;
  cudaEvent_t finished = nullptr;
  unsigned long long stream_id = 0;  // of the last scan; unlike handles, ids are never reused
  bool leased = false;
};

/// Allows allocations and event queries while some other stream is being captured.
class relaxed_capture_mode {
 public:
  relaxed_capture_mode() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~relaxed_capture_mode() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture_mode(const relaxed_capture_mode&) = delete;
  relaxed_capture_mode& operator=(const relaxed_capture_mode&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// The workspaces of one CUDA context. Only `release` frees any, because `cudaFree` waits for the whole device.
class workspace_cache {
 public:
  static constexpr std::size_t smallest_bytes = std::size_t{64} << 10;
  static constexpr std::size_t most_bytes = std::size_t{256} << 20;
  static constexpr int most_per_size = 32;

  explicit workspace_cache(unsigned long long context_id) : context_id_(context_id) {}

  /// The cache of the calling thread's context. A reset device gets a new context, so no stale pointer is found.
  static workspace_cache* current(status& result) {
    const unsigned long long id = current_context_id(result);
    if (!result.ok()) return nullptr;
    // Never destroyed: scans may run while other static objects are.
    static auto* const mutex = new std::mutex;
    static auto* const caches = new std::list<workspace_cache>;
    const std::lock_guard lock(*mutex);
    for (workspace_cache& cache : *caches) {
      if (cache.context_id_ == id) return &cache;
    }
    used_ = true;
    return &caches->emplace_front(id);
  }

  /// As `current`, but null, with no call to the runtime, in a process where no scan has needed a workspace.
  static workspace_cache* current_if_used(status& result) { return used_ ? current(result) : nullptr; }

  /// A workspace that work on the given stream can use without waiting for another, or null if the cache is full
  /// and `limited`.
  workspace* lease(std::size_t bytes, unsigned long long stream_id, bool limited, status& result) {
    const std::lock_guard lock(mutex_);
    workspace* found = find(bytes, [&](const workspace& w) { return w.stream_id == stream_id; });
    if (found == nullptr) {
      const relaxed_capture_mode relaxed;
      found = find(bytes, [](const workspace& w) { return cudaEventQuery(w.finished) == cudaSuccess; });
      if (found == nullptr) found = grow(bytes, limited, result);
    }
    if (found != nullptr) {
      found->leased = true;
      found->stream_id = stream_id;
    }
    return found;
  }

  /// Ends a lease after the work that uses it has been enqueued.
  void give_back(workspace& leased, cudaStream_t stream, status& result) {
    const cudaError_t recorded = cudaEventRecord(leased.finished, stream);
    result.check("record the end of the scan", recorded);
    const std::lock_guard lock(mutex_);
    if (!result.ok()) leased.history.tagged_bytes = 0;
    leased.leased = recorded != cudaSuccess;  // without the event, nothing tells when it is free
  }

  std::size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  /// Frees every workspace that no call holds, after the scans that use it.
  void release(status& result) {
    std::list<workspace> idle;
    {
      const std::lock_guard lock(mutex_);
      for (auto next = workspaces_.begin(); next != workspaces_.end();) {
        const auto w = next++;
        if (w->leased) continue;
        bytes_ -= w->bytes;
        idle.splice(idle.end(), workspaces_, w);
      }
    }
    const relaxed_capture_mode relaxed;
    for (const workspace& w : idle) {
      result.check("wait for a workspace", cudaEventSynchronize(w.finished));
      result.check("free a workspace", cudaFree(w.memory));
      result.check("free a workspace", cudaEventDestroy(w.finished));
    }
  }

  /// Lets tests reach the wrap-around without a billion scans.
  void skip_to_epoch(unsigned epoch) {
    const std::lock_guard lock(mutex_);
    for (workspace& w : workspaces_) w.history.epoch = std::max(w.history.epoch, epoch);
  }

 private:
  template <class Predicate>
  workspace* find(std::size_t bytes, Predicate usable) {
    for (workspace& w : workspaces_) {
      if (!w.leased && w.bytes >= bytes && usable(w)) return &w;
    }
    return nullptr;
  }

  workspace* grow(std::size_t bytes, bool limited, status& result) {
    workspace fresh;
    fresh.bytes = smallest_bytes;
    while (fresh.bytes < bytes && fresh.bytes <= SIZE_MAX / 2) fresh.bytes *= 2;
    const auto same_size = [&](const workspace& w) { return w.bytes == fresh.bytes; };
    const bool full = bytes_ + fresh.bytes > most_bytes ||
                      std::count_if(workspaces_.begin(), workspaces_.end(), same_size) >= most_per_size;
    if (full && limited) return nullptr;
    if (!result.check("allocate a workspace", cudaMalloc(&fresh.memory, fresh.bytes))) return nullptr;
    if (!result.check("create an event", cudaEventCreateWithFlags(&fresh.finished, cudaEventDisableTiming))) {
      cudaFree(fresh.memory);
      return nullptr;
    }
    bytes_ += fresh.bytes;
    const auto is_larger = [&](const workspace& w) { return w.bytes > fresh.bytes; };
    return &*workspaces_.insert(std::find_if(workspaces_.begin(), workspaces_.end(), is_larger), fresh);
  }

  static inline std::atomic<bool> used_{false};
  unsigned long long context_id_;
  std::mutex mutex_;
  std::list<workspace> workspaces_;  // smallest first
  std::size_t bytes_ = 0;
};

}  // namespace myscan::runtime_detail
