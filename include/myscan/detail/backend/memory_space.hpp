// What a problem's iterators prove about where its data lives: by their types, and by their addresses.
#pragma once

#include <exception>
#include <memory>

#include <myscan/detail/backend/functions.hpp>
#include <myscan/detail/iterators/cccl.hpp>

#if MYSCAN_CUDA_SYSTEM
#  include <myscan/detail/runtime/queries.hpp>
#endif

MYSCAN_BEGIN_HOST_LAYER(front)

// The iterator and the function, if any, in each optional part of a problem.

template <class Part>
none iterator_in(const Part& /*part*/) {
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

template <class Part>
using iterator_in_t = decltype(front::iterator_in(cstd::declval<Part>()));

template <class Segments>
struct predicate_in : type_is<none> {};
template <class Keys, class Predicate, class Count>
struct predicate_in<key_segments<Keys, Predicate, Count>> : type_is<Predicate> {};

/// Thrust's host tag is no proof: raw pointers to device memory carry it too.
template <class It>
struct proves_host : cstd::bool_constant<cannot_jump<It>::value || launch::is_host_container_iterator<It>()> {};

template <class It, class = void>
struct proves_device : cstd::false_type {};
#if MYSCAN_CUDA_SYSTEM
template <class It>
struct proves_device<It, cstd::void_t<category_t<It>, typename thrust::iterator_system<It>::type>>
    : cstd::is_same<typename thrust::iterator_system<It>::type, thrust::device_system_tag> {};
#endif

// A class, because it is passed as a template of one argument.
template <class It>
struct is_device_iterator : proves_device<It> {};

/// Whether all of an iterator's memory has an address that can be checked, and it calls no function of the user's.
template <class It>
constexpr bool is_transparent();

template <class... Its>
constexpr bool all_transparent(type_is<cstd::tuple<Its...>> /*members*/) {
  return (front::is_transparent<Its>() && ...);
}

template <class It>
constexpr bool is_transparent() {
  if constexpr (launch::is_reverse_iterator<It>) {
    return front::is_transparent<base_t<It>>();
  } else if constexpr (is_valid<launch::members_t, It>) {
    return front::all_transparent(type_is<launch::members_t<It>>{});
  } else {
    return !is_given<It> || launch::is_generator<It> || launch::is_contiguous<It>;
  }
}

/// Finds a function of `std` if `T` is, or is made from, a class of the standard library.
template <class T>
using from_std_t = decltype(throw_with_nested(cstd::declval<T*>()));

template <class Iterators, class... Functions>
struct proofs_of;

template <class... Its, class... Functions>
struct proofs_of<cstd::tuple<Its...>, Functions...> {
  static constexpr bool host = (walks<proves_host, Its>::value || ...);
  static constexpr bool device = (walks<is_device_iterator, Its>::value || ...);
  static constexpr bool device_lambda = has_device_lambda<cstd::tuple<Its..., Functions...>>;
  static constexpr bool plain_lambda = has_plain_lambda<cstd::tuple<Its..., Functions...>>;

  /// Whether the host can run the problem if the addresses turn out to be its own.
  static constexpr bool either_side =
      !device && (front::is_transparent<Its>() && ...) && (launch::runs_on_both_sides<Functions> && ...);

  /// Whether it has items such as `std::complex`, whose operators nvcc silently leaves out of a kernel.
  static constexpr bool host_items = (is_valid<from_std_t, value_t<Its>> || ...);
};

template <class Problem, class Count = none>
struct type_proofs;

template <class Mode, class In, class End, class Out, class Op, class Init, class Segments, class Totals,
          class Transform>
struct type_proofs<problem<Mode, In, End, Out, Op, Init, Segments, Totals, Transform>>
    : proofs_of<
          cstd::tuple<In, Out, iterator_in_t<Init>, iterator_in_t<Segments>, Totals, typename count_in<Segments>::type>,
          Op, typename predicate_in<Segments>::type, Transform> {};

template <class In, class Rule, class Out, class Second, class Values, class Op, class Count>
struct type_proofs<selection<In, Rule, Out, Second, Values, Op>, Count>
    : proofs_of<cstd::tuple<In, decltype(Rule::stencil), Out, Second, Values, Count>, decltype(Rule::test), Op> {};

template <class Selection, class Count>
struct type_proofs<counted<Selection, Count>> : type_proofs<Selection, Count> {};

#if MYSCAN_CUDA_SYSTEM

/// The kinds of memory in which a problem's iterators start. Only an address that the scan is sure to use counts.
class address_proofs {
 public:
  const runtime::driver* cu = runtime::driver::if_started();
  bool pageable = false;  // behind a pointer, rather than a host container's iterator
  bool device = false;
  bool shared = false;

  template <class Problem>
  explicit address_proofs(const Problem& p) {
    const bool filled = !p.is_empty();
    if (filled) {
      visit(p.first);
      visit(p.out);
    }
    if (filled || is_instance_of<offset_segments, decltype(p.segments)>) visit(front::iterator_in(p.segments));
    if (filled || p.has_empty_totals()) {
      visit(front::iterator_in(p.init));
      visit(p.totals);
    }
    if constexpr (writes_count<decltype(p.segments)>) visit(p.segments.count);
  }

  template <class In, class Rule, class... Parts>
  explicit address_proofs(const selection<In, Rule, Parts...>& s) {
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
  explicit address_proofs(const counted<Selection, Count>& p) : address_proofs(p.what) {
    visit(p.count);
  }

 private:
  template <class It>
  void visit([[maybe_unused]] const It& it) {
    if constexpr (!is_given<It>) {
      return;
    } else if constexpr (proves_device<It>::value) {
      device = true;
    } else if constexpr (launch::is_contiguous<It>) {
      const volatile void* address = nullptr;
      if constexpr (cstd::is_reference_v<dereference_t<It>>) {
        address = std::addressof(*it);
      } else {
        address = thrust::try_unwrap_contiguous_iterator(it);
      }
      const runtime::memory_kind kind = runtime::kind_of_memory(cu, const_cast<const void*>(address));
      pageable |= kind == runtime::memory_kind::pageable && !proves_host<It>::value;
      device |= kind == runtime::memory_kind::device;
      shared |= kind == runtime::memory_kind::shared;
    } else if constexpr (launch::is_reverse_iterator<It> && is_random_access<It>) {
      visit(it.base() - 1);
    } else if constexpr (is_valid<launch::members_t, It>) {
      cstd::apply([this](const auto&... members) { (this->visit(members), ...); }, launch::members_of(it));
    } else if constexpr (launch::is_transforming<It>) {
      visit(it.base());
    }
  }
};

#endif

MYSCAN_END_HOST_LAYER
