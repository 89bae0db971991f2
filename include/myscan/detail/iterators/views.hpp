// The views through which kernels see every problem as a forward scan. They use only `it + i` and `it[i]`.
#pragma once

#include <myscan/detail/iterators/description.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Item i is `origin[-i]`.
template <class It>
struct reversed_view {
  It origin;

  MYSCAN_DEVICE reversed_view<jump_t<It>> operator+(index_t count) { return {origin + -count}; }
  MYSCAN_DEVICE decltype(auto) operator[](index_t i) { return origin[-i]; }
};

template <class Item, class Result, class It, class Transform>
struct transformed_view {
  It origin;
  Transform transform;

  MYSCAN_DEVICE transformed_view<Item, Result, jump_t<It>, Transform> operator+(index_t count) {
    return {origin + count, transform};
  }
  MYSCAN_DEVICE Result operator[](index_t i) {
    transform_argument_t<Transform, Item, decltype(origin[i])> element = origin[i];
    return static_cast<Result>(transform(element));
  }
};

/// Gives `[]` to an output that has only `+` and `*`.
template <class It>
struct subscripted_view {
  It first;

  /// It keeps the iterator, to which the result of `*` may refer.
  struct place {
    cstd::decay_t<jump_t<It>> at;

    template <class T>
    MYSCAN_DEVICE void operator=(T&& value) {  // NOLINT(misc-unconventional-assign-operator)
      *at = detail::assignable<decltype(*at)>(value);
    }
  };

  MYSCAN_DEVICE subscripted_view<decltype(place::at)> operator+(index_t count) { return {first + count}; }
  MYSCAN_DEVICE place operator[](index_t i) { return {first + i}; }
};

/// `Item` is the `coefficients` of a recurrence, or a `keyed_value`.
template <class Item, class A, class B>
struct paired_view {
  using item = Item;
  A a;
  B b;

  MYSCAN_DEVICE paired_view<Item, jump_t<A>, jump_t<B>> operator+(index_t count) { return {a + count, b + count}; }
  MYSCAN_DEVICE Item operator[](index_t i) { return {a[i], b[i]}; }
};

template <class Key, class Value>
struct keyed_value {
  Key key;
  Value value;
};

/// Writes the key and the value of each `keyed_value` to outputs of their own.
template <class Keys, class Values>
struct split_view {
  Keys a;
  Values b;

  struct place {
    split_view& view;
    index_t i;

    template <class Key, class Value>
    MYSCAN_DEVICE void operator=(keyed_value<Key, Value>& item) {  // NOLINT(misc-unconventional-assign-operator)
      view.a[i] = item.key;
      view.b[i] = item.value;
    }
  };

  MYSCAN_DEVICE split_view<jump_t<Keys>, jump_t<Values>> operator+(index_t count) { return {a + count, b + count}; }
  MYSCAN_DEVICE place operator[](index_t i) { return {*this, i}; }
};

/// Whether a view goes through arrays in reverse. `turned` then goes forward from its first item.
template <class It>
inline constexpr bool goes_backwards = false;
template <class T>
inline constexpr bool goes_backwards<reversed_view<T*>> = true;
template <class Item, class A, class B>
inline constexpr bool goes_backwards<paired_view<Item, A, B>> = goes_backwards<A> && goes_backwards<B>;

template <class T>
MYSCAN_DEVICE T* turned(reversed_view<T*> it) {
  return it.origin;
}
template <class Item, class A, class B>
MYSCAN_DEVICE paired_view<Item, A*, B*> turned(paired_view<Item, reversed_view<A*>, reversed_view<B*>> it) {
  return {it.a.origin, it.b.origin};
}

/// Presents a tensor as if it were packed. `Map` is a `stride_map`.
template <class It, class Map>
struct strided_view {
  It origin;
  Map map;
  index_t offset = 0;

  MYSCAN_DEVICE strided_view operator+(index_t count) { return {origin, map, offset + count}; }
  MYSCAN_DEVICE decltype(auto) operator[](index_t i) { return origin[map(offset + i)]; }
};

template <class It>
inline constexpr bool is_strided = is_instance_of<strided_view, It>;

/// The type of the elements, if `It` is a pointer or views one, and else void. The host must agree with the device on
/// this, so it cannot ask `operator[]`: it takes a `__device__` function with a deduced result to return void.
template <class It>
struct array_element : type_is<void> {};
template <class T>
struct array_element<T*> : type_is<T> {};
template <class It>
struct array_element<reversed_view<It>> : array_element<It> {};
template <class It, class Map>
struct array_element<strided_view<It, Map>> : array_element<It> {};

}  // namespace detail::device

namespace detail {

template <class It>
struct iterator_description<device::reversed_view<It>> : origin_description<It, -1> {};
template <class It, class Map>
struct iterator_description<device::strided_view<It, Map>> : origin_description<It, 0> {};
template <class Item, class A, class B>
struct iterator_description<device::paired_view<Item, A, B>> : pair_description<A, B> {};

template <class Item, class Result, class It, class Transform>
struct iterator_description<device::transformed_view<Item, Result, It, Transform>> : origin_description<It, 1> {
  using input_function = Transform;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
