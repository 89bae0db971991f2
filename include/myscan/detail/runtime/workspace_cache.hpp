// Device memory that scans reuse, so that a call needs neither an allocation nor a memset.
#pragma once

#include <climits>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/runtime/context.hpp>
#include <myscan/detail/runtime/process_state.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

using process::workspace;

/// Makes a call that allocates. A lack of memory is left to the caller, who may find some. Returns whether it
/// succeeded.
template <class Allocate>
bool try_to_allocate(status& result, Allocate allocate) {
  const bool had_error = cudaPeekAtLastError() != cudaSuccess;
  const cudaError_t code = allocate();
  if (code != cudaErrorMemoryAllocation) return result.check("allocate scratch memory", code);
  if (!had_error) static_cast<void>(cudaGetLastError());
  return false;
}

/// Frees memory that no work uses. `cudaFree` would wait for the whole device, and so is the last resort.
inline void free_idle(void* memory, status& result) {
  const char* const step = "free scratch memory";
  status query;
  cudaStream_t own = nullptr;
  if (runtime::device_attribute(cudaDevAttrMemoryPoolsSupported, query) == 0 ||
      !result.check(step, cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking))) {
    result.check(step, cudaFree(memory));
  } else {
    result.check(step, cudaFreeAsync(memory, own));
    result.check(step, cudaStreamSynchronize(own));
  }
  if (own != nullptr) cudaStreamDestroy(own);
}

/// Rounded up, so that a longer input seldom needs another.
constexpr std::size_t workspace_size(std::size_t needed) {
  std::size_t step = schedule::smallest_workspace;
  while (step < needed && step < schedule::largest_workspace_step) step *= 2;
  return detail::round_up(needed, step);
}

/// The workspaces of one context.
class workspace_cache {
 public:
  /// The id for work that is in order with no stream, and so needs an idle workspace.
  static constexpr unsigned long long no_stream = ULLONG_MAX;

  /// A reset device gets a new context, so no stale pointer is found.
  workspace_cache(const stream_context& context, status& result)
      : context_(context), result_(result), own_(process::all_workspaces.find(context.id)) {
    int device = 0;
    if (own_ == nullptr && result.check("query the device", cudaGetDevice(&device))) {
      own_ = &process::all_workspaces.add(context.id, device);
    }
  }

  /// When the cache gives no new workspace.
  enum class limit {
    none,
    bytes,
    bytes_and_count,  // for a caller that has another cheap source
  };

  /// A workspace that work on the given stream can use without waiting for another, or null if the cache or the device
  /// is full. The holder clears `leased` when its work is enqueued.
  workspace* lease(std::size_t bytes, unsigned long long stream_id, limit bound) {
    if (!result_.ok()) return nullptr;
    const std::lock_guard lock(own_->mutex);
    workspace* found = find(bytes, [&](const workspace& w) { return w.stream_id == stream_id; });
    if (found == nullptr) {
      const relaxed_capture_mode relaxed(*context_.cu);
      found = find(bytes, is_idle);
      if (found == nullptr) found = grow(runtime::workspace_size(bytes), bound);
    }
    if (found != nullptr) {
      found->leased = true;
      found->stream_id = stream_id;
    }
    return found;
  }

 private:
  template <class Predicate>
  workspace* find(std::size_t bytes, Predicate usable) const {
    workspace* w = own_->smallest;
    while (w != nullptr && (w->leased || w->bytes < bytes || !usable(*w))) w = w->next;
    return w;
  }

  static bool is_idle(const workspace& w) { return !w.leased && cudaEventQuery(w.finished) == cudaSuccess; }

