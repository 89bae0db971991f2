// Device memory, streams and graphs for tests. They start no kernels, which keeps the tests quick to compile.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <set>
#include <stdexcept>
#include <string>

#include <myscan/myscan.hpp>

#include "data.hpp"

namespace test {

/// Throws rather than asserts, so that threads can use it.
inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

inline void require_gpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) SKIP("there is no GPU");
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}

template <class T>
std::vector<T> read_items(const T* first, index_t count) {
  alignas(T) const unsigned char zeros[sizeof(T)] = {};
  std::vector<T> items(count, reinterpret_cast<const T&>(zeros));
  check(cudaMemcpy(static_cast<void*>(items.data()), static_cast<const void*>(first), count * sizeof(T),
                   cudaMemcpyDeviceToHost));
  return items;
}

/// Allocated to the byte, so that a sanitizer sees any access beyond it.
template <class T>
class gpu_array {
 public:
  static constexpr int poison = 0xA5;

  explicit gpu_array(index_t size) : size_(size) {
    check(cudaMalloc(&data_, size * sizeof(T)));
    check(cudaMemset(static_cast<void*>(data_), poison, size * sizeof(T)));
    check(cudaStreamSynchronize(nullptr));
  }
  explicit gpu_array(const std::vector<T>& items) : gpu_array(static_cast<index_t>(items.size())) {
    check(cudaMemcpy(data_, items.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(nullptr));
  }
  ~gpu_array() { cudaFree(static_cast<void*>(data_)); }
  gpu_array(const gpu_array&) = delete;
  gpu_array& operator=(const gpu_array&) = delete;

  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }

  [[nodiscard]] std::vector<T> read(index_t first, index_t count) const { return read_items(data_ + first, count); }
  [[nodiscard]] std::vector<T> read() const { return read(0, size_); }

 private:
  T* data_ = nullptr;
  index_t size_;
};

/// A count of faults that kernels add to.
struct gpu_counter : gpu_array<unsigned> {
  gpu_counter() : gpu_array(std::vector<unsigned>{0}) {}
  [[nodiscard]] unsigned value() const {
    check(cudaDeviceSynchronize());
    return read()[0];
  }
};

