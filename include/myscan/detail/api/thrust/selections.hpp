// Thrust's algorithms that select or reduce by key. For each, `describe` takes every argument list that Thrust does,
// and `sequential` is Thrust's own loop.
#pragma once

#include <thrust/copy.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/system/detail/sequential/partition.h>
#include <thrust/unique.h>

#include <myscan/detail/model/selection.hpp>

/// Applies `X` to the name of each.
#define MYSCAN_FOR_EACH_THRUST_SELECTION(X) \
  X(copy_if)                                \
  X(remove)                                 \
  X(remove_if)                              \
  X(remove_copy)                            \
  X(remove_copy_if)                         \
  X(partition)                              \
  X(stable_partition)                       \
  X(partition_copy)                         \
  X(stable_partition_copy)                  \
  X(unique)                                 \
  X(unique_copy)                            \
  X(unique_by_key)                          \
  X(unique_by_key_copy)                     \
  X(reduce_by_key)

MYSCAN_BEGIN_HOST_LAYER(api)
namespace thrust_selections {

// The default function objects, which a program may have specialised.
#if THRUST_VERSION < 300000
using thrust::equal_to, thrust::plus;
#else
using cstd::equal_to, cstd::plus;
#endif

template <class In>
using equality = equal_to<value_t<In>>;

template <class In, class Predicate, class... Members>
using of_runs = selection<In, by_runs<Predicate>, Members...>;

/// Keeps the items that pass a test, or those that fail it.
template <bool Wanted, class In, class Stencil, class Predicate, class... Outputs>
auto tested(In first, In last, Stencil stencil, Predicate test, Outputs... outputs) {
  using rule = by_test<Stencil, Predicate, cstd::bool_constant<Wanted>>;
  return selection<In, rule, Outputs...>{first, last, rule{stencil, test}, outputs...};
}

namespace forms {

template <bool Wanted>
struct copy_where {
  template <class In, class Out, class Predicate>
  static auto describe(In first, In last, Out out, Predicate test) {
    return thrust_selections::tested<Wanted>(first, last, none{}, test, out);
  }
  template <class In, class Stencil, class Out, class Predicate>
  static auto describe(In first, In last, Stencil stencil, Out out, Predicate test) {
    return thrust_selections::tested<Wanted>(first, last, stencil, test, out);
  }
};

using copy_if = copy_where<true>;
using remove_copy_if = copy_where<false>;

struct remove_if {
  template <class It, class Predicate>
  static auto describe(It first, It last, Predicate test) {
    return remove_copy_if::describe(first, last, first, test);
  }
  template <class It, class Stencil, class Predicate>
  static auto describe(It first, It last, Stencil stencil, Predicate test) {
    return remove_copy_if::describe(first, last, stencil, first, test);
  }
};

struct remove_copy {
  template <class In, class Out, class T>
  static auto describe(In first, In last, Out out, T value) {
    return remove_copy_if::describe(first, last, out, equals<T>{value});
  }
};

struct remove {
  template <class It, class T>
  static auto describe(It first, It last, T value) {
    return remove_copy::describe(first, last, first, value);
  }
};

/// Thrust leaves the other items of `partition` in reverse order.
template <bool Backwards>
struct partition_in_place {
  template <class It, class Stencil, class Predicate>
  static auto describe(It first, It last, Stencil stencil, Predicate test) {
    using rule =
        partitioning<by_test<Stencil, Predicate, cstd::true_type>, rest_in_place<cstd::bool_constant<Backwards>>>;
    return selection<It, rule, It>{first, last, rule{{stencil, test}}, first};
  }
  template <class It, class Predicate>
  static auto describe(It first, It last, Predicate test) {
    return describe(first, last, none{}, test);
  }
};

using partition = partition_in_place<true>;
using stable_partition = partition_in_place<false>;

struct partition_copy {
  template <class In, class Out, class Rejected, class Predicate>
  static auto describe(In first, In last, Out out, Rejected rejected, Predicate test) {
    return thrust_selections::tested<true>(first, last, none{}, test, out, rejected);
  }
  template <class In, class Stencil, class Out, class Rejected, class Predicate>
  static auto describe(In first, In last, Stencil stencil, Out out, Rejected rejected, Predicate test) {
    return thrust_selections::tested<true>(first, last, stencil, test, out, rejected);
  }
};

using stable_partition_copy = partition_copy;

struct unique_copy {
  template <class In, class Out, class Predicate = equality<In>>
  static of_runs<In, Predicate, Out> describe(In first, In last, Out out, Predicate same = {}) {
    return {first, last, {{}, same}, out};
  }
};

struct unique {
  template <class It, class Predicate = equality<It>>
  static auto describe(It first, It last, Predicate same = {}) {
    return unique_copy::describe(first, last, first, same);
  }
};

struct unique_by_key_copy {
  template <class Keys, class Values, class KeysOut, class Out, class Predicate = equality<Keys>>
  static of_runs<Keys, Predicate, KeysOut, Out, Values> describe(Keys first, Keys last, Values values, KeysOut keys_out,
                                                                 Out out, Predicate same = {}) {
    return {first, last, {{}, same}, keys_out, out, values};
  }
};

struct unique_by_key {
  template <class Keys, class Values, class Predicate = equality<Keys>>
  static auto describe(Keys first, Keys last, Values values, Predicate same = {}) {
    return unique_by_key_copy::describe(first, last, values, first, values, same);
  }
};

struct reduce_by_key {
  /// Totals have the type of the values, but Thrust's default adds in that of the output, if it states one.
  template <class Values, class Out>
  using sum = plus<
      value_t<cstd::conditional_t<is_one_of<value_t<Out>, void, value_t<thrust::discard_iterator<>>>, Values, Out>>>;

