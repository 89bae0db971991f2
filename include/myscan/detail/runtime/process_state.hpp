// The record of workspaces, of which a process has one however many libraries include myscan.
//
// Those libraries may differ in architecture and in the flags of the standard library, so this is plain data: no
// containers, and no code that touches CUDA. Each release has a record of its own, so the layout is free to change.
#pragma once

#include <driver_types.h>

#include <atomic>
#include <mutex>

#include <myscan/detail/base/arithmetic.hpp>

#define MYSCAN_PROCESS_NAMESPACE MYSCAN_PASTE(detail_, MYSCAN_RELEASE_TAG)

namespace myscan::MYSCAN_PROCESS_NAMESPACE {

inline constexpr unsigned last_epoch = (1U << 29) - 1;

/// What is known about the contents of a workspace.
struct workspace_history {
  unsigned epoch = 0;
  std::size_t tagged_bytes = 0;  // the bytes from the start that no other data has overwritten

  /// Moves on to the epoch of a scan that uses `tagged` bytes and `plain` ones after them. Returns the offset from
  /// which its tagged bytes must be cleared first.
  std::size_t begin_scan(std::size_t tagged, std::size_t plain) {
    if (epoch == last_epoch) *this = {};
    ++epoch;
    const std::size_t clear_from = detail::smaller(tagged_bytes, tagged);
    tagged_bytes = plain > 0 ? tagged : detail::larger(tagged_bytes, tagged);
    return clear_from;
  }
};

struct workspace {
  void* memory = nullptr;
  std::size_t bytes = 0;
  unsigned long long allocation_id = 0;
  workspace_history history;
  cudaEvent_t finished = nullptr;
  unsigned long long stream_id = 0;  // of the last scan; unlike handles, ids are never reused
  std::atomic<bool> leased{false};
  workspace* next = nullptr;
};

/// Entries that are found by a key, and last as long as the process: scans may run while static objects are destroyed.
template <class Key, class Entry>
class registry {
 public:
  [[nodiscard]] bool is_empty() const { return newest_.load() == nullptr; }

  [[nodiscard]] Entry* find(const Key& key) const { return find_from(newest_.load(), key); }

  /// Returns the entry for `key`, which another thread may have added first.
  template <class... Args>
  Entry& add(const Key& key, const Args&... args) {
    auto* const fresh = new node{key, Entry{args...}, nullptr};
    while (!newest_.compare_exchange_weak(fresh->older, fresh)) {
      if (Entry* const found = find_from(fresh->older, key)) {
        delete fresh;
        return *found;
      }
    }
    return fresh->entry;
  }

  template <class F>
  void for_each(F f) const {
    for (node* at = newest_.load(); at != nullptr; at = at->older) f(at->entry);
  }

 private:
  struct node {
    Key key;
    Entry entry;
    node* older;
  };

  static Entry* find_from(node* at, const Key& key) {
    while (at != nullptr && at->key != key) at = at->older;
    return at != nullptr ? &at->entry : nullptr;
  }

  std::atomic<node*> newest_{nullptr};
};

struct context_workspaces {
  int device;
  std::mutex mutex{};
  workspace* smallest = nullptr;  // and on by `next`, in order of size
};

/// By context id.
__attribute__((visibility("default"))) inline registry<unsigned long long, context_workspaces> all_workspaces;

}  // namespace myscan::MYSCAN_PROCESS_NAMESPACE

MYSCAN_BEGIN_HOST_LAYER(runtime)
namespace process = MYSCAN_PROCESS_NAMESPACE;
MYSCAN_END_HOST_LAYER
