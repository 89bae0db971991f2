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

/// Where a partition with one output puts the items that it does not keep.
struct rest_from_end {};  // backwards from the end of an output that is not the input
template <class Backwards>
struct rest_in_place {};

/// A `by_test` whose other items follow those that it keeps.
template <class Rule, class Rest>
struct partitioning : Rule {
  using rest = Rest;
};

/// Keeps the items that pass `test`, and parts the others by a `second_test`. There are two counts.
template <class Predicate, class SecondPredicate>
struct by_two_tests {
  none stencil;
  Predicate test;
  SecondPredicate second_test;
};

/// The second output of that rule.
template <class Passed, class Failed>
struct two_outputs {
  Passed passed;
  Failed failed;
};

/// The values whose totals are the lengths of runs.
template <class Length>
struct ones {
  Length operator*() const { return 1; }
};

template <class Length>
struct value_type_of<ones<Length>> : type_is<Length> {};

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
/// total of each run does. If not, `second` gets the other items. `End` is as in a `problem`.
template <class In, class Rule, class Out, class Second = none, class Values = none, class Op = none, class End = In>
struct selection {
  In first;
  End end;
  Rule rule;
  Out out;
  Second second{};
  Values values{};
  Op op{};

  [[nodiscard]] index_t size() const { return detail::size_of(first, end); }
  [[nodiscard]] bool is_empty() const { return detail::is_empty_range(first, end); }
};

/// A selection that writes how many items it keeps.
template <class Selection, class Count>
struct counted {
  Selection what;
  Count count;
};

}  // namespace detail
MYSCAN_END_NAMESPACE
