// The iterators that front ends wrap round the user's. They have what the sequential engine uses; kernels get views.
#pragma once

#include <myscan/detail/base/stride_map.hpp>
#include <myscan/detail/model/recurrence.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class Value>
struct iterator_types {
  using iterator_category = cstd::random_access_iterator_tag;
  using value_type = Value;
  using difference_type = index_t;
  using pointer = void;
  using reference = Value;
};

/// Reads the two inputs of a recurrence together.
template <class A, class B>
struct paired_iterator : iterator_types<coefficients<value_t<A>, value_t<B>>> {
  A a;
  B b;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE paired_iterator(const A& a, const B& b) : a(a), b(b) {}
  MYSCAN_COPIED_IN_ANY_SPACE(paired_iterator);

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE coefficients<value_t<A>, value_t<B>> operator*() { return {*a, *b}; }
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE paired_iterator operator+(index_t count) const { return {a + count, b + count}; }
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void operator++() { ++a, void(++b); }
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void operator--() { --a, void(--b); }
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE bool operator!=(const paired_iterator& other) const { return a != other.a; }
};

/// Goes through a tensor whose first item is at `origin`, as if it were packed.
template <class It, class Map>
struct strided_iterator : iterator_types<value_t<It>> {
  It origin;
  Map map;
  index_t position;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE strided_iterator(const It& origin, const Map& map, index_t position = 0)
      : origin(origin), map(map), position(position) {}
  MYSCAN_COPIED_IN_ANY_SPACE(strided_iterator);

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE dereference_t<It> operator*() const { return *detail::advanced(origin, map(position)); }
  MYSCAN_HOST_DEVICE strided_iterator operator+(index_t count) const { return {origin, map, position + count}; }
};

}  // namespace detail
MYSCAN_END_NAMESPACE
