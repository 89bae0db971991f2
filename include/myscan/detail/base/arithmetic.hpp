// Integer helpers for the host and the device.
#pragma once

#include <cuda/cmath>
#include <cuda/std/type_traits>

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

/// The same for any `Int` that is not negative.
template <class Int>
class fast_divisor {
  using word = cstd::make_unsigned_t<Int>;
  static constexpr int bits = 8 * sizeof(Int);

 public:
  fast_divisor() = default;
  MYSCAN_HOST_DEVICE constexpr explicit fast_divisor(Int divisor) {
    while ((divisor - 1) >> shift_ > 0) ++shift_;
    factor_ = word{1} << (bits - 1);
    // 2^(bits - 1 + shift) / divisor, rounded up, by long division.
    word rest = factor_ % divisor;
    factor_ /= divisor;
    for (int i = 0; i < shift_; ++i) {
      const bool fits = 2 * rest >= static_cast<word>(divisor);
      factor_ = 2 * factor_ + (fits ? 1 : 0);
      rest = 2 * rest - (fits ? divisor : 0);
    }
    factor_ += rest != 0 ? 1 : 0;
  }

  MYSCAN_HOST_DEVICE Int into(Int number) const {
    const word twice = 2 * static_cast<word>(number);
#ifdef __CUDA_ARCH__
    const word high = bits == 64 ? __umul64hi(twice, factor_) : __umulhi(twice, factor_);
#else
    const auto high = static_cast<word>(static_cast<__uint128_t>(twice) * factor_ >> bits);
#endif
    return static_cast<Int>(high >> shift_);
  }

 private:
  word factor_ = 0;
  int shift_ = 0;
};

using long_divisor = fast_divisor<index_t>;

}  // namespace detail
MYSCAN_END_NAMESPACE
