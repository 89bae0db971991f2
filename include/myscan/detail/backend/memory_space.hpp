// The memory spaces of a problem's data, as far as the types and the addresses of its iterators show them.
#pragma once

#include <exception>

#include <myscan/detail/backend/functions.hpp>
#include <myscan/detail/iterators/cccl.hpp>
#include <myscan/detail/model/iterators.hpp>

#if MYSCAN_CUDA_SYSTEM
#  include <myscan/detail/runtime/queries.hpp>
#endif

MYSCAN_BEGIN_HOST_LAYER(backend)

// The iterator and the function, if any, in each optional member of a problem.

template <class Member>
none iterator_in(const Member& /*member*/) {
  return {};
}
template <class It>
It iterator_in(const init_iterator<It>& init) {
  return init.source;
}
template <class It>
It iterator_in(const init_sequence<It>& init) {
  return init.source;
}
template <class Keys, class... Rest>
Keys iterator_in(const key_segments<Keys, Rest...>& segments) {
  return segments.keys;
}
template <class Offsets>
Offsets iterator_in(const offset_segments<Offsets>& segments) {
  return segments.offsets;
}

template <class Member>
using iterator_in_t = decltype(backend::iterator_in(cstd::declval<Member>()));

template <class Segments>
struct predicate_in : type_is<none> {};
template <class Keys, class Predicate, class Count>
struct predicate_in<key_segments<Keys, Predicate, Count>> : type_is<Predicate> {};

/// Thrust's host tag is no proof: raw pointers to device memory carry it too.
template <class It>
struct is_host_iterator : cstd::bool_constant<cannot_jump<It>::value || detail::is_host_container_iterator<It>()> {};

template <class It, class = void>
struct has_device_tag : cstd::false_type {};
#if MYSCAN_CUDA_SYSTEM
template <class It>
struct has_device_tag<It, cstd::void_t<category_t<It>, typename thrust::iterator_system<It>::type>>
    : cstd::is_same<typename thrust::iterator_system<It>::type, thrust::device_system_tag> {};
#endif

// A class, because it is passed as a template of one argument.
template <class It>
struct is_device_iterator : has_device_tag<It> {};

/// Finds a function of `std` if `T` is, or is made from, a class of the standard library.
template <class T>
using from_std_t = decltype(throw_with_nested(cstd::declval<T*>()));

template <class Iterators, class... Functions>
struct spaces_of;

template <class... Its, class... Functions>
struct spaces_of<cstd::tuple<Its...>, Functions...> {
  static constexpr bool host = (holds_within<is_host_iterator, Its>::value || ...);
  static constexpr bool device = (holds_within<is_device_iterator, Its>::value || ...);
  static constexpr bool device_lambda = has_device_lambda<cstd::tuple<Its..., Functions...>>;
  static constexpr bool plain_lambda = has_plain_lambda<cstd::tuple<Its..., Functions...>>;

  /// Whether the host can run the problem if the addresses turn out to be its own.
  static constexpr bool either_backend =
      !device && (is_transparent<Its> && ...) && (launch::is_host_device<Functions> && ...);

  /// Whether it has items such as `std::complex`, whose operators nvcc silently leaves out of a kernel.
  static constexpr bool host_items = (is_valid<from_std_t, value_t<Its>> || ...);
};

template <class Problem, class Count = none>
struct spaces_by_type;

template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
struct spaces_by_type<problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>>
    : spaces_of<
          cstd::tuple<In, Out, iterator_in_t<Init>, iterator_in_t<Segments>, Totals, typename count_in<Segments>::type>,
          Op, typename predicate_in<Segments>::type, Transform> {};

template <class In, class Rule, class Out, class Second, class Values, class Op, class Count>
struct spaces_by_type<selection<In, Rule, Out, Second, Values, Op>, Count>
    : spaces_of<cstd::tuple<In, decltype(Rule::stencil), Out, Second, Values, Count>, decltype(Rule::test), Op> {};

template <class Selection, class Count>
struct spaces_by_type<counted<Selection, Count>> : spaces_by_type<Selection, Count> {};

#if MYSCAN_CUDA_SYSTEM

/// The kinds of memory in which a problem's iterators start. Only an address that the scan is sure to use counts.
class spaces_by_address {
 public:
  const runtime::driver* cu = runtime::driver::if_started();
  bool pageable = false;  // behind a pointer, rather than a host container's iterator
  bool device = false;
  bool shared = false;

  template <class Problem>
  explicit spaces_by_address(const Problem& p) {
    const bool filled = !p.is_empty();
    if (filled) {
      visit(p.first);
      visit(p.out);
    }
    if (filled || is_instance_of<offset_segments, decltype(p.segments)>) visit(backend::iterator_in(p.segments));
    if (filled || p.has_empty_totals()) {
      visit(backend::iterator_in(p.init));
      visit(p.totals);
    }
    if constexpr (writes_count<decltype(p.segments)>) visit(p.segments.count);
  }

  template <class In, class Rule, class... Members>
  explicit spaces_by_address(const selection<In, Rule, Members...>& s) {
    if (s.is_empty()) return;
    visit(s.first);
    visit(s.rule.stencil);
    visit(s.values);
    // An output that is to get nothing may point nowhere.
    const bool input_pageable = pageable;
    visit(s.out);
    visit(s.second);
    if (is_instance_of<by_test, Rule>) pageable = input_pageable;
  }

  template <class Selection, class Count>
  explicit spaces_by_address(const counted<Selection, Count>& p) : spaces_by_address(p.what) {
    visit(p.count);
  }

 private:
  template <class It>
  void visit(const It& it) {
    device |= holds_within<is_device_iterator, It>::value;
    detail::for_each_array<array_search::all>(it, 0, 1,
                                              [this](const void* first, auto size) { this->look_up(first, size); });
  }

  template <class It>
  void look_up(const void* first, item_size<It> /*size*/) {
    if (is_device_iterator<It>::value) return;
    const runtime::memory_kind kind = runtime::kind_of_memory(cu, first);
    pageable |= kind == runtime::memory_kind::pageable && !is_host_iterator<It>::value;
    device |= kind == runtime::memory_kind::device;
    shared |= kind == runtime::memory_kind::shared;
  }
};

#endif

MYSCAN_END_HOST_LAYER
