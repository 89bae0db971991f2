// Makes a call of CUB's form in each way that it can be made.
#pragma once

#include <cub/version.cuh>
#if CUB_VERSION >= 300500
#  include <cuda/execution>
#  include <cuda/memory_resource>
#  include <cuda/stream>
#endif

#include "conformance.cuh"

namespace test {

/// Hands out one block that was allocated beforehand, and notes what it is asked.
struct one_block {
  struct record {
    void* block = nullptr;
    std::size_t room = 0;
    std::size_t held = 0;
    int allocations = 0;
    cudaStream_t stream = nullptr;
  };
  record* state;

#if CUB_VERSION >= 300500
  void* allocate(::cuda::stream_ref stream, std::size_t bytes, std::size_t /*alignment*/) const {
    if (bytes > state->room) throw std::bad_alloc();
    state->held += bytes;
    state->stream = stream.get();
    ++state->allocations;
    return state->block;
  }
  void deallocate(::cuda::stream_ref /*stream*/, void* /*block*/, std::size_t bytes,
                  std::size_t /*alignment*/) const noexcept {
    state->held -= bytes;
  }
  void* allocate_sync(std::size_t /*bytes*/, std::size_t /*alignment*/) const { throw std::logic_error("no stream"); }
  void deallocate_sync(void* /*block*/, std::size_t /*bytes*/, std::size_t /*alignment*/) const noexcept {}
  bool operator==(const one_block& other) const { return state == other.state; }
  bool operator!=(const one_block& other) const { return state != other.state; }
  friend constexpr void get_property(const one_block& /*resource*/, ::cuda::mr::device_accessible /*property*/) {}
#endif
};

struct way {
  void* storage;
  std::size_t& bytes;
  cudaStream_t stream = nullptr;
  bool in_one_call = false;  // then a memory resource gives the storage
};

#if CUB_VERSION >= 300500
inline constexpr bool ways_to_call[] = {false, true};

template <class Call>
cudaError_t with_environment(const way& w, Call call) {
  one_block::record state{w.storage, w.bytes};
  const ::cuda::std::execution::prop resource{::cuda::mr::get_memory_resource, one_block{&state}};
  const cudaError_t result = call(::cuda::std::execution::env{::cuda::stream_ref(w.stream), resource});
  return state.held == 0 ? result : cudaErrorUnknown;
}

#  define CALL(w, member, ...)                                                                        \
    ((w).in_one_call ? with_environment(w, [&](const auto& env) { return member(__VA_ARGS__, env); }) \
                     : member((w).storage, (w).bytes, __VA_ARGS__, (w).stream))
#else
inline constexpr bool ways_to_call[] = {false};

#  define CALL(w, member, ...) member((w).storage, (w).bytes, __VA_ARGS__, (w).stream)
#endif

using form_call = std::function<cudaError_t(const way&)>;

inline std::size_t bytes_for(const form_call& call) {
  std::size_t bytes = 1;  // CUB leaves it as it is when there are no segments
  check(call({nullptr, bytes}));
  return bytes;
}

inline void run_cub(const form_call& call, bool in_one_call) {
  std::size_t bytes = bytes_for(call);
  const gpu_array<char> storage(static_cast<index_t>(bytes));
  check(call({storage.begin(), bytes, nullptr, in_one_call}));
  check(cudaDeviceSynchronize());
}

inline void require_only_myscan(const graph& g) {
  for (const std::string& name : g.kernel_names()) REQUIRE(name.find("_ZN6myscan") != std::string::npos);
}

/// Runs myscan's form in `bytes` of dirty, misaligned storage. `inspect` sees its graph; with none, it is not captured.
inline void run_myscan(const form_call& call, bool in_one_call, std::size_t bytes,
                       const std::function<void(const graph&)>& inspect) {
  const stream s;
  recording_allocator dirty;
  const way w{dirty.allocate(bytes), bytes, s, in_one_call};
  if (inspect) {
    const graph g(s, [&] { check(call(w)); });
    REQUIRE(g.nodes(cudaGraphNodeTypeMemAlloc).empty());
    inspect(g);
    g.launch(s);
  } else {
    check(call(w));
  }
  check(cudaStreamSynchronize(s));
  dirty.deallocate(static_cast<char*>(w.storage), bytes);
}

/// Calls `require_results(run)` for each way to run myscan's form, where `run(call)` makes the call.
inline void for_each_way(const std::function<void(const std::function<void(const form_call&)>&)>& require_results,
                         bool has_work = true) {
  for (const bool in_one_call : ways_to_call) {
    for (const bool captured : {false, has_work}) {
      CAPTURE(in_one_call, captured);
      require_results([&](const form_call& call) {
        run_myscan(call, in_one_call, bytes_for(call), captured ? require_only_myscan : nullptr);
      });
    }
  }
}

}  // namespace test
