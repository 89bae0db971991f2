// The operators and iterators that the package's scans add to the library's.
#pragma once

#include <cuda/std/cmath>

#include "call.hpp"

namespace native {

/// A loop in `float` would lose the items of a long sum, where the GPU's tree does not.
template <class T>
using accumulator_t = std::conditional_t<!MYSCAN_HAS_KERNELS && std::is_same_v<T, float>, double, detail::widened_t<T>>;

template <class T>
MYSCAN_HOST_DEVICE bool is_nan([[maybe_unused]] T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x != x;
  } else {
    return false;
  }
}

template <class T, class Index>
struct indexed {
  T value;
  Index index;
};

/// The maximum or the minimum, where NaN beats every number. One kernel serves both.
struct extreme {
  bool largest;
  bool left_wins;  // among equals with indices

  /// Whether `a` is NaN, or strictly beyond `b`.
  template <class T>
  [[nodiscard]] MYSCAN_HOST_DEVICE bool prevails(T a, T b) const {
    return is_nan(a) || (largest ? a > b : a < b);
  }

  template <class T>
  MYSCAN_HOST_DEVICE T operator()(T left, T right) const {
    return prevails(left, right) ? left : right;
  }

  template <class T, class Index>
  MYSCAN_HOST_DEVICE indexed<T, Index> operator()(indexed<T, Index> left, indexed<T, Index> right) const {
    const bool takes_right = left_wins ? !is_nan(left.value) && prevails(right.value, left.value)
                                       : is_nan(right.value) || !prevails(left.value, right.value);
    return takes_right ? right : left;
  }
};

/// Pairs an item with its index along the axis. `Index` holds the number of all items.
template <class T, class Index>
struct read_indexed {
  const T* in;
  Index length;
  detail::fast_divisor<Index> by_length;
  detail::fast_divisor<Index> by_stride;

  MYSCAN_HOST_DEVICE indexed<detail::widened_t<T>, Index> operator()(int64 i) const {
    const Index row = by_stride.into(static_cast<Index>(i));
    return {in[i], row - by_length.into(row) * length};
  }
};

template <class T>
struct write_indexed {
  T* out;
  int64* indices;

  template <class Index>
  MYSCAN_HOST_DEVICE void operator()(int64 i, indexed<detail::widened_t<T>, Index> result) const {
    out[i] = result.value;
    indices[i] = result.index;
  }
};

/// A sum of exponentials, exp(peak) * (1 + rest). Adding two takes no logarithm, and loses no small terms.
template <class T>
struct exponential_sum {
  T peak;
  T rest;

  exponential_sum() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  MYSCAN_HOST_DEVICE exponential_sum(T peak, T rest = 0) : peak(peak), rest(rest) {}

  MYSCAN_HOST_DEVICE exponential_sum operator+(const exponential_sum& other) const {
    const bool leads = peak > other.peak;
    const exponential_sum high = leads ? *this : other;
    const exponential_sum low = leads ? other : *this;
    const T gap = low.peak == high.peak ? 0 : low.peak - high.peak;  // equal infinities have no difference
    return {high.peak, ::cuda::std::fma(1 + low.rest, ::cuda::std::exp(gap), high.rest)};
  }

  [[nodiscard]] MYSCAN_HOST_DEVICE T result() const { return peak + ::cuda::std::log1p(rest); }
};

/// A float whose zero cancels even infinity and NaN, which a product that overflows can be.
template <class T>
struct absorbing {
  T value;

  absorbing() = default;
  MYSCAN_HOST_DEVICE explicit absorbing(T value) : value(value) {}
  MYSCAN_HOST_DEVICE operator T() const { return value; }  // NOLINT(google-explicit-constructor)

  MYSCAN_HOST_DEVICE absorbing operator+(absorbing other) const { return absorbing(value + other.value); }
  MYSCAN_HOST_DEVICE absorbing operator*(absorbing other) const {
    return absorbing(value == 0 || other.value == 0 ? 0 : value * other.value);
  }
};

/// The starts of the segments of all rows. Each row is cut where it starts and at every offset, so no item is left out.
struct segment_start {
  const int64* offsets;
  int64 length;
  int64 per_row;
  detail::long_divisor by_row;

  MYSCAN_HOST_DEVICE int64 operator()(int64 segment) const {
    const int64 row = by_row.into(segment);
    const int64 cut = segment - row * per_row;
    return row * length + (cut == 0 ? 0 : detail::clamped<int64>(offsets[cut - 1], -1, length + 1));
  }
};

}  // namespace native

template <class T>
inline constexpr bool myscan::detail::wraps_result<native::exponential_sum<T>> = true;

#if MYSCAN_HAS_KERNELS
template <>
inline constexpr bool myscan::detail::launch::only_compares<native::extreme> = true;
#endif
