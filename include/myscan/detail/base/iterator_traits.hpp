// What an iterator's type says about it, and stepping that works for every kind.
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

/// Whether assigning through a `Reference` does nothing but store. launch/iterator_kinds.hpp adds Thrust's.
template <class Reference>
inline constexpr bool is_plain_reference = cstd::is_lvalue_reference_v<Reference>;

/// Whether `Test` holds for `It` or, at any depth, for an iterator that it walks. An adaptor walks its `base()`, and
/// the iterators and tuples of iterators among its template arguments. Its value type and its functions do not count.
template <template <class> class Test, class It>
struct walks;

template <template <class> class Test, class It, class Part>
struct walks_part : cstd::conjunction<cstd::bool_constant<(cstd::is_pointer_v<Part> || is_valid<category_t, Part>) &&
                                                          !is_one_of<cstd::remove_cv_t<Part>, It, value_t<It>>>,
                                      walks<Test, Part>> {};
template <template <class> class Test, class It, class... Members>
struct walks_part<Test, It, cstd::tuple<Members...>>
    : cstd::conjunction<cstd::negation<cstd::is_same<cstd::tuple<Members...>, value_t<It>>>,
                        cstd::disjunction<walks_part<Test, It, Members>...>> {};

template <template <class> class Test, class It>
struct walks_argument : cstd::false_type {};
template <template <class> class Test, template <class...> class Adaptor, class... Args>
struct walks_argument<Test, Adaptor<Args...>> : cstd::disjunction<walks_part<Test, Adaptor<Args...>, Args>...> {};

template <template <class> class Test, class It, class = void>
struct walks_base : cstd::false_type {};
template <template <class> class Test, class It>
struct walks_base<Test, It, cstd::void_t<base_t<It>>> : walks_part<Test, It, base_t<It>> {};

template <template <class> class Test, class It>
struct walks : cstd::bool_constant<cstd::disjunction_v<Test<It>, walks_argument<Test, It>, walks_base<Test, It>>> {};

// Judged by syntax: upstream ignores category tags on the GPU, so working iterators state all sorts.
template <class It>
struct cannot_jump : cstd::bool_constant<is_valid<category_t, It> && !is_valid<jump_t, It>> {};

template <class It>
inline constexpr bool is_random_access = !walks<cannot_jump, It>::value;

template <class It>
using jump_in_kind_t = cstd::enable_if_t<cstd::is_convertible_v<jump_t<It>, It>>;

/// `it + count`; steps where the iterator cannot jump, and then `count` must not be negative.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE It advanced(It it, index_t count) {
  if constexpr (!is_random_access<It>) {
    for (; count > 0; --count) ++it;
    return it;
  } else if constexpr (is_valid<jump_in_kind_t, It>) {
    return it + count;
  } else {
    it += count;  // the `+` that a class inherits from another iterator returns that one
    return it;
  }
}

MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE index_t length_of(It first, It last) {
  if constexpr (is_random_access<It>) {
    return detail::larger<index_t>(0, static_cast<index_t>(last - first));
  } else {
    index_t length = 0;
    for (; first != last; ++first) ++length;
    return length;
  }
}

/// Reads nothing, so it suits an input that can be passed only once.
MYSCAN_ANY_SPACE
template <class It>
MYSCAN_HOST_DEVICE bool is_empty_range(const It& first, const It& last) {
  if constexpr (is_random_access<It>) {
    return detail::length_of(first, last) == 0;
  } else {
    return first == last;
  }
}

}  // namespace detail
MYSCAN_END_NAMESPACE
