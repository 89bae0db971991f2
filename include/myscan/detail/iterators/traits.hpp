// The types that belong to an iterator.
#pragma once

#include <cuda/std/iterator>
#include <cuda/std/tuple>

#ifndef __CUDACC_RTC__
#  include <iterator>
#endif

#include <myscan/detail/base/arithmetic.hpp>
#include <myscan/detail/base/traits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

template <class It, class = void>
struct cuda_value_type : type_is<void> {};
template <class It>
struct cuda_value_type<It, cstd::void_t<typename cstd::iterator_traits<It>::value_type>>
    : type_is<typename cstd::iterator_traits<It>::value_type> {};

template <class It, class = void>
struct value_type_of : cuda_value_type<It> {};
#ifndef __CUDACC_RTC__
template <class It>
struct value_type_of<It, cstd::void_t<typename std::iterator_traits<It>::value_type>>
    : type_is<typename std::iterator_traits<It>::value_type> {};
#endif

/// A zip with a member that states no value type has a tuple that cannot be instantiated.
template <class T>
inline constexpr bool is_valueless = cstd::is_void_v<T>;
template <class... Members>
inline constexpr bool is_valueless<cstd::tuple<Members...>> = (is_valueless<Members> || ...);

template <class T>
using value_or_void_t = cstd::conditional_t<is_valueless<T>, void, cstd::remove_cv_t<T>>;

/// The value type, or void for an output iterator that states none.
template <class It>
using value_t = value_or_void_t<typename value_type_of<It>::type>;

template <class It>
using category_t = typename It::iterator_category;
template <class It>
using jump_t = decltype(cstd::declval<It&>() + 1);
template <class It>
using subscript_t = decltype(cstd::declval<It&>()[0]);
template <class It>
using dereference_t = decltype(*cstd::declval<It&>());
template <class It>
using base_t = cstd::decay_t<decltype(cstd::declval<const It&>().base())>;

/// The type of the object behind a reference or a proxy with the form of Thrust's, and else void.
template <class Reference, class = void>
struct referent : type_is<void> {};
template <class T>
struct referent<T&> : type_is<T> {};
template <class Reference>
struct referent<
    Reference, cstd::void_t<typename Reference::pointer::raw_pointer, decltype(cstd::declval<Reference>().operator&())>>
    : cstd::remove_pointer<typename Reference::pointer::raw_pointer> {};

template <class Reference>
using referent_t = typename referent<Reference>::type;

/// Whether assigning through a `Reference` does nothing but store. cccl.hpp adds Thrust's.
template <class Reference>
inline constexpr bool is_plain_reference = cstd::is_lvalue_reference_v<Reference>;

/// How a transform gets an element: by constant reference, as under Thrust, or else as a copy that it may change.
template <class Transform, class Item, class Reference>
using transform_argument_t =
    cstd::conditional_t<is_valid<call_t, Transform, const Item&> && cstd::is_convertible_v<Reference, const Item&>,
                        const Item&, Item>;

}  // namespace detail
MYSCAN_END_NAMESPACE
