// The description of a selection: which items are kept, and where they go.
#pragma once

#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Keeps the items for which `test` gives `Wanted::value`. It gets their elements of the stencil, if there is one.
template <class Stencil, class Predicate, class Wanted>
struct by_test {
  Stencil stencil;
  Predicate test;
};

/// Keeps one item of each run in which `test(previous, current)` holds.
template <class Predicate>
struct by_runs {
  none stencil;
  Predicate test;
};

/// The test of `remove`, for kernels.
template <class T>
struct equals {
  T value;

#ifdef __CUDACC__
  template <class Item>
  MYSCAN_DEVICE bool operator()(Item& item) {
    return static_cast<bool>(item == value);
  }
#endif
};

/// The items that the `rule` keeps go to `out`. If they are keys, their `values` go to `second`, or with an `op` the
/// total of each run does. If not, `second` gets the other items.
template <class In, class Rule, class Out, class Second = none, class Values = none, class Op = none>
struct selection {
  In first;
  In last;
  Rule rule;
  Out out;
  Second second{};
  Values values{};
  Op op{};

  [[nodiscard]] index_t size() const { return detail::length_of(first, last); }
  [[nodiscard]] bool is_empty() const { return detail::is_empty_range(first, last); }
};

/// A selection that writes how many items it keeps.
template <class Selection, class Count>
struct counted {
  Selection what;
  Count count;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
