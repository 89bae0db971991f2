// The footprints of Thrust's iterators. See device/warp/footprint.hpp.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <myscan/detail/device/warp/footprint.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct empty_footprint {
  static constexpr bool gathers = false;
  static constexpr bool calls = false;

  template <class It>
  MYSCAN_DEVICE static void prefetch(const It& /*it*/, index_t /*first*/, int /*count*/, int /*lane*/) {}
};

/// That of an adaptor which steps with its `base()`.
template <class It, class Function = none>
struct base_footprint : adapted_footprint<base_t<It>, Function> {
  MYSCAN_DEVICE static void prefetch(const It& it, index_t first, int count, int lane) {
    device::prefetch(it.base(), first, count, lane);
  }
};

template <class It>
struct footprint<thrust::detail::normal_iterator<It>> : base_footprint<thrust::detail::normal_iterator<It>> {};

template <class T>
struct footprint<thrust::device_ptr<T>> : adapted_footprint<T*> {
  MYSCAN_DEVICE static void prefetch(const thrust::device_ptr<T>& it, index_t first, int count, int lane) {
    device::prefetch(it.get(), first, count, lane);
  }
};

template <class... Args>
struct footprint<thrust::counting_iterator<Args...>> : empty_footprint {};
template <class System>
struct footprint<thrust::discard_iterator<System>> : empty_footprint {};

template <class F, class... Rest>
struct footprint<thrust::transform_iterator<F, Rest...>> : base_footprint<thrust::transform_iterator<F, Rest...>, F> {};

template <class F, class It>
struct footprint<thrust::transform_output_iterator<F, It>>
    : base_footprint<thrust::transform_output_iterator<F, It>, F> {};

/// Its base is the indices.
template <class Table, class Indices>
struct footprint<thrust::permutation_iterator<Table, Indices>>
    : base_footprint<thrust::permutation_iterator<Table, Indices>> {
  static constexpr bool gathers = true;
};

template <class... Members>
struct footprint<thrust::zip_iterator<cstd::tuple<Members...>>> {
  static constexpr bool gathers = (footprint<Members>::gathers || ...);
  static constexpr bool calls = (footprint<Members>::calls || ...);

  MYSCAN_DEVICE static void prefetch(const thrust::zip_iterator<cstd::tuple<Members...>>& it, index_t first, int count,
                                     int lane) {
    cstd::apply([&](const Members&... members) { (device::prefetch(members, first, count, lane), ...); },
                it.get_iterator_tuple());
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
