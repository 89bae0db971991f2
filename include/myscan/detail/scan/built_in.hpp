// Which jobs run no code of the user's.
#pragma once

#include <myscan/detail/iterators/views.hpp>
#include <myscan/detail/scan/job.hpp>
#include <myscan/detail/segments/keys.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Whether a job, or a part of one, is made of numbers, pointers to them and standard function objects.
template <class T>
inline constexpr bool is_built_in = is_built_in_number<cstd::remove_const_t<T>> || is_standard_function<T> ||
                                    is_one_of<T, by_bitmap, by_length, batch_of_rows, by_list>;

template <class T>
inline constexpr bool is_built_in<T*> = is_built_in<T>;
template <class It>
inline constexpr bool is_built_in<reversed_view<It>> = is_built_in<It>;
template <class It, class IsCopy>
inline constexpr bool is_built_in<init_iterator<It, IsCopy>> = is_built_in<It>;
template <class It, class Value>
inline constexpr bool is_built_in<init_sequence<It, Value>> = is_built_in<It>;
template <class T>
inline constexpr bool is_built_in<init_value<T>> = is_built_in<T>;
template <class Key, class Keys, class Predicate>
inline constexpr bool is_built_in<by_keys<Key, Keys, Predicate>> = is_built_in<Keys> && is_built_in<Predicate>;
template <class Segments, class Count>
inline constexpr bool is_built_in<counted_segments<Segments, Count>> = is_built_in<Segments> && is_built_in<Count>;
template <class Offsets, bool Reverse>
inline constexpr bool is_built_in<by_offsets<ordered_offsets<Offsets, Reverse>>> = is_built_in<Offsets>;
template <class Mode, class... Parts>
inline constexpr bool is_built_in<job<Mode, Parts...>> =
    is_built_in<typename Mode::accumulator> && (is_built_in<Parts> && ...);

}  // namespace detail::device
MYSCAN_END_NAMESPACE
