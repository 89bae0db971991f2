// Recognises the common iterator adaptors, in the forms that they take across versions of CCCL.
#pragma once

#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <myscan/detail/base/iterator_traits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class It>
using base_t = std::decay_t<decltype(std::declval<const It&>().base())>;

template <class It>
using zipped_t = std::decay_t<decltype(std::declval<const It&>().get_iterator_tuple())>;

template <class It, class = void>
inline constexpr bool is_reverse_iterator = false;
template <class It>
inline constexpr bool is_reverse_iterator<It, std::void_t<base_t<It>>> =
    std::is_same_v<It, std::reverse_iterator<base_t<It>>> ||
    std::is_same_v<It, ::cuda::std::reverse_iterator<base_t<It>>> ||
    std::is_same_v<It, thrust::reverse_iterator<base_t<It>>>;

template <class It, bool = is_reverse_iterator<It>>
inline constexpr bool reverses_contiguous = false;
template <class It>
inline constexpr bool reverses_contiguous<It, true> = thrust::is_contiguous_iterator_v<base_t<It>>;

}  // namespace detail
MYSCAN_END_NAMESPACE
