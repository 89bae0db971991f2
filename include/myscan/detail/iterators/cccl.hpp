// The iterators of Thrust, libcu++ and `std`, in the forms that they take across versions of CCCL. Each is known by its
// name: a class with the same members, or one that is derived from it, may read and write as it likes.
#pragma once

#include <thrust/detail/pointer.h>
#include <thrust/detail/reference_forward_declaration.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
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
#include <memory>
#include <string>
#include <vector>

#include <myscan/detail/iterators/description.hpp>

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

// Arrays.

template <class It>
using raw_pointer_t = typename It::raw_pointer;
template <class It>
using plain_dereference_t = cstd::enable_if_t<is_plain_reference<dereference_t<It>>>;

template <class It>
constexpr bool is_array_class() {
  // Thrust's trait fails to compile for the standard library's adaptors of a `device_ptr`.
  constexpr bool is_adaptor = is_reverse_iterator<It> || is_instance_of<std::move_iterator, It>;
  if constexpr (!cstd::is_class_v<It> || is_adaptor || !is_valid<plain_dereference_t, It>) {
    return false;
  } else if constexpr (is_valid<raw_pointer_t, It>) {
    // Thrust's trait takes every class with that member for a pointer.
    return is_instance_of<thrust::device_ptr, It> || is_instance_of<thrust::pointer, It> ||
           thrust::proclaim_contiguous_iterator<It>::value;
  } else {
    return thrust::is_contiguous_iterator_v<It>;
  }
}

template <class It>
inline constexpr bool wraps_array = detail::is_array_class<It>();

template <class It>
struct iterator_description<It, cstd::enable_if_t<wraps_array<It>>> : basic_description<iterator_kind::array> {
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE static auto address_of(It it, index_t i) {
    it += i;
    if constexpr (cstd::is_reference_v<dereference_t<It>>) {
      return __builtin_addressof(*it);
    } else {
      return thrust::try_unwrap_contiguous_iterator(it);
    }
  }
};

// Generators.

template <class It>
inline constexpr bool is_constant_iterator = false;
_CCCL_SUPPRESS_DEPRECATED_PUSH
template <class... Args>
inline constexpr bool is_constant_iterator<thrust::constant_iterator<Args...>> = true;
_CCCL_SUPPRESS_DEPRECATED_POP

template <class It>
inline constexpr bool is_discard_iterator = is_instance_of<thrust::discard_iterator, It>;

template <class It>
struct iterator_description<It, cstd::enable_if_t<is_constant_iterator<It> || is_discard_iterator<It>>>
    : generator_description {};

template <class... Args>
struct iterator_description<thrust::counting_iterator<Args...>> : generator_description {};

// Adaptors.

template <class Base, class InputFunction = none, class OutputFunction = none>
struct base_description : adaptor_description<Base> {
  using input_function = InputFunction;
  using output_function = OutputFunction;

  MYSCAN_ANY_SPACE
  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    f(it.base());
  }
};

template <class It>
struct iterator_description<It, cstd::enable_if_t<is_reverse_iterator<It>>> : base_description<base_t<It>> {
  static constexpr int start = -1;
  static constexpr int step = -1;
};

template <class Function, class Base, class... Rest>
struct iterator_description<thrust::transform_iterator<Function, Base, Rest...>> : base_description<Base, Function> {};

template <class Function, class Base>
struct iterator_description<thrust::transform_output_iterator<Function, Base>>
    : base_description<Base, none, Function> {};

template <class Table, class Indices>
struct iterator_description<thrust::permutation_iterator<Table, Indices>> : base_description<Indices> {
  using table = Table;
};

MYSCAN_ANY_SPACE
template <class Tuple, class F, std::size_t... Numbers>
MYSCAN_HOST_DEVICE void for_each_member(const Tuple& members, [[maybe_unused]] const F& f,
                                        cstd::index_sequence<Numbers...> /*all*/) {
  (f(cstd::get<Numbers>(members)), ...);
}

template <class... Members>
struct iterator_description<thrust::zip_iterator<cstd::tuple<Members...>>> : adaptor_description<Members...> {
  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    detail::for_each_member(it.get_iterator_tuple(), f, cstd::index_sequence_for<Members...>{});
  }
};

// Their twins in libcu++, some of which have no public way to their sources.

#if CCCL_VERSION >= 3001000
template <class T, class Index>
inline constexpr bool is_constant_iterator<::cuda::constant_iterator<T, Index>> = true;
template <>
inline constexpr bool is_discard_iterator<::cuda::discard_iterator> = true;

template <class T>
struct iterator_description<::cuda::counting_iterator<T>> : generator_description {};

template <class Function, class Base>
struct iterator_description<::cuda::transform_iterator<Function, Base>> : base_description<Base, Function> {};

template <class Function, class Base>
struct iterator_description<::cuda::transform_output_iterator<Function, Base>>
    : base_description<Base, none, Function> {};

template <class Table, class Indices>
struct iterator_description<::cuda::permutation_iterator<Table, Indices>> : adaptor_description<Indices> {
  using table = Table;

  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    f(it.__index());
  }
};
#endif

#if CCCL_VERSION >= 3002000
template <class... Members>
struct iterator_description<::cuda::zip_iterator<Members...>> : adaptor_description<Members...> {
  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    detail::for_each_member(it.__iterators(), f, cstd::index_sequence_for<Members...>{});
  }
};

template <class Function, class... Members>
struct iterator_description<::cuda::zip_transform_iterator<Function, Members...>> : adaptor_description<Members...> {
  using input_function = Function;

  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(It it, const F& f) {
    detail::for_each_member(cstd::move(it).__base(), f, cstd::index_sequence_for<Members...>{});
  }
};
#endif

}  // namespace detail
MYSCAN_END_NAMESPACE
