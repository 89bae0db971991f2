// The views through which engines see every problem as a forward scan. Kernels use only `it + i` and `it[i]`.
#pragma once

#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/version.h>
#if THRUST_VERSION >= 300000
#  include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <myscan/detail/launch/adaptors.hpp>
#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

/// Item i is `origin[-i]`.
template <class It>
struct reversed_view {
  It origin;

  MYSCAN_DEVICE reversed_view<jump_t<It>> operator+(index_t count) { return {origin + -count}; }
  MYSCAN_DEVICE decltype(auto) operator[](index_t i) { return origin[-i]; }
};

template <class Item, class Result, class It, class Transform>
struct transformed_view {
  It base;
  Transform transform;

  MYSCAN_DEVICE transformed_view<Item, Result, jump_t<It>, Transform> operator+(index_t count) {
    return {base + count, transform};
  }
  MYSCAN_DEVICE Result operator[](index_t i) {
    Item item = base[i];
    return static_cast<Result>(transform(item));
  }
};

/// Presents the columns of `base` one after another, as rows.
template <class It>
struct transposed_view {
  It base;
  column_segments shape;
  index_t offset = 0;

  MYSCAN_DEVICE transposed_view operator+(index_t count) { return {base, shape, offset + count}; }
  MYSCAN_DEVICE decltype(auto) operator[](index_t i) {
    i += offset;
    return base[shape.start_of(i / shape.length) + i % shape.length * shape.stride];
  }
};

/// Restores the order of the operands in a scan over reversed views.
template <class F>
struct flipped {
  F f;

  template <class T>
  MYSCAN_DEVICE auto operator()(T& a, T& b) {
    return f(b, a);
  }
};

/// A raw pointer for a contiguous iterator, which opens the fast ways to move data and shares one kernel among them.
template <class It>
auto unwrap(It it) {
  if constexpr (!is_given<It>) {
    return it;
  } else if constexpr (reverses_contiguous<It>) {
    const auto last = thrust::try_unwrap_contiguous_iterator(it.base()) - 1;
    return reversed_view<std::remove_const_t<decltype(last)>>{last};
  } else {
    return thrust::try_unwrap_contiguous_iterator(it);
  }
}

/// The `size` items from `it` on, in the order in which the scan visits them.
template <bool Reverse, class It>
auto in_scan_order(It it, [[maybe_unused]] index_t size) {
  if constexpr (Reverse && is_given<It>) {
    auto last = gpu::unwrap(it + larger<index_t>(size - 1, 0));
    return reversed_view<decltype(last)>{last};
  } else {
    return gpu::unwrap(it);
  }
}

template <bool Reverse, class F>
auto with_operands_in_order(F f) {
  if constexpr (Reverse) {
    return flipped<F>{f};
  } else {
    return f;
  }
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
