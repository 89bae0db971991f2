// The kinds of iterator that myscan knows, in the forms that they take across versions of CCCL. Each is known by its
// name: a class with the same members, or one that is derived from it, may read and write as it likes.
#pragma once

#include <thrust/detail/pointer.h>
#include <thrust/detail/reference_forward_declaration.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#include <thrust/version.h>
#if THRUST_VERSION >= 300000
#  include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <deque>
#include <string>
#include <vector>

#include <myscan/detail/model/iterators.hpp>

#if CCCL_VERSION >= 3001000
#  include <cuda/iterator>
#endif

// Their headers need exceptions, which a file that uses only CUB may not have.
THRUST_NAMESPACE_BEGIN
template <class T>
class device_ptr;
template <class T>
class device_reference;
template <class T, class Tag>
class tagged_reference;
THRUST_NAMESPACE_END

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class T>
inline constexpr bool is_plain_reference<thrust::device_reference<T>> = true;
template <class T, class Tag>
inline constexpr bool is_plain_reference<thrust::tagged_reference<T, Tag>> = true;
template <class T, class Pointer>
inline constexpr bool is_plain_reference<thrust::reference<T, Pointer>> = true;

}  // namespace detail
MYSCAN_END_NAMESPACE

MYSCAN_BEGIN_HOST_LAYER(launch)

template <class It>
using raw_pointer_t = typename It::raw_pointer;
template <class It>
using plain_dereference_t = cstd::enable_if_t<is_plain_reference<dereference_t<It>>>;

template <class It>
constexpr bool walks_an_array() {
  if constexpr (!is_valid<plain_dereference_t, It>) {
    return false;
  } else if constexpr (is_valid<raw_pointer_t, It>) {
    // Thrust's trait takes every class with that member for a pointer.
    return is_instance_of<thrust::device_ptr, It> || is_instance_of<thrust::pointer, It> ||
           thrust::proclaim_contiguous_iterator<It>::value;
  } else {
    return thrust::is_contiguous_iterator_v<It>;
  }
}

/// Whether a raw pointer can stand in for the iterator.
template <class It>
inline constexpr bool is_contiguous = launch::walks_an_array<It>();

template <class It, class... Containers>
inline constexpr bool iterates_over =
    (is_one_of<It, typename Containers::iterator, typename Containers::const_iterator> || ...);

/// That of a `thrust::host_vector`.
template <class It>
inline constexpr bool wraps_raw_pointer = false;
template <class T>
inline constexpr bool wraps_raw_pointer<thrust::detail::normal_iterator<T*>> = true;

template <class It, class Value = value_t<It>>
constexpr bool is_host_container_iterator() {
  if constexpr (is_valid<category_t, It> && cstd::is_object_v<Value> && !cstd::is_array_v<Value>) {
    return iterates_over<It, std::vector<Value>, std::deque<Value>, std::string> || wraps_raw_pointer<It>;
  } else {
    return false;
  }
}

template <class It>
inline constexpr bool is_reverse_iterator =
    is_instance_of<std::reverse_iterator, It> || is_instance_of<cstd::reverse_iterator, It> ||
    is_instance_of<thrust::reverse_iterator, It>;

template <class It>
inline constexpr bool is_constant_iterator = false;
_CCCL_SUPPRESS_DEPRECATED_PUSH
template <class... Args>
inline constexpr bool is_constant_iterator<thrust::constant_iterator<Args...>> = true;
_CCCL_SUPPRESS_DEPRECATED_POP

template <class It>
inline constexpr bool is_discard_iterator = is_instance_of<thrust::discard_iterator, It>;

/// Touches no memory, and calls no function of the user's.
template <class It>
inline constexpr bool is_generator =
    is_instance_of<thrust::counting_iterator, It> || is_discard_iterator<It> || is_constant_iterator<It>;

/// Calls a function on each value, and writes the result to its `base()`.
template <class It>
inline constexpr bool transforms_output = is_instance_of<thrust::transform_output_iterator, It>;

/// That, or calls a function on the element of its `base()`.
template <class It>
inline constexpr bool is_transforming = is_instance_of<thrust::transform_iterator, It> || transforms_output<It>;

template <class It, cstd::enable_if_t<is_instance_of<thrust::zip_iterator, It>, int> = 0>
auto members_of(const It& zip) {
  return zip.get_iterator_tuple();
}

template <class A, class B>
cstd::tuple<A, B> members_of(const paired_iterator<A, B>& pair) {
  return {pair.a, pair.b};
}
template <class It, class Map>
cstd::tuple<It> members_of(const strided_iterator<It, Map>& strided) {
  return cstd::tuple<It>(strided.origin);
}
template <class Accessor, class Mapping>
auto members_of(const accessor_iterator<Accessor, Mapping>& accessed) {
  return cstd::make_tuple(accessed.handle);
}

#if CCCL_VERSION >= 3001000
template <class T, class Index>
inline constexpr bool is_constant_iterator<::cuda::constant_iterator<T, Index>> = true;
template <>
inline constexpr bool is_discard_iterator<::cuda::discard_iterator> = true;
template <class T>
inline constexpr bool is_generator<::cuda::counting_iterator<T>> = true;
template <class A, class B>
inline constexpr bool transforms_output<::cuda::transform_output_iterator<A, B>> = true;
template <class A, class B>
inline constexpr bool is_transforming<::cuda::transform_iterator<A, B>> = true;
#endif

#if CCCL_VERSION >= 3002000
template <class It, cstd::enable_if_t<is_instance_of<::cuda::zip_iterator, It>, long> = 0>
auto members_of(const It& zip) {
  return zip.__iterators();
}
#endif

/// The tuple of iterators in a zip iterator, or in one of ours.
template <class It>
using members_t = decltype(launch::members_of(cstd::declval<const It&>()));

MYSCAN_END_HOST_LAYER
