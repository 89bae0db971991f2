// Which types are numbers, without the cost of including the half-precision headers.
#pragma once

#include <cuda/std/type_traits>

#include <type_traits>

#include <myscan/detail/base/config.hpp>

struct __half;
struct __nv_bfloat16;

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class T>
inline constexpr bool is_half_precision = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

template <class T>
inline constexpr bool is_number = !std::is_volatile_v<T> && (::cuda::std::is_arithmetic_v<T> || is_half_precision<T>);

}  // namespace detail
MYSCAN_END_NAMESPACE
