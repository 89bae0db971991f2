// A problem as kernels take it: forward, with any transform folded into the input.
#pragma once

#include <myscan/detail/device/warp/summary.hpp>
#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

template <class Mode, class In, class Out, class Op, class Init, class Ends, class Totals>
struct job {
  using mode = Mode;
  using value_type = typename Mode::value_type;
  using accumulator = typename Mode::accumulator;
  static constexpr bool segmented = is_given<Ends>;
  static constexpr bool has_init = is_given<Init>;
  static constexpr bool has_totals = is_given<Totals>;
  using summary_type = summary<accumulator, segmented>;

  In in;
  Out out;
  index_t size;
  Op op;
  Init init;
  Ends ends;  // see segment_ends.hpp
  Totals totals;
};

template <class Mode, class In, class Out, class Op, class Init, class Ends, class Totals>
auto make_job(In in, Out out, index_t size, Op op, Init init, Ends ends, Totals totals) {
  return job<Mode, In, Out, Op, Init, Ends, Totals>{in, out, size, op, init, ends, totals};
}

/// Reads `it[i]`, which may be a proxy for a `Value`, as a `T`.
template <class T, class Value, class It, class Index>
MYSCAN_DEVICE T read_as(It& it, Index i) {
  Value value = it[i];
  return static_cast<T>(value);
}

/// The init, or a placeholder if there is none.
template <class Job>
MYSCAN_DEVICE typename Job::accumulator init_of([[maybe_unused]] Job& job) {
  if constexpr (Job::has_init) {
    return read_init<typename Job::accumulator>(job.init);
  } else {
    return placeholder<typename Job::accumulator>();
  }
}

/// Writes the total of a segment with no items, if it has one.
template <class Acc, class Totals, class Init>
MYSCAN_DEVICE void write_empty_total([[maybe_unused]] Totals& totals, [[maybe_unused]] index_t segment,
                                     [[maybe_unused]] Init& init) {
  if constexpr (is_given<Totals> && is_given<Init>) {
    totals[segment] = read_init<Acc>(init);
  } else if constexpr (is_given<Totals> && std::is_default_constructible_v<Acc>) {
    totals[segment] = Acc{};
  }
}

/// The running value of a thread that scans consecutive items.
template <class T, bool Exclusive, bool HasInit>
struct running_sum {
  T value;
  bool filled;

  /// Starts after the items that `before` describes.
  template <class Op, class Summary>
  MYSCAN_DEVICE static running_sum after(const summary_chain<Summary>& before, [[maybe_unused]] Op& op,
                                         [[maybe_unused]] const T& init) {
    if constexpr (HasInit) {
      return {before.open() ? join(op, init, before.sum.value) : init, true};
    } else {
      return {before.sum.value, before.open()};
    }
  }

  /// Takes in an item, and returns the scan's result for it.
  template <class Op>
  MYSCAN_DEVICE T add(Op& op, const T& item) {
    const T previous = value;
    value = HasInit || filled ? join(op, value, item) : item;
    filled = true;
    return Exclusive ? previous : value;
  }

  MYSCAN_DEVICE void restart([[maybe_unused]] const T& init) {
    if constexpr (HasInit) value = init;
    filled = HasInit;
  }
};

template <class Job>
using running_sum_for = running_sum<typename Job::accumulator, Job::mode::exclusive, Job::has_init>;

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