class stream {
 public:
  stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
  ~stream() { cudaStreamDestroy(handle_); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  operator cudaStream_t() const { return handle_; }  // NOLINT(google-explicit-constructor)

 private:
  cudaStream_t handle_ = nullptr;
};

class graph {
 public:
  graph(cudaStream_t origin, const std::function<void()>& enqueue) : graph_(capture(origin, enqueue)) {
    check(cudaGraphInstantiate(&runnable_, graph_, 0));
  }
  ~graph() {
    cudaGraphExecDestroy(runnable_);
    cudaGraphDestroy(graph_);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;

  static cudaGraph_t capture(cudaStream_t origin, const std::function<void()>& enqueue) {
    cudaGraph_t captured = nullptr;
    check(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    enqueue();
    check(cudaStreamEndCapture(origin, &captured));
    return captured;
  }

  /// Returns whether the executable graph could take on the work of a new capture.
  [[nodiscard]] bool update(cudaStream_t origin, const std::function<void()>& enqueue) const {
    cudaGraph_t next = capture(origin, enqueue);
    cudaGraphExecUpdateResultInfo outcome{};
    const bool updated = cudaGraphExecUpdate(runnable_, next, &outcome) == cudaSuccess;
    cudaGetLastError();
    check(cudaGraphDestroy(next));
    return updated;
  }

  void launch(cudaStream_t on) const { check(cudaGraphLaunch(runnable_, on)); }

  [[nodiscard]] std::vector<cudaGraphNode_t> nodes(cudaGraphNodeType type) const {
    std::vector<cudaGraphNode_t> all(256);
    std::size_t count = all.size();
    check(cudaGraphGetNodes(graph_, all.data(), &count));
    std::vector<cudaGraphNode_t> chosen;
    for (std::size_t i = 0; i < count; ++i) {
      cudaGraphNodeType found{};
      check(cudaGraphNodeGetType(all[i], &found));
      if (found == type) chosen.push_back(all[i]);
    }
    return chosen;
  }

  [[nodiscard]] std::vector<std::string> kernel_names() const {
    std::vector<std::string> names;
    for (cudaGraphNode_t kernel : nodes(cudaGraphNodeTypeKernel)) {
      cudaKernelNodeParams parameters{};
      check(cudaGraphKernelNodeGetParams(kernel, &parameters));
      const char* name = nullptr;
      check(cudaFuncGetName(&name, parameters.func));
      names.emplace_back(name);
    }
    return names;
  }

  /// Whether the graph launches exactly one scan kernel, and that one is myscan's. A graph zeroes its scratch first.
  [[nodiscard]] bool is_one_myscan_kernel() const {
    int scans = 0;
    for (const std::string& name : kernel_names()) {
      if (name.find("_ZN6myscan") == std::string::npos) return false;
      scans += name.find("clear_kernel") == std::string::npos ? 1 : 0;
    }
    return scans == 1;
  }

 private:
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t runnable_ = nullptr;
};

template <class F>
__global__ void for_each_kernel(index_t count, F f) {
  for (index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += index_t{gridDim.x} * blockDim.x)
    f(i);
}

template <class F>
void for_each_index(cudaStream_t on, index_t count, F f) {
  for_each_kernel<<<static_cast<unsigned>(std::min<index_t>(count / 256 + 1, 1024)), 256, 0, on>>>(count, f);
}

template <class Acc>
index_t tile_items(bool segmented = false) {
  return myscan::detail::device::shape_for(sizeof(Acc), sizeof(Acc), segmented).items();
}

/// More tiles than a GPU holds at once, so that blocks park and take several.
template <class Acc>
index_t long_size(bool segmented = false) {
  return tile_items<Acc>(segmented) * device_attribute(cudaDevAttrMultiProcessorCount) * 10 + 1234;
}

/// The lengths on and beside every boundary in the tile kernels.
template <class Acc>
std::set<index_t> boundary_sizes(bool segmented = false) {
  namespace detail = myscan::detail;
  const detail::device::tile_shape shape = detail::device::shape_for(sizeof(Acc), sizeof(Acc), segmented);
  const index_t tile = shape.items();
  const index_t short_tile = detail::device::shortened(shape).items();
  const index_t wave = tile * device_attribute(cudaDevAttrMultiProcessorCount) * 3;  // of whole tiles of numbers
  std::set<index_t> sizes{long_size<Acc>(segmented)};
  for (const index_t edge : {index_t{1}, index_t{shape.thread_items()}, index_t{shape.warp_tile_items()}, tile,
                             2 * tile, 32 * tile, 33 * tile, 65 * tile, short_tile, 33 * short_tile, wave}) {
    sizes.insert({edge - 1, edge, edge + 1});
  }
  return sizes;
}

/// Hands out dirty, misaligned blocks, and keeps a record of them.
struct recording_allocator {
  using value_type = char;
  int skew = 1;
  int allocations = 0;
  bool refuses = false;
  bool mismatched = false;
  std::set<std::pair<char*, std::size_t>> held;

  char* allocate(std::size_t bytes) {
    if (refuses) throw std::length_error("refused");
    char* block = nullptr;
    check(cudaMalloc(&block, bytes + skew));
    // Looks like aggregates that were published in the first epoch.
    const std::vector<unsigned> dirt(bytes / 4, 4);
    check(cudaMemcpy(block, dirt.data(), dirt.size() * 4, cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    ++allocations;
    held.emplace(block + skew, bytes);
    return block + skew;
  }
  void deallocate(char* block, std::size_t bytes) {
    mismatched |= held.erase({block, bytes}) != 1;
    cudaFree(block - skew);
  }
};

}  // namespace test
