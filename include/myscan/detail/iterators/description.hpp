// One description of each kind of iterator, and the questions that it answers: where the data lives, what may be
// prefetched or loaded as vectors, and whether two iterators overlap. Accesses still go through the iterator itself.
//
// To describe another kind, specialise `iterator_description`. cccl.hpp does so for those of Thrust and libcu++.
#pragma once

#include <myscan/detail/base/functions.hpp>
#include <myscan/detail/iterators/traits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

enum class iterator_kind {
  array,      // goes through consecutive items, and has `address_of(it, i)`
  generator,  // touches no memory, and calls no function of the user's
  adaptor,    // steps with other iterators, and has `for_each_source(it, f)`
  unknown,    // may do anything
};

template <class... Types>
struct type_list {};

template <iterator_kind Kind, class... Sources>
struct basic_description {
  static constexpr iterator_kind kind = Kind;
  using sources = type_list<Sources...>;

  /// Item i comes from item `start + step * i` of each source. A step of 0 says that only the first item is known.
  static constexpr int start = 0;
  static constexpr int step = 1;

  using table = none;            // an iterator that it indexes with the items of its source
  using input_function = none;   // that it calls on what it reads
  using output_function = none;  // that it calls on what it writes
};

using generator_description = basic_description<iterator_kind::generator>;

template <class... Sources>
using adaptor_description = basic_description<iterator_kind::adaptor, Sources...>;

/// `Argument` if it looks like an iterator that `It` steps with, and else `none`.
template <class It, class Argument>
struct guessed_source : cstd::conditional<(cstd::is_pointer_v<Argument> || is_valid<category_t, Argument>) &&
                                              !is_one_of<cstd::remove_cv_t<Argument>, It, value_t<It>>,
                                          Argument, none> {};
template <class It, class... Members>
struct guessed_source<It, cstd::tuple<Members...>>
    : cstd::conditional<cstd::is_same_v<cstd::tuple<Members...>, value_t<It>>, none,
                        type_list<typename guessed_source<It, Members>::type...>> {};

template <class It>
struct guessed_arguments : type_is<none> {};
template <template <class...> class Adaptor, class... Args>
struct guessed_arguments<Adaptor<Args...>>
    : type_is<type_list<typename guessed_source<Adaptor<Args...>, Args>::type...>> {};

template <class It, class = void>
struct guessed_base : type_is<none> {};
template <class It>
struct guessed_base<It, cstd::void_t<base_t<It>>> : guessed_source<It, base_t<It>> {};

/// The sources of an unknown iterator are guessed from its template arguments and its `base()`.
template <class It, class = void>
struct iterator_description
    : basic_description<iterator_kind::unknown, typename guessed_arguments<It>::type, typename guessed_base<It>::type> {
};

template <>
struct iterator_description<none> : generator_description {};

template <class T>
struct iterator_description<T*> : basic_description<iterator_kind::array> {
  MYSCAN_HOST_DEVICE static T* address_of(T* it, index_t i) { return it + i; }
};

/// Whether a raw pointer can stand in for the iterator.
template <class It>
inline constexpr bool is_contiguous = iterator_description<It>::kind == iterator_kind::array;

/// Whether `Test` holds for `It` or, at any depth, for one of its sources or its table.
template <template <class> class Test, class It>
struct holds_within
    : cstd::bool_constant<cstd::disjunction_v<Test<It>, holds_within<Test, typename iterator_description<It>::sources>,
                                              holds_within<Test, typename iterator_description<It>::table>>> {};
template <template <class> class Test, class... Its>
struct holds_within<Test, type_list<Its...>> : cstd::bool_constant<(holds_within<Test, Its>::value || ...)> {};
template <template <class> class Test>
struct holds_within<Test, none> : cstd::false_type {};

/// What one iterator does itself, without its sources.
namespace itself {

template <class It>
struct calls_user_code
    : cstd::bool_constant<iterator_description<It>::kind == iterator_kind::unknown ||
                          !is_standard_function<typename iterator_description<It>::input_function> ||
                          !is_standard_function<typename iterator_description<It>::output_function>> {};

template <class It>
struct may_read_elsewhere : cstd::bool_constant<iterator_description<It>::kind == iterator_kind::unknown ||
                                                is_given<typename iterator_description<It>::table> ||
                                                is_given<typename iterator_description<It>::input_function>> {};

template <class It>
struct transforms_output : cstd::bool_constant<is_given<typename iterator_description<It>::output_function>> {};

template <class It>
struct is_array : cstd::bool_constant<is_contiguous<It>> {};

template <class It>
struct changes_order : cstd::bool_constant<iterator_description<It>::step != 1> {};

}  // namespace itself

template <class It>
inline constexpr bool calls_user_code = holds_within<itself::calls_user_code, It>::value;

/// Whether an iterator's items are a function of their positions that the user wrote, and so no array can be
/// prefetched.
template <class It>
inline constexpr bool is_computed = calls_user_code<It> && !holds_within<itself::is_array, It>::value;

/// Whether an iterator calls no function, and `for_each_array` finds all of its memory.
template <class It>
inline constexpr bool is_transparent =
    !holds_within<itself::may_read_elsewhere, It>::value && !holds_within<itself::transforms_output, It>::value;

/// Whether all of an iterator's memory lies in arrays that it goes through forwards.
template <class It>
inline constexpr bool covers_arrays =
    !holds_within<itself::may_read_elsewhere, It>::value && !holds_within<itself::changes_order, It>::value;

enum class array_search {
  in_order,  // the arrays that an iterator goes through forwards or backwards
  all,       // also those of which only the first item is known
};

/// The size of an array's items, whose type also names the array's own iterator.
template <class It>
struct item_size : cstd::integral_constant<int, sizeof(value_t<It>)> {};

/// Goes down to the arrays behind an iterator. It is no generic lambda, since NVRTC takes those for host code.
template <array_search Search, class F>
struct array_finder {
  index_t first;
  int count;
  const F& f;

  MYSCAN_ANY_SPACE
  template <class It>
  MYSCAN_HOST_DEVICE void operator()([[maybe_unused]] const It& it) const {
    using described = iterator_description<It>;
    if constexpr (described::kind == iterator_kind::array) {
      auto* const lowest = described::address_of(it, first);
      f(const_cast<cstd::remove_cv_t<cstd::remove_pointer_t<decltype(lowest)>>*>(lowest), item_size<It>{});
    } else if constexpr (described::kind == iterator_kind::adaptor &&
                         (described::step != 0 || Search == array_search::all)) {
      const index_t lowest = described::start + described::step * (described::step < 0 ? first + count - 1 : first);
      described::for_each_source(it, array_finder{lowest, count, f});
    }
  }
};

/// Calls `f(lowest, item_size)` for each array behind an iterator, with the lowest address of the `count` items from
/// `first` on.
template <array_search Search = array_search::in_order, class It, class F>
MYSCAN_HOST_DEVICE void for_each_array(const It& it, index_t first, int count, const F& f) {
  array_finder<Search, F>{first, count, f}(it);
}

/// The description of an adaptor that goes through a `Source` named `origin` with this `Step`.
template <class Source, int Step>
struct origin_description : adaptor_description<Source> {
  static constexpr int step = Step;

  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    f(it.origin);
  }
};

/// The description of an adaptor with two sources, named `a` and `b`.
template <class A, class B>
struct pair_description : adaptor_description<A, B> {
  template <class It, class F>
  MYSCAN_HOST_DEVICE static void for_each_source(const It& it, const F& f) {
    f(it.a);
    f(it.b);
  }
};

}  // namespace detail
MYSCAN_END_NAMESPACE
