// The view through which columns of large accumulators are scanned as rows.
#pragma once

#include <myscan/detail/iterators/views.hpp>
#include <myscan/detail/model/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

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

template <class It>
struct array_element<transposed_view<It>> : array_element<It> {};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
