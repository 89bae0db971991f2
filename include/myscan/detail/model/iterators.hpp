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

template <class A, class B>
struct iterator_description<paired_iterator<A, B>> : pair_description<A, B> {};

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
  MYSCAN_HOST_DEVICE void operator++() { ++position; }
};

template <class It, class Map>
struct iterator_description<strided_iterator<It, Map>> : origin_description<It, 0> {};

/// Reaches the items of an mdspan through its accessor. A position is an offset, or with a `Mapping` the number of an
/// item in row-major order.
template <class Accessor, class Mapping>
struct accessor_iterator : iterator_types<cstd::remove_cv_t<typename Accessor::element_type>> {
  using handle_type = typename Accessor::data_handle_type;
  Accessor accessor;
  handle_type origin;
  Mapping mapping;
  index_t position;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE accessor_iterator(const Accessor& accessor, const handle_type& handle, const Mapping& mapping,
                                       index_t position)
      : accessor(accessor), origin(handle), mapping(mapping), position(position) {}
  MYSCAN_COPIED_IN_ANY_SPACE(accessor_iterator);

  MYSCAN_HOST_DEVICE accessor_iterator operator+(index_t count) const {
    return {accessor, origin, mapping, position + count};
  }
  MYSCAN_HOST_DEVICE void operator++() { ++position; }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE typename Accessor::reference operator*() const {
    return accessor.access(origin, offset_of(position));
  }

#ifdef __CUDACC__
  /// The same for kernels, where an accessor that only the host can call must be an error.
  MYSCAN_DEVICE typename Accessor::reference operator[](index_t i) const {
    return accessor.access(origin, offset_of(position + i));
  }
#endif

 private:
  /// Takes the `last` indices off the number, one by one.
  template <class... Indices>
  MYSCAN_HOST_DEVICE cstd::size_t offset_of(index_t number, [[maybe_unused]] Indices... last) const {
    if constexpr (!is_given<Mapping>) {
      return static_cast<cstd::size_t>(number);
    } else if constexpr (constexpr cstd::size_t left = Mapping::extents_type::rank() - sizeof...(last); left == 0) {
      return static_cast<cstd::size_t>(mapping(last...));
    } else {
      const auto extent = static_cast<index_t>(mapping.extents().extent(left - 1));
      return offset_of(number / extent, static_cast<typename Mapping::index_type>(number % extent), last...);
    }
  }
};

template <class Accessor, class Mapping>
struct iterator_description<accessor_iterator<Accessor, Mapping>>
    : origin_description<typename Accessor::data_handle_type, 0> {};

/// An input whose items are converted to `T` as they are read.
template <class T, class It>
struct converted_input {
  It origin;
};

template <class T, class It>
struct value_type_of<converted_input<T, It>> : type_is<T> {};

MYSCAN_ANY_SPACE
template <class T, class It>
MYSCAN_HOST_DEVICE auto as_input_of(It it) {
  if constexpr (cstd::is_same_v<T, value_t<It>>) {
    return it;
  } else {
    return converted_input<T, It>{it};
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
