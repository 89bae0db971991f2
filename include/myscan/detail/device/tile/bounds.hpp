// The launch bounds of the tile kernel, and which jobs may have them.
#pragma once

#include <myscan/detail/device/primitives/user_code.hpp>
#include <myscan/detail/iterators/views.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether a job, or a member of one, is made of numbers, pointers to them and standard function objects.
template <class T>
inline constexpr bool is_built_in = is_built_in_number<cstd::remove_const_t<T>> || is_standard_function<T>;
template <class T>
inline constexpr bool is_built_in<T*> = is_built_in<T>;
template <class It>
inline constexpr bool is_built_in<reversed_view<It>> = is_built_in<It>;

/// The linker refuses a kernel whose bounds leave fewer registers than a function from another file takes. So a kernel
/// that might call one has no bounds, and the plan goes by what it can be launched with once it is linked.
template <class Job>
inline constexpr bool may_have_bounds =
#ifdef __CUDACC_RDC__
    is_built_in<Job>;
#else
    true;
#endif

}  // namespace detail::device
MYSCAN_END_NAMESPACE

// A bound of 0 is none.
#define MYSCAN_TUNED_BOUNDS(Job, threads) \
  __launch_bounds__(may_have_bounds<Job> ? (threads) : 0, may_have_bounds<Job> && (threads) > 0 ? 1 : 0)
