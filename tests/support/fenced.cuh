// Device memory between canaries.
#pragma once

#include <memory>

#include "gpu.cuh"

namespace test {

/// As `gpu_array`. Reading it requires the bytes on both sides to be untouched.
template <class T>
class fenced_array {
 public:
  explicit fenced_array(index_t size) : size_(size), bytes_(2 * fence + size * index_t{sizeof(T)}) {}
  explicit fenced_array(const std::vector<T>& items) : fenced_array(static_cast<index_t>(items.size())) {
    check(cudaMemcpy(begin(), items.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(nullptr));
  }

  [[nodiscard]] T* begin() const { return reinterpret_cast<T*>(bytes_.begin() + fence); }
  [[nodiscard]] T* end() const { return begin() + size_; }

  void require_fences() const {
    const std::vector<unsigned char> untouched(fence, bytes_.poison);
    REQUIRE_SAME(bytes_.read(0, fence), untouched);
    REQUIRE_SAME(bytes_.read(fence + size_ * index_t{sizeof(T)}, fence), untouched);
  }

  [[nodiscard]] std::vector<T> read() const {
    require_fences();
    return read_items(begin(), size_);
  }

 private:
  static constexpr index_t fence = 1 << 17;
  index_t size_;
  gpu_array<unsigned char> bytes_;
};

/// Hands out one such block for a call, of just the size that is asked for.
struct fenced_allocator {
  using value_type = char;
  std::unique_ptr<fenced_array<char>> block;

  char* allocate(std::size_t bytes) {
    block = std::make_unique<fenced_array<char>>(static_cast<index_t>(bytes));
    return block->begin();
  }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) const {}

  /// Makes both of the calls `call(storage, bytes)`.
  void in_two_phases(const std::function<cudaError_t(void*, std::size_t&)>& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    check(call(allocate(bytes), bytes));
    check(cudaDeviceSynchronize());
  }

  void require_fences() const {
    if (block != nullptr) block->require_fences();
  }
};

}  // namespace test
