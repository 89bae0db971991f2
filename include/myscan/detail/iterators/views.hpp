// The views through which engines see every problem as a forward scan. Kernels use only `it + i` and `it[i]`.
#pragma once

#include <myscan/detail/model/iterators.hpp>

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
  It base;
  Transform transform;

  MYSCAN_DEVICE transformed_view<Item, Result, jump_t<It>, Transform> operator+(index_t count) {
    return {base + count, transform};
  }
  MYSCAN_DEVICE Result operator[](index_t i) {
    transform_argument_t<Transform, Item, decltype(base[i])> element = base[i];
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

/// Writes the two parts of each `keyed_value` to outputs of their own.
template <class Keys, class Values>
struct split_view {
  Keys keys;
  Values values;

  struct place {
    split_view& view;
    index_t i;

    template <class Key, class Value>
    MYSCAN_DEVICE void operator=(keyed_value<Key, Value>& item) {  // NOLINT(misc-unconventional-assign-operator)
      view.keys[i] = item.key;
      view.values[i] = item.value;
    }
  };

  MYSCAN_DEVICE split_view<jump_t<Keys>, jump_t<Values>> operator+(index_t count) {
    return {keys + count, values + count};
  }
  MYSCAN_DEVICE place operator[](index_t i) { return {*this, i}; }
};

/// Item i is the i-th from the end of as many as an earlier kernel has counted.
template <class It>
struct counted_back_view {
  It first;
  const index_t* count;

  MYSCAN_DEVICE subscript_t<It> operator[](index_t i) { return first[*count - 1 - i]; }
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

/// The type of the elements, if `It` is a pointer or views one, and else void. The host must agree with the device on
/// this, so it cannot ask `operator[]`: it takes a `__device__` function with a deduced result to return void.
template <class It>
struct array_element : type_is<void> {};
template <class T>
struct array_element<T*> : type_is<T> {};
template <class It>
struct array_element<reversed_view<It>> : array_element<It> {};
template <class It>
struct array_element<transposed_view<It>> : array_element<It> {};
template <class It, class Map>
struct array_element<strided_view<It, Map>> : array_element<It> {};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
