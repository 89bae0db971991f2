// Every overload of Thrust's selections and of its reduction by key, and a comparison of two ways to run them.
#pragma once

#include <thrust/partition.h>

#include "option_model.hpp"

namespace test {

/// Asks for Thrust's form of a call, where `myscan::count_to` asks for the other.
struct returning_ends {};

/// Calls `visit(name, call)` for each overload. `call(form, policy, first, last, aux, out, second)` takes a stencil or
/// values from `aux`, and returns the ends of both outputs, or of its only one twice.
template <class T, class Test, class Same, class Op, class Visit>
void for_each_selection(T value, Test test, Same same, Op op, Visit visit) {
  const auto both = [](auto ends) {
    if constexpr (myscan::detail::is_valid<myscan::detail::jump_t, decltype(ends)>) {
      return std::pair(ends, ends);
    } else {
      return std::pair(ends.first, ends.second);
    }
  };
#define VISIT(name, ...)                                                                                      \
  visit(#name "(" #__VA_ARGS__ ")",                                                                           \
        [&]([[maybe_unused]] auto form, const auto& policy, auto first, auto last, [[maybe_unused]] auto aux, \
            [[maybe_unused]] auto out, [[maybe_unused]] auto second) {                                        \
          if constexpr (std::is_same_v<decltype(form), returning_ends>) {                                     \
            return both(thrust::name(policy, first, last __VA_ARGS__));                                       \
          } else {                                                                                            \
            myscan::name(policy, first, last __VA_ARGS__, form);                                              \
          }                                                                                                   \
        })
  VISIT(copy_if, , out, test);
  VISIT(copy_if, , aux, out, test);
  VISIT(remove, , value);
  VISIT(remove_if, , test);
  VISIT(remove_if, , aux, test);
  VISIT(remove_copy, , out, value);
  VISIT(remove_copy_if, , out, test);
  VISIT(remove_copy_if, , aux, out, test);
  VISIT(partition, , test);
  VISIT(partition, , aux, test);
  VISIT(stable_partition, , test);
  VISIT(stable_partition, , aux, test);
  VISIT(partition_copy, , out, second, test);
  VISIT(partition_copy, , aux, out, second, test);
  VISIT(stable_partition_copy, , out, second, test);
  VISIT(stable_partition_copy, , aux, out, second, test);
  VISIT(unique, );
  VISIT(unique, , same);
  VISIT(unique_copy, , out);
  VISIT(unique_copy, , out, same);
  VISIT(unique_by_key, , aux);
  VISIT(unique_by_key, , aux, same);
  VISIT(unique_by_key_copy, , aux, out, second);
  VISIT(unique_by_key_copy, , aux, out, second, same);
  VISIT(reduce_by_key, , aux, out, second);
  VISIT(reduce_by_key, , aux, out, second, same);
  VISIT(reduce_by_key, , aux, out, second, same, op);
#undef VISIT
}

struct has_bit {
  unsigned bit;
  MYSCAN_HOST_DEVICE unsigned operator()(unsigned x) const { return x & bit; }
};

struct same_half {
  MYSCAN_HOST_DEVICE bool operator()(unsigned a, unsigned b) const { return a / 2 == b / 2; }
};

/// Associative, and not commutative.
struct sum_with_last_byte {
  MYSCAN_HOST_DEVICE unsigned operator()(unsigned a, unsigned b) const {
    return ((a + b) & 0xFFFFFF) | (b & ~0xFFFFFFU);
  }
};

template <class Visit>
void for_each_selection(Visit visit) {
  for_each_selection(3U, has_bit{2}, same_half{}, sum_with_last_byte{}, visit);
}

/// The four ranges of a call in one array, with gaps, so that all that it writes can be compared at once.
struct selection_data {
  index_t size;
  index_t pitch;
  std::vector<unsigned> all;

  selection_data(rng& random, index_t size) : size(size), pitch(size + 1 + below(random, 4)), all(4 * pitch, 77) {
    const index_t mean = 1 + any_size(random, 14);
    for (index_t i = 0; i < size; ++i) {
      all[i] = i == 0 || below(random, mean) == 0 ? random() % 6 : all[i - 1];
      all[pitch + i] = static_cast<unsigned>(random());
    }
  }

  template <class Call, class Form, class Policy, class It>
  auto run(const Call& call, Form form, const Policy& policy, It start) const {
    return call(form, policy, start, start + size, start + pitch, start + 2 * pitch, start + 3 * pitch);
  }

  struct outcome {
    std::vector<unsigned> all;
    std::pair<index_t, index_t> ends;
  };

  template <template <class> class Array, class Call, class Policy>
  outcome outcome_of(const Call& call, const Policy& policy) const {
    Array<unsigned> data(all);
    const auto ends = run(call, returning_ends{}, policy, data.begin());
    return {data.read(), {ends.first - data.begin(), ends.second - data.begin()}};
  }

  /// Requires both forms of a call under `myscan::par` to have the `expected` outcome.
  template <template <class> class Array, class Call>
  void require(const Call& call, const outcome& expected) const {
    const outcome found = outcome_of<Array>(call, myscan::par);
    REQUIRE(found.ends == expected.ends);
    REQUIRE_SAME(found.all, expected.all);

    Array<unsigned> data(all);
    Array<index_t> count(std::vector<index_t>{-1});
    run(call, myscan::count_to(count.begin()), myscan::par, data.begin());
    REQUIRE(count.read()[0] == expected.ends.first % pitch);
    REQUIRE_SAME(data.read(), expected.all);
  }
};

/// Checks the totals and the count of a scan by keys or by flags, whose output replaces its input.
template <template <class> class Array, cut Cut, bool Exclusive, bool Reverse, start Start, class T = affine,
          class Op = compose>
void check_counted(const std::vector<index_t>& sizes) {
  rng random(11);
  for (const index_t size : sizes) {
    const segmentation shape(Cut, random, size);
    CAPTURE(Cut, Exclusive, Reverse, Start, size, shape.offsets.size());
    const std::vector<T> items = tabulate(size, T::at);
    const T init = T::at(-5);
    auto lines = shape.lines(Cut);
    lines.erase(std::remove_if(lines.begin(), lines.end(), [](auto line) { return line.count == 0; }), lines.end());
    const auto segments = static_cast<index_t>(lines.size());
    const auto expected = model_scan(items, lines, 1, Op{}, Start == start::none ? std::nullopt : std::optional(init),
                                     Exclusive, Reverse);

    Array<T> data(items);
    Array<T> totals(std::vector<T>(segments + 1, init));
    Array<int> count(std::vector{-1});
    segment_arrays<Array, Cut> cuts{shape};
    std::apply([&](auto... o) { myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), o...); },
               std::tuple_cat(options_for<Exclusive, Reverse, Start, true>(init, totals.begin()), cuts.options(),
                              std::tuple(myscan::op(Op{}), myscan::count_to(count.begin()))));
    REQUIRE(count.read()[0] == segments);
    REQUIRE_SAME(data.read(), expected.out);
    REQUIRE_SAME(totals.read(),
                 tabulate(segments + 1, [&](index_t s) { return s < segments ? *expected.totals[s] : init; }));
  }
}

}  // namespace test
