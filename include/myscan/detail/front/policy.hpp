// What a CUDA policy asks for: its stream, its way to wait and its source of scratch memory.
#pragma once

#include <thrust/memory.h>
#include <thrust/system/cuda/execution_policy.h>

#include <optional>

#include <myscan/detail/base/iterator_traits.hpp>
#include <myscan/detail/launch/queue.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

// Stand-ins for two of Thrust's hooks. A call resolves past them only if the policy has an overload of its own.
namespace hook_probe {

struct default_hook {};

template <class T, class Derived>
default_hook get_temporary_buffer(thrust::cuda::execution_policy<Derived>&, std::ptrdiff_t);
template <class Derived>
default_hook synchronize_stream(thrust::cuda::execution_policy<Derived>&);  // ambiguous with Thrust's default

template <class Policy>
using buffer_hook = decltype(get_temporary_buffer<char>(std::declval<Policy&>(), std::ptrdiff_t{}));
template <class Policy>
using synchronize_hook = decltype(synchronize_stream(std::declval<Policy&>()));

}  // namespace hook_probe

template <class Policy>
using wrapped_policy_t = typename Policy::wrapped_policy;

template <class Policy>
constexpr bool has_own_allocator() {
  if constexpr (is_valid<wrapped_policy_t, Policy>) {
    return has_own_allocator<wrapped_policy_t<Policy>>();
  } else {
    // The overloads for Thrust's nosync policies are its own default, not a user's choice.
    return !std::is_same_v<hook_probe::buffer_hook<Policy>, hook_probe::default_hook> &&
           !std::is_base_of_v<std::decay_t<decltype(thrust::cuda::par_nosync)>, Policy> &&
           !std::is_base_of_v<decltype(thrust::cuda::par_nosync.on(nullptr)), Policy>;
  }
}

template <class Policy>
constexpr bool has_own_synchronize() {
  if constexpr (is_valid<wrapped_policy_t, Policy>) {
    return has_own_synchronize<wrapped_policy_t<Policy>>();
  } else {
    return is_valid<hook_probe::synchronize_hook, Policy>;
  }
}

/// Names the default stream, since what null means differs from file to file.
inline cudaStream_t explicit_stream(cudaStream_t stream) {
  return stream != nullptr ? stream : thrust::cuda_cub::default_stream();
}

template <class Policy>
cudaStream_t stream_of(Policy& policy) {
  return explicit_stream(thrust::cuda_cub::stream(policy));
}

template <class Policy>
void synchronize(Policy& policy, gpu::status& result) {
  if (!result.ok()) return;
  if constexpr (has_own_synchronize<Policy>()) {
    result.check("synchronize", thrust::cuda_cub::synchronize(policy));
  } else {
    // Thrust's default would report and clear an error that the caller left pending.
    result.check("synchronize", cudaStreamSynchronize(detail::stream_of(policy)));
  }
}

/// Scratch memory for one call: from the policy's allocator if it has one, else from the library.
template <class Policy, bool = has_own_allocator<Policy>()>
class policy_scratch {
 public:
  policy_scratch(Policy& policy, gpu::scratch_size size, gpu::status& result) {
    if (size.total() > 0) memory_.emplace(size, detail::stream_of(policy), result);
  }

  [[nodiscard]] gpu::scratch get() const { return memory_ ? memory_->get() : gpu::scratch{}; }

  /// Called when all work is enqueued. The library's memory is protected by stream order from then on.
  void enqueued() { memory_.reset(); }

 private:
  std::optional<runtime_detail::stream_scratch> memory_;
};

template <class Policy>
class policy_scratch<Policy, true> {
 public:
  policy_scratch(Policy& policy, gpu::scratch_size size, gpu::status& result) : policy_(policy) {
    if (size.total() == 0) return;
    const auto bytes = static_cast<std::ptrdiff_t>(runtime_detail::unaligned_bytes(size));
    block_ = thrust::get_temporary_buffer<char>(policy, bytes);
    if (block_.first.get() == nullptr || block_.second < bytes) {
      result = {cudaErrorMemoryAllocation, "get scratch memory from the policy's allocator"};
    } else {
      scratch_ = runtime_detail::adopt(block_.first.get());
    }
  }

  ~policy_scratch() {
    if (block_.first.get() != nullptr) thrust::return_temporary_buffer(policy_, block_.first, block_.second);
  }

  policy_scratch(const policy_scratch&) = delete;
  policy_scratch& operator=(const policy_scratch&) = delete;

  [[nodiscard]] gpu::scratch get() const { return scratch_; }

  /// An allocator may know nothing of streams, so its block is kept until the call has waited, if it does.
  void enqueued() {}

 private:
  Policy& policy_;
  decltype(thrust::get_temporary_buffer<char>(std::declval<Policy&>(), 0)) block_{};
  gpu::scratch scratch_;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
