// A start value that is given as a proxy reference, such as `device_vector[i]`, stands for the value behind it.
#pragma once

#include <thrust/iterator/zip_iterator.h>

#include <functional>
#include <vector>

#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

/// The value behind a reference that kernels can follow, or `T` itself.
template <class T>
struct value_behind : cstd::remove_cv<cstd::conditional_t<cstd::is_void_v<referent_t<T>>, T, referent_t<T>>> {};
template <class... Ts>
struct value_behind<cstd::tuple<Ts...>> : type_is<cstd::tuple<typename value_behind<Ts>::type...>> {};
template <class... Ts>
struct value_behind<thrust::detail::tuple_of_iterator_references<Ts...>> : value_behind<cstd::tuple<Ts...>> {};

/// The standard library's proxies are the host's, so they are read at once. Others are read when the scan runs.
template <class T>
struct start_for : type_is<init_value<typename value_behind<T>::type, T>> {};
template <>
struct start_for<std::vector<bool>::reference> : type_is<init_value<bool>> {};
template <class T>
struct start_for<std::reference_wrapper<T>> : type_is<init_value<cstd::remove_cv_t<T>>> {};

/// A problem's `init` for a start value of type `T`, from which it is constructed.
template <class T>
using start_t = typename start_for<T>::type;

template <class T>
using start_value_t = typename start_t<T>::value_type;

MYSCAN_END_HOST_LAYER
