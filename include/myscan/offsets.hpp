// Counts to offsets, with the total returned to the host.
#pragma once

#include <cuda/std/limits>

#include <stdexcept>

#include <myscan/scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Sticks at the largest value, so that an overflow anywhere shows in the total.
struct saturating_plus {
  template <class T>
  MYSCAN_HOST_DEVICE constexpr T operator()(T a, T b) const {
    const T sum = a + b;
    return sum < a ? ~T{0} : sum;
  }
};

template <>
struct standard_function<saturating_plus> : type_is<saturating_plus> {};

/// Writes the total twice: as the last offset, and unnarrowed for the host to check.
template <class Acc, class Out>
struct offsets_total {
  Out last_offset;
  Acc* exact;

  MYSCAN_HOST_DEVICE offsets_total operator+(index_t /*zero*/) const { return *this; }
  MYSCAN_HOST_DEVICE offsets_total& operator[](index_t /*zero*/) { return *this; }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE offsets_total& operator=(Acc total) {
    last_offset[0] = total;
    *exact = total;
    return *this;
  }
};

template <class Count, class Offset>
struct offsets_arithmetic {
  static_assert(std::is_integral_v<Count> && std::is_integral_v<Offset> && sizeof(Count) <= 8 && sizeof(Offset) <= 8,
                "myscan::offsets takes counts and offsets that are integers of up to 64 bits.");

  static constexpr auto largest = static_cast<std::uint64_t>(::cuda::std::numeric_limits<Offset>::max());

  // The accumulator needs a value to spare for "too large". Negative counts convert to 2^63 or more.
  __extension__ using accumulator = std::conditional_t < largest == UINT64_MAX && sizeof(Count) == 8, unsigned __int128,
                      std::uint64_t > ;

  static Offset checked(accumulator total) {
    const std::uint64_t limit = sizeof(accumulator) == 8 ? smaller<std::uint64_t>(largest, INT64_MAX) : largest;
    if (total > limit) {
      throw std::overflow_error("myscan::offsets: the total does not fit the output's type, or a count is negative");
    }
    return static_cast<Offset>(total);
  }
};

template <class Acc, class In, class Out, class Totals>
auto offsets_problem(In first, In last, Out out, Totals totals) {
  return detail::make_problem<scan_mode<value_t<In>, Acc, scan_kind::exclusive>>(first, last, out, saturating_plus{},
                                                                                 init_value<Acc>{0}, none{}, totals);
}

template <class Acc, class Policy, class In, class Out>
Acc offsets_on_host(Policy& /*policy*/, In first, In last, Out out) {
  Acc total = 0;
  auto p = detail::offsets_problem<Acc>(first, last, out, &total);
  Out end = sequential::run(p);
  *end = total;
  return total;
}

#if MYSCAN_HAS_KERNELS
template <class Acc, class Policy, class In, class Out>
Acc offsets_on_gpu(Policy& policy, In first, In last, Out out) {
  const index_t size = detail::length_of(first, last);
  cudaStream_t stream = detail::stream_of(policy);
  gpu::status result;
  if (runtime_detail::is_capturing(stream, result)) {
    throw thrust::system_error(cudaErrorStreamCaptureUnsupported, thrust::cuda_category(),
                               "myscan::offsets waits for its total, so it cannot be captured. Use myscan::scan with "
                               "myscan::exclusive and myscan::total_to");
  }
  const auto problem_with = [&](Acc* exact) {
    auto last_offset = gpu::unwrap(out + size);
    return detail::offsets_problem<Acc>(first, last, out,
                                        offsets_total<Acc, decltype(last_offset)>{last_offset, exact});
  };
  const auto work = [&](gpu::queue& q) {
    Acc* const exact = q.take_plain<Acc>(1);
    gpu::enqueue(q, problem_with(exact), size);
    return exact;
  };

  const nvtx_range range("myscan::offsets");
  gpu::queue measuring;
  work(measuring);
  Acc total = 0;
  {
    policy_scratch<Policy> memory(policy, measuring.taken(), result);
    gpu::queue q(memory.get(), measuring.taken(), stream, result);
    const Acc* const exact = work(q);
    // A copy to pageable memory returns when it is complete: this is the call's one wait.
    if (result.ok()) {
      result.check("read the total", cudaMemcpyAsync(&total, exact, sizeof(Acc), cudaMemcpyDeviceToHost, stream));
    }
    detail::synchronize(policy, result);
  }
  result.throw_on_error();
  return total;
}
#else
template <class Acc, class Policy, class In, class Out>
Acc offsets_on_gpu(Policy& policy, In first, In last, Out out) = delete;
#endif

}  // namespace detail

/// Turns n counts into n + 1 offsets that start at 0, and returns the total. It waits for the result under any policy.
///
/// `out` may equal `first`. Throws `std::overflow_error` if the total does not fit the output's type or a count is
/// negative; the offsets are then unspecified.
template <class Derived, class In, class Out>
auto offsets(const thrust::execution_policy<Derived>& policy, In first, In last, Out out) {
  using stored = typename decltype(detail::stored_type<Out>())::type;
  using offset = std::conditional_t<std::is_arithmetic_v<stored>, stored, std::int64_t>;
  using arithmetic = detail::offsets_arithmetic<detail::value_t<In>, offset>;
  using acc = typename arithmetic::accumulator;

  // One offset is written even for no counts, so the output stands in for the total's place.
  return arithmetic::checked(detail::on_side_of(
      detail::offsets_problem<acc>(first, last, out, out), detail::derived_policy(policy),
      [&](auto& host_policy) { return detail::offsets_on_host<acc>(host_policy, first, last, out); },
      [&](auto& gpu_policy) { return detail::offsets_on_gpu<acc>(gpu_policy, first, last, out); }));
}

MYSCAN_END_NAMESPACE
