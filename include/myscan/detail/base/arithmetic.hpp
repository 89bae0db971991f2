// Integer helpers for the host and the device.
#pragma once

#include <cuda/cmath>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

// CCCL 2.8 has no public header for the others.
using ::cuda::ceil_div;

template <class T>
MYSCAN_HOST_DEVICE constexpr T round_up(T a, T multiple) {
  return detail::ceil_div(a, multiple) * multiple;
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
MYSCAN_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return detail::larger(low, detail::smaller(value, high));
}

/// How many of the `capacity` items from `first` on lie below `size`.
MYSCAN_HOST_DEVICE constexpr int items_within(index_t size, index_t first, int capacity) {
  return static_cast<int>(detail::clamped<index_t>(size - first, 0, capacity));
}

/// Divides numbers below 2^15 by one that is too, with a multiplication.
class small_divisor {
 public:
  small_divisor() = default;
  MYSCAN_HOST_DEVICE constexpr explicit small_divisor(int divisor)
      : factor_((1U << 31) / static_cast<unsigned>(divisor) + 1) {}

  MYSCAN_HOST_DEVICE constexpr int into(int number) const {
    return static_cast<int>(cstd::uint64_t{2 * static_cast<unsigned>(number)} * factor_ >> 32);
  }

 private:
  unsigned factor_ = 0;
};

/// The same for numbers below 2^63.
class long_divisor {
 public:
  long_divisor() = default;
  MYSCAN_HOST_DEVICE constexpr explicit long_divisor(index_t divisor) {
    while ((divisor - 1) >> shift_ > 0) ++shift_;
    factor_ = 1ULL << 63;
    // 2^(63 + shift) / divisor, rounded up, by long division.
    cstd::uint64_t rest = factor_ % divisor;
    factor_ /= divisor;
    for (int i = 0; i < shift_; ++i) {
      const bool fits = 2 * rest >= static_cast<cstd::uint64_t>(divisor);
      factor_ = 2 * factor_ + (fits ? 1 : 0);
      rest = 2 * rest - (fits ? divisor : 0);
    }
    factor_ += rest != 0 ? 1 : 0;
  }

  MYSCAN_HOST_DEVICE index_t into(index_t number) const {
    const cstd::uint64_t twice = 2 * static_cast<cstd::uint64_t>(number);
#ifdef __CUDA_ARCH__
    return static_cast<index_t>(__umul64hi(twice, factor_) >> shift_);
#else
    return static_cast<index_t>(static_cast<cstd::uint64_t>(static_cast<__uint128_t>(twice) * factor_ >> 64) >> shift_);
#endif
  }

 private:
  cstd::uint64_t factor_ = 0;
  int shift_ = 0;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
