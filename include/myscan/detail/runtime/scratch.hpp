// Scratch memory for one call, from the cache, the stream's pool or the user.
#pragma once

#include <myscan/detail/runtime/workspace_cache.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

inline constexpr std::size_t scratch_alignment = 256;

/// Scratch memory starts with `tagged` bytes that hold zeros or words marked with an earlier epoch when a scan starts.
/// The `plain` bytes after them may hold anything.
struct scratch_size {
  std::size_t tagged = 0;
  std::size_t plain = 0;

  [[nodiscard]] std::size_t total() const { return tagged + plain; }

  /// How much memory of any alignment `adopt` needs. Never zero, which many allocators answer with null.
  [[nodiscard]] std::size_t unaligned_total() const { return total() + scratch_alignment; }
};

struct scratch {
  char* memory = nullptr;
  unsigned epoch = 0;
  std::size_t clear_from = 0;  // the tagged bytes from here on must be zeroed before the scan
};

/// Takes on memory whose contents are unknown.
inline scratch adopt(void* memory) {
  return {static_cast<char*>(memory) + -reinterpret_cast<std::uintptr_t>(memory) % scratch_alignment, 1, 0};
}

/// Scratch memory for the work that is enqueued on the context's stream during this object's life. It is a cached
/// workspace where possible. Inside a graph, or when the cache is full, it is allocated and freed in stream order.
/// Where that cannot be, the object waits for the work at its end, and frees the memory then. So it does for a caller
/// who `waits` anyway and needs more than the cache can hold, since a pool takes longer to grow by so much.
class stream_scratch {
  using limit = workspace_cache::limit;

 public:
  stream_scratch(scratch_size size, const stream_context& context, status& result, bool waits = false)
      : context_(context), result_(result) {
    if (size.total() == 0) return;
    if (context.capturing) {
      if (!has_pools()) {
        lease_to_graph(size);
      } else {
        allocate_in_order(size);
      }
    } else if (waits && size.total() > schedule::most_cached_bytes) {
      allocate_until_done(size);
    } else {
      // A default stream must stay clear of stream-ordered calls, even through events: driver 580 then hangs when a
      // thread exits with work pending.
      const bool may_use_pool = !runtime::is_default_stream(context.stream);
      lease(size, may_use_pool ? limit::bytes_and_count : limit::bytes);
      if (is_lacking() && may_use_pool && has_pools()) {
        allocate_in_order(size);
      } else if (is_lacking() && may_use_pool) {
        lease(size, limit::bytes);
      }
      if (is_lacking()) allocate_until_done(size);
    }
    if (is_lacking()) result = {cudaErrorMemoryAllocation, "allocate scratch memory"};
  }

  ~stream_scratch() {
    if (workspace_ != nullptr) give_back();
    if (pooled_ == nullptr && own_ == nullptr) return;
    const relaxed_capture_mode relaxed(*context_.cu);
    if (pooled_ != nullptr) {
      result_.check("free scratch memory", cudaFreeAsync(pooled_, context_.stream));
    } else {
      result_.check("synchronize", cudaStreamSynchronize(context_.stream));
      status freed;
      runtime::free_idle(own_, freed);
      result_.check(freed.step, freed.code);
    }
  }

  stream_scratch(const stream_scratch&) = delete;
  stream_scratch& operator=(const stream_scratch&) = delete;

  [[nodiscard]] scratch get() const { return scratch_; }

 private:
  [[nodiscard]] bool is_lacking() const { return scratch_.memory == nullptr && result_.ok(); }
  bool has_pools() { return runtime::device_attribute(cudaDevAttrMemoryPoolsSupported, result_) != 0; }

  void lease(scratch_size size, limit bound) {
    unsigned long long stream_id = 0;
    if (!result_.check("query the stream", cudaStreamGetId(context_.stream, &stream_id))) return;
    workspace_ = workspace_cache(context_, result_).lease(size.total(), stream_id, bound);
    if (workspace_ == nullptr) return;
    const std::size_t clear_from = workspace_->history.begin_scan(size.tagged, size.plain);
    scratch_ = {static_cast<char*>(workspace_->memory), workspace_->history.epoch, clear_from};
  }

  void give_back() {
    const cudaError_t recorded = cudaEventRecord(workspace_->finished, context_.stream);
    // Without the event, only waiting tells when the workspace is free.
    if (recorded != cudaSuccess) runtime::wait_for(*context_.cu, context_.stream);
    if (!result_.check("record the end of the scan", recorded)) workspace_->history.tagged_bytes = 0;
    workspace_->leased = false;
  }

  void allocate_in_order(scratch_size size) {
    const relaxed_capture_mode relaxed(*context_.cu);
    const auto allocate = [&] { return cudaMallocAsync(&pooled_, size.unaligned_total(), context_.stream); };
    if (runtime::try_to_allocate(result_, allocate)) scratch_ = runtime::adopt(pooled_);
  }

  /// Takes no more than it needs. Before it gives up, it frees the cache, and lets the stream's pending frees happen.
  void allocate_until_done(scratch_size size) {
    const relaxed_capture_mode relaxed(*context_.cu);
    const auto allocate = [&] { return cudaMalloc(&own_, size.total()); };
    if (!runtime::try_to_allocate(result_, allocate)) {
      if (!result_.check("synchronize", cudaStreamSynchronize(context_.stream))) return;
      runtime::release_workspaces(result_);
      if (!result_.ok() || !runtime::try_to_allocate(result_, allocate)) return;
    }
    scratch_ = runtime::adopt(own_);
  }

  /// The lease ends when the graph, and all that was made from it, is gone.
  void lease_to_graph(scratch_size size) {
    workspace* const kept =
        workspace_cache(context_, result_).lease(size.total(), workspace_cache::no_stream, limit::none);
    if (kept == nullptr) return;
    kept->history.tagged_bytes = 0;
    scratch_ = runtime::adopt(kept->memory);

    const char* const step = "attach scratch memory to the graph";
    const cudaHostFn_t end_lease = [](void* w) { static_cast<workspace*>(w)->leased = false; };
    cudaUserObject_t owner = nullptr;
    if (!result_.check(step, cudaUserObjectCreate(&owner, kept, end_lease, 1, cudaUserObjectNoDestructorSync))) {
      return end_lease(kept);
    }
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    if (result_.check(step, cudaStreamGetCaptureInfo(context_.stream, &capture, nullptr, &graph))) {
      result_.check(step, cudaGraphRetainUserObject(graph, owner));
    }
    cudaUserObjectRelease(owner);
  }

  const stream_context& context_;
  status& result_;
  scratch scratch_;
  workspace* workspace_ = nullptr;
  void* pooled_ = nullptr;
  void* own_ = nullptr;
};

MYSCAN_END_HOST_LAYER
