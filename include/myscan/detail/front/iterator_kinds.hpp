// The kinds of iterator that myscan knows by name, in the forms that they take across versions of CCCL.
#pragma once

#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <deque>
#include <string>
#include <vector>

#include <myscan/detail/launch/unwrap.hpp>

MYSCAN_BEGIN_HOST_LAYER(front)

template <class It, class... Containers>
inline constexpr bool iterates_over =
    (is_one_of<It, typename Containers::iterator, typename Containers::const_iterator> || ...);

template <class It, class Value = value_t<It>>
constexpr bool is_host_container_iterator() {
  if constexpr (is_valid<category_t, It> && cstd::is_object_v<Value> && !cstd::is_array_v<Value>) {
    return iterates_over<It, std::vector<Value>, std::deque<Value>, thrust::host_vector<Value>, std::string>;
  } else {
    return false;
  }
}

/// Touches no memory, and calls no function of the user's.
template <class It>
inline constexpr bool is_generator = is_instance_of<thrust::counting_iterator, It> ||
                                     is_instance_of<thrust::discard_iterator, It> || launch::is_constant_iterator<It>;

/// Calls a function on the element of its `base()`.
template <class It>
inline constexpr bool is_transforming =
    is_instance_of<thrust::transform_iterator, It> || is_instance_of<thrust::transform_output_iterator, It>;

template <class Tuple>
Tuple members_of(const thrust::zip_iterator<Tuple>& zip) {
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

#if CCCL_VERSION >= 3001000
template <class T>
inline constexpr bool is_generator<::cuda::counting_iterator<T>> = true;
template <>
inline constexpr bool is_generator<::cuda::discard_iterator> = true;

template <class A, class B>
inline constexpr bool is_transforming<::cuda::transform_iterator<A, B>> = true;
template <class A, class B>
inline constexpr bool is_transforming<::cuda::transform_output_iterator<A, B>> = true;
#endif

#if CCCL_VERSION >= 3002000
template <class... Members>
cstd::tuple<Members...> members_of(const ::cuda::zip_iterator<Members...>& zip) {
  return zip.__iterators();
}
#endif

/// The tuple of iterators in a zip iterator, or in one of ours.
template <class It>
using members_t = decltype(front::members_of(cstd::declval<const It&>()));

MYSCAN_END_HOST_LAYER