  /// Frees idle workspaces, which are all too small, until one of `bytes` fits. Frees none unless that is enough.
  bool make_room_for(std::size_t bytes, limit bound) {
    std::size_t total = bytes;
    int same_size = 0;
    for (const workspace* w = own_->smallest; w != nullptr; w = w->next) {
      total += w->bytes;
      same_size += w->bytes == bytes ? 1 : 0;
    }
    if (bound == limit::bytes_and_count && same_size >= schedule::most_workspaces_per_size) return false;

    std::vector<workspace**> idle;
    std::size_t busy = total;
    for (workspace** place = &own_->smallest; total > schedule::most_cached_bytes && *place != nullptr;
         place = &(*place)->next) {
      if (!is_idle(**place)) continue;
      idle.push_back(place);
      busy -= (*place)->bytes;
    }
    if (busy > schedule::most_cached_bytes) return false;
    for (; total > schedule::most_cached_bytes; idle.pop_back()) {
      const std::unique_ptr<workspace> largest(std::exchange(*idle.back(), (*idle.back())->next));
      total -= largest->bytes;
      runtime::free_idle(largest->memory, result_);
      cudaEventDestroy(largest->finished);
    }
    return result_.ok();
  }

  workspace* grow(std::size_t bytes, limit bound) {
    const context_scope owner(*context_.cu, context_.handle);  // else the event would die with a green context
    if (bound != limit::none && !make_room_for(bytes, bound)) return nullptr;
    auto fresh = std::make_unique<workspace>();
    fresh->bytes = bytes;
    if (!runtime::try_to_allocate(result_, [&] { return cudaMalloc(&fresh->memory, bytes); })) return nullptr;
    if (!result_.check("create an event", cudaEventCreateWithFlags(&fresh->finished, cudaEventDisableTiming))) {
      cudaFree(fresh->memory);
      return nullptr;
    }
    fresh->allocation_id = runtime::allocation_id(*context_.cu, fresh->memory);

    workspace** place = &own_->smallest;
    while (*place != nullptr && (*place)->bytes <= fresh->bytes) place = &(*place)->next;
    fresh->next = *place;
    return *place = fresh.release();
  }

  const stream_context& context_;
  status& result_;
  process::context_workspaces* own_;
};

/// Calls `f(cu, workspaces)`, under their lock, for each context of the current device. Does not start CUDA.
template <class F>
void for_each_context(status& result, F f) {
  const driver* const cu = process::all_workspaces.is_empty() ? nullptr : driver::if_started();
  int device = 0;
  if (cu == nullptr || !result.check("query the device", cudaGetDevice(&device))) return;
  process::all_workspaces.for_each([&](process::context_workspaces& own) {
    if (own.device != device) return;
    const std::lock_guard lock(own.mutex);
    f(*cu, own);
  });
}

/// False once the workspace's context has been destroyed, which frees its memory and its event.
inline bool is_alive(const driver& cu, const workspace& w) {
  return runtime::allocation_id(cu, w.memory) == w.allocation_id;
}

inline std::size_t workspace_bytes(status& result) {
  std::size_t bytes = 0;
  runtime::for_each_context(result, [&](const driver& cu, const process::context_workspaces& own) {
    for (const workspace* w = own.smallest; w != nullptr; w = w->next)
      bytes += runtime::is_alive(cu, *w) ? w->bytes : 0;
  });
  return bytes;
}

/// Frees every workspace that no call holds, after the scans that use it.
inline void release_workspaces(status& result) {
  workspace* idle = nullptr;
  runtime::for_each_context(result, [&](const driver& /*cu*/, process::context_workspaces& own) {
    for (workspace** place = &own.smallest; *place != nullptr;) {
      workspace* const w = *place;
      if (w->leased) {
        place = &w->next;
      } else {
        *place = w->next;
        w->next = std::exchange(idle, w);
      }
    }
  });

  const driver* const cu = driver::if_started();
  while (idle != nullptr) {
    const std::unique_ptr<workspace> w(std::exchange(idle, idle->next));
    if (cu == nullptr || !runtime::is_alive(*cu, *w)) continue;
    const relaxed_capture_mode relaxed(*cu);
    result.check("wait for a workspace", cudaEventSynchronize(w->finished));
    result.check("free a workspace", cudaFree(w->memory));
    result.check("free a workspace", cudaEventDestroy(w->finished));
  }
}

MYSCAN_END_HOST_LAYER
