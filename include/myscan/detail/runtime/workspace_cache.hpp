// Device memory that scans reuse, so that a call needs neither an allocation nor a memset.
#pragma once

#include <climits>
#include <cstdint>
#include <memory>
#include <utility>

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/runtime/context.hpp>
#include <myscan/detail/runtime/process_state.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

using process::workspace;

/// The workspaces of one context. Only `release_workspaces` frees any, because `cudaFree` waits for the whole device.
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

  /// A workspace that work on the given stream can use without waiting for another, or null if the cache is full
  /// and `limited`. The holder clears `leased` when its work is enqueued.
  workspace* lease(std::size_t bytes, unsigned long long stream_id, bool limited) {
    if (!result_.ok()) return nullptr;
    const std::lock_guard lock(own_->mutex);
    workspace* found = find(bytes, [&](const workspace& w) { return w.stream_id == stream_id; });
    if (found == nullptr) {
      const relaxed_capture_mode relaxed(*context_.cu);
      found = find(bytes, [](const workspace& w) { return cudaEventQuery(w.finished) == cudaSuccess; });
      if (found == nullptr) found = grow(bytes, limited);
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

  /// The largest workspace does not count, so a scan of any size can have one. Sizes double, which bounds the rest.
  [[nodiscard]] bool has_room_for(std::size_t bytes) const {
    std::size_t total = bytes;
    std::size_t largest = 0;
    int same_size = 0;
    for (const workspace* w = own_->smallest; w != nullptr; w = w->next) {
      total += w->bytes;
      largest = w->bytes;
      same_size += w->bytes == bytes ? 1 : 0;
    }
    return bytes > largest ||
           (total - largest <= schedule::most_cached_bytes && same_size < schedule::most_workspaces_per_size);
  }

  workspace* grow(std::size_t needed, bool limited) {
    auto fresh = std::make_unique<workspace>();
    fresh->bytes = schedule::smallest_workspace;
    while (fresh->bytes < needed && fresh->bytes <= SIZE_MAX / 2) fresh->bytes *= 2;
    if (limited && !has_room_for(fresh->bytes)) return nullptr;

    const context_scope owner(*context_.cu, context_.handle);  // else the event would die with a green context
    if (!result_.check("allocate a workspace", cudaMalloc(&fresh->memory, fresh->bytes))) return nullptr;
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