  template <class Keys, class Values, class KeysOut, class Out, class Predicate = equality<Keys>,
            class Op = sum<Values, Out>>
  static of_runs<Keys, Predicate, KeysOut, Out, Values, Op> describe(Keys first, Keys last, Values values,
                                                                     KeysOut keys_out, Out out, Predicate same = {},
                                                                     Op op = {}) {
    return {first, last, {{}, same}, keys_out, out, values, op};
  }
};

}  // namespace forms

namespace loops {

using thrust::copy_if, thrust::remove, thrust::remove_if, thrust::remove_copy, thrust::remove_copy_if;
using thrust::unique, thrust::unique_copy, thrust::unique_by_key, thrust::unique_by_key_copy, thrust::reduce_by_key;

// Not through <thrust/partition.h>, with which every file would have to compile Thrust's sorts.
using thrust::system::detail::sequential::partition, thrust::system::detail::sequential::stable_partition;
using thrust::system::detail::sequential::stable_partition_copy;

MYSCAN_ANY_SPACE
template <class Policy, class... Args>
MYSCAN_HOST_DEVICE auto partition_copy(Policy& policy, const Args&... args) {
  return loops::stable_partition_copy(policy, args...);
}

}  // namespace loops

#define MYSCAN_THRUST_SELECTION(name)                                \
  struct name : forms::name {                                        \
    static constexpr const char* title = "myscan::" #name;           \
                                                                     \
    MYSCAN_ANY_SPACE                                                 \
    template <class... Args>                                         \
    MYSCAN_HOST_DEVICE static auto sequential(const Args&... args) { \
      auto policy = thrust::seq;                                     \
      return loops::name(policy, args...);                           \
    }                                                                \
  };
MYSCAN_FOR_EACH_THRUST_SELECTION(MYSCAN_THRUST_SELECTION)
#undef MYSCAN_THRUST_SELECTION

template <class Algorithm>
inline constexpr bool works_in_place =
    is_one_of<Algorithm, remove, remove_if, partition, stable_partition, unique, unique_by_key>;

}  // namespace thrust_selections
MYSCAN_END_HOST_LAYER
