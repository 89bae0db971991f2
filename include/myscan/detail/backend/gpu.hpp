// Runs problems on the GPU under an execution policy, and turns failures into exceptions.
#pragma once

#include <myscan/detail/backend/enqueue.hpp>
#include <myscan/detail/backend/policy.hpp>
#include <myscan/detail/backend/total_slot.hpp>
#include <myscan/detail/launch/submit.hpp>
#include <myscan/detail/runtime/exceptions.hpp>
#include <myscan/detail/select/dispatch.hpp>
#include <myscan/detail/select/overlap.hpp>

MYSCAN_BEGIN_HOST_LAYER(backend)

/// Scratch memory from a policy's allocator.
template <class Policy>
class allocated_scratch {
 public:
  allocated_scratch(Policy& policy, runtime::scratch_size size, runtime::status& result) : policy_(policy) {
    if (size.total() == 0) return;
    const auto bytes = static_cast<std::ptrdiff_t>(size.unaligned_total());
    block_ = thrust::get_temporary_buffer<char>(policy, bytes);
    if (block_.first.get() == nullptr || block_.second < bytes) {
      result = {cudaErrorMemoryAllocation, "get scratch memory from the policy's allocator"};
    } else {
      scratch_ = runtime::adopt(block_.first.get());
    }
  }

  ~allocated_scratch() {
    if (block_.first.get() != nullptr) thrust::return_temporary_buffer(policy_, block_.first, block_.second);
  }

  allocated_scratch(const allocated_scratch&) = delete;
  allocated_scratch& operator=(const allocated_scratch&) = delete;

  [[nodiscard]] runtime::scratch get() const { return scratch_; }

 private:
  Policy& policy_;
  decltype(thrust::get_temporary_buffer<char>(cstd::declval<Policy&>(), 0)) block_{};
  runtime::scratch scratch_;
};

template <class Policy>
class gpu_backend {
 public:
  /// `name` is what profilers show.
  gpu_backend(const char* name, Policy& policy) : name_(name), policy_(policy) {}

  /// Returns the end of the output.
  template <class Problem>
  auto execute(const Problem& p) const {
    if (!p.is_empty() || p.has_empty_totals() || writes_count<decltype(p.segments)>) {
      submit(policy_waits(), [&](launch::queue& q) { launch::enqueue(q, p); });
    } else if (policy_waits()) {
      wait_without_work();
    }
    return detail::advanced(p.out, p.size());
  }

  template <class Selection, class Count>
  void execute(const Selection& s, Count count) const {
    const auto may_lead = launch::keys_may_lead(s);
    submit(policy_waits(), [&](launch::queue& q) { launch::enqueue(q, s, count, may_lead); });
  }

  /// Runs `problem_for(slot, memory)`, waits under any policy, and returns the total that it wrote to the slot. For
  /// items of the host's, the problem takes what `memory.upload(items, count)` returns.
  template <class T, class ProblemFor>
  [[nodiscard]] T fetch_total(const ProblemFor& problem_for) const {
    return fetch<T>("total", "myscan::scan with myscan::exclusive and myscan::total_to",
                    [&](launch::queue& q, total_slot<T> slot) { launch::enqueue(q, problem_for(slot, q)); });
  }

  /// The same for the number of items that a selection keeps.
  template <class Selection>
  [[nodiscard]] index_t fetch_count(const Selection& s) const {
    if (s.is_empty()) {
      wait_without_work();
      return 0;
    }
    const auto may_lead = launch::keys_may_lead(s);
    return fetch<index_t>("count", "Its form with myscan::count_to", [&](launch::queue& q, total_slot<index_t> slot) {
      launch::enqueue(q, s, reinterpret_cast<index_t*>(slot.place), may_lead);
    });
  }

 private:
  [[nodiscard]] bool policy_waits() const { return thrust::cuda_cub::must_perform_optional_synchronization(policy_); }

  /// A call that has nothing to do still returns after the stream's earlier work. It starts no CUDA for that, and
  /// leaves a capture intact.
  void wait_without_work() const {
    const runtime::driver* const cu = runtime::driver::if_started();
    if (cu == nullptr || runtime::is_capturing(cu, backend::stream_of(policy_))) return;
    runtime::status result;
    if constexpr (has_own_synchronize<Policy>) {
      synchronize(result);
    } else {
      result.check("synchronize", runtime::wait_for(*cu, backend::stream_of(policy_)));
    }
    runtime::throw_on_error(result);
  }

  template <class T, class Work>
  [[nodiscard]] T fetch(const char* what, const char* remedy, const Work& work) const {
    if (runtime::is_capturing(runtime::driver::if_started(), backend::stream_of(policy_))) {
      throw thrust::system_error(
          cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
          std::string(name_) + " waits for a " + what + ", so it cannot be captured. " + remedy + " can");
    }
    runtime::mailbox<bytes_of<T>> box;
    submit(true, [&](launch::queue& q) { work(q, total_slot<T>{q.open(box)}); });
    if constexpr (has_own_synchronize<Policy>) {
      // It is the user's to say what that waits for.
      runtime::throw_on_error({cudaStreamSynchronize(backend::stream_of(policy_)), "synchronize"});
    }
    return box.collect().get();
  }

  template <class Work>
  void submit(bool waits, const Work& work) const {
    const auto provide = [&](runtime::scratch_size size, [[maybe_unused]] const runtime::stream_context& context,
                             runtime::status& result, auto enqueue) {
      if constexpr (has_own_allocator<Policy>) {
        // An allocator may know nothing of streams, so its block is kept until the call has waited, if it does.
        const allocated_scratch<Policy> memory(policy_, size, result);
        enqueue(memory.get());
        if (waits) synchronize(result);
      } else {
        enqueue(runtime::stream_scratch(size, context, result, policy_waits()).get());  // then in stream order
        if (waits) synchronize(result);
      }
    };
    const auto as_asked = [&](launch::queue& q) {
      q.yields = yields<Policy>;
      work(q);
    };
    runtime::throw_on_error(launch::submit(name_, backend::stream_of(policy_), provide, as_asked));
  }

  void synchronize(runtime::status& result) const {
    if (!result.ok()) return;
    if constexpr (has_own_synchronize<Policy>) {
      result.check("synchronize", thrust::cuda_cub::synchronize(policy_));
    } else {
      // Thrust's default would report and clear an error that the caller left pending.
      result.check("synchronize", cudaStreamSynchronize(backend::stream_of(policy_)));
    }
  }

  const char* name_;
  Policy& policy_;
};

MYSCAN_END_HOST_LAYER
