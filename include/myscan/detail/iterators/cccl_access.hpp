// The footprints of Thrust's iterators. See device/warp/footprint.hpp.
#pragma once

#include <thrust/iterator/permutation_iterator.h>

#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/iterators/description.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// That of an adaptor which steps with its `base()`.
template <class It, class Function = none>
struct base_access : adapted_access<base_t<It>, Function> {
  template <class F>
  MYSCAN_DEVICE static void visit(const It& it, index_t first, int count, F f) {
    device::for_each_array(it.base(), first, count, f);
  }
};

template <class It>
struct iterator_access<thrust::detail::normal_iterator<It>> : base_access<thrust::detail::normal_iterator<It>> {};

template <class T>
struct iterator_access<thrust::device_ptr<T>> : adapted_access<T*> {
  template <class F>
  MYSCAN_DEVICE static void visit(const thrust::device_ptr<T>& it, index_t first, int count, F f) {
    device::for_each_array(it.get(), first, count, f);
  }
};

template <class... Args>
struct iterator_access<thrust::counting_iterator<Args...>> : no_access {};
template <class It>
struct iterator_access<It, cstd::enable_if_t<launch::is_constant_iterator<It>>> : no_access {};
template <class System>
struct iterator_access<thrust::discard_iterator<System>> : no_access {};

template <class F, class... Rest>
struct iterator_access<thrust::transform_iterator<F, Rest...>>
    : base_access<thrust::transform_iterator<F, Rest...>, F> {};

template <class F, class It>
struct iterator_access<thrust::transform_output_iterator<F, It>>
    : base_access<thrust::transform_output_iterator<F, It>, F> {};

/// Its base is the indices.
template <class Table, class Indices>
struct iterator_access<thrust::permutation_iterator<Table, Indices>>
    : base_access<thrust::permutation_iterator<Table, Indices>> {};

template <class... Members>
struct iterator_access<thrust::zip_iterator<cstd::tuple<Members...>>> {
  static constexpr bool calls = (iterator_access<Members>::calls || ...);

  template <class F>
  MYSCAN_DEVICE static void visit(const thrust::zip_iterator<cstd::tuple<Members...>>& it, index_t first, int count,
                                  F f) {
    cstd::apply([&](const Members&... members) { (device::for_each_array(members, first, count, f), ...); },
                it.get_iterator_tuple());
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
