// Pinned memory in which a kernel leaves one value for the host. A copy would take half as long as the rest of a short
// call.
#pragma once

#include <vector>

#include <myscan/detail/runtime/context.hpp>
#include <myscan/detail/runtime/process_state.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

/// A context keeps as many as have been in use at once, for as long as it lives.
template <class T>
class mailbox {
 public:
  /// Returns null after a failure.
  T* open(const stream_context& context, status& result) {
    static process::registry<unsigned long long, spares> all;
    spares_ = all.find(context.id);
    if (spares_ == nullptr) spares_ = &all.add(context.id);
    const std::lock_guard lock(spares_->mutex);
    if (spares_->places.empty()) {
      const relaxed_capture_mode relaxed(*context.cu);
      const context_scope owner(*context.cu, context.handle);
      result.check("allocate pinned memory", cudaHostAlloc(&place_, sizeof(T), cudaHostAllocMapped));
    } else {
      place_ = spares_->places.back();
      spares_->places.pop_back();
    }
    return static_cast<T*>(place_);
  }

  /// For when the kernel has ended. Without this call the memory is not used again, since the kernel may still write.
  T collect() {
    const T value = *static_cast<T*>(place_);
    const std::lock_guard lock(spares_->mutex);
    spares_->places.push_back(place_);
    return value;
  }

 private:
  struct spares {
    std::mutex mutex{};
    std::vector<void*> places{};
  };

  spares* spares_ = nullptr;
  void* place_ = nullptr;
};

MYSCAN_END_HOST_LAYER
