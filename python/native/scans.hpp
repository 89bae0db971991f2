// The scans that the package offers, from items of the type `In` to results of the type `Out`.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "operators.hpp"

namespace native {

/// Calls `next` with the `option` if it is `wanted`, and else with nothing. Both forms are compiled, since a kernel
/// that asks at run time is much slower.
template <class Option, class Next>
int64 with_option(bool wanted, Option option, const Next& next) {
  return wanted ? next(option) : next();
}

template <class In, class Out, class... Options>
int64 scan(const call& c, In in, Out out, Options... options) {
  return with_option(c.reverse, myscan::reverse, [&](auto... reverse) {
    return execute(detail::api::scan_problem(in, c.size, out, options..., reverse...), c);
  });
}

inline auto axis_of(const call& c) { return myscan::along(c.length, c.stride); }

template <class Function>
auto tabulated(Function f) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int64>(0), f);
}

template <class In, class Out, class... Options>
int64 accumulate(const call& c, Options... options) {
  return with_option(c.exclusive, myscan::exclusive, [&](auto... exclusive) {
    return scan(c, static_cast<const In*>(c.in), static_cast<Out*>(c.out), myscan::accumulate_as<accumulator_t<Out>>,
                options..., exclusive...);
  });
}

template <class In, class Out>
int64 sum(const call& c) {
  return accumulate<In, Out>(c, axis_of(c));
}

template <class In, class Out>
int64 product(const call& c) {
  return accumulate<In, Out>(c, axis_of(c), myscan::op(::cuda::std::multiplies<>{}));
}

/// For the derivatives of products, which need only the exclusive form.
template <class In, class Out>
int64 absorbing_product(const call& c) {
  using factor = absorbing<accumulator_t<Out>>;
  return scan(c, static_cast<const In*>(c.in), static_cast<Out*>(c.out), axis_of(c), myscan::accumulate_as<factor>,
              myscan::op(::cuda::std::multiplies<>{}), myscan::exclusive, myscan::init(factor(1)));
}

/// Along the last axis only.
template <class In, class Out>
int64 segmented_sum(const call& c) {
  const int64 per_row = c.offset_count + 1;
  const auto starts =
      tabulated(segment_start{static_cast<const int64*>(c.other), c.length, per_row, detail::long_divisor(per_row)});
  return accumulate<In, Out>(c, myscan::by_offsets(starts, starts + c.size / c.length * per_row + 1));
}

template <class In, class Out>
int64 log_sum_exp(const call& c) {
  return scan(c, static_cast<const In*>(c.in), static_cast<Out*>(c.out), axis_of(c),
              myscan::accumulate_as<exponential_sum<accumulator_t<Out>>>);
}

template <class T, class Index>
int64 indexed_extremes(const call& c, extreme op) {
  using divisor = detail::fast_divisor<Index>;
  const auto length = static_cast<Index>(c.length);
  const read_indexed<T, Index> read{static_cast<const T*>(c.in), length, divisor(length),
                                    divisor(static_cast<Index>(c.stride))};
  const write_indexed<T> write{static_cast<T*>(c.out), c.indices};
  return scan(c, tabulated(read), thrust::make_tabulate_output_iterator(write), axis_of(c), myscan::op(op));
}

template <class T>
int64 extremes(const call& c, bool largest) {
  const extreme op{largest, c.first_wins != c.reverse};
  if (!c.with_indices) {
    return scan(c, static_cast<const T*>(c.in), static_cast<T*>(c.out), axis_of(c), myscan::op(op),
                myscan::accumulate_as<detail::widened_t<T>>);
  }
  if constexpr (MYSCAN_HAS_KERNELS && sizeof(T) <= sizeof(int32)) {
    if (c.size <= INT32_MAX) return indexed_extremes<T, int32>(c, op);  // pairs of 8 bytes take a third less time
  }
  return indexed_extremes<T, int64>(c, op);
}

template <class In, class Out>
int64 maximum(const call& c) {
  return extremes<Out>(c, true);
}

template <class In, class Out>
int64 minimum(const call& c) {
  return extremes<Out>(c, false);
}

template <class In, class Out, class State, class... Options>
int64 recur(const call& c, Options... options) {
  const auto* const factors = static_cast<const In*>(c.other);
  return with_option(c.reverse, myscan::reverse, [&](auto... reverse) {
    return execute(detail::api::recurrence_problem(factors, factors + c.size, static_cast<const In*>(c.in),
                                                   static_cast<Out*>(c.out), axis_of(c), myscan::accumulate_as<State>,
                                                   options..., reverse...),
                   c);
  });
}

template <class In, class Out>
int64 recurrence(const call& c) {
  const auto states = myscan::init_each(static_cast<const detail::widened_t<Out>*>(c.initial));
  return with_option(c.with_initial, states,
                     [&](auto... initial) { return recur<In, Out, accumulator_t<Out>>(c, initial...); });
}

/// For the derivatives of products, which start from zero.
template <class In, class Out>
int64 absorbing_recurrence(const call& c) {
  return recur<In, Out, absorbing<accumulator_t<Out>>>(c);
}

}  // namespace native
