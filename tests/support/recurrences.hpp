// A check of myscan::linear_recurrence against a loop.
#pragma once

#include <complex>

#include "option_model.hpp"

namespace test {

using gaussian = std::complex<double>;

template <class T>
T from_gaussian(gaussian z) {
  if constexpr (myscan::detail::is_complex<T>) {
    return T(z.real(), z.imag());
  } else {
    return T(static_cast<float>(z.real()));
  }
}

/// Checks one combination of options on random shapes, at any alignment, in place and not. Factors are units or zero
/// and states are small whole numbers, so every type and order is exact, while a misplaced item changes a state.
template <template <class> class Array, class T, cut Cut, bool Reverse, start Start, bool Totals, class State = T>
void check_recurrence(const std::vector<index_t>& sizes) {
  constexpr bool complex = myscan::detail::is_complex<T>;
  rng random(11 + static_cast<int>(Cut));
  const auto digit = [&] { return static_cast<double>(below(random, 31) - 15); };
  const auto small = [&] { return gaussian(digit(), complex ? digit() : 0); };
  const gaussian units[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};

  for (const index_t about : sizes) {
    segmentation shape(Cut, random, about);
    if (random() % 2 == 0) shape.align(Cut, 4);
    const index_t skew = below(random, 4) / 3 * (1 + below(random, 3));
    const index_t target = below(random, 3);
    CAPTURE(sizeof(T), Cut, Reverse, Start, shape.size, shape.length, shape.stride, skew, target);

    const auto lines = shape.lines(Cut);
    const auto inits = tabulate(static_cast<index_t>(lines.size()) + 1, [&](index_t) { return small(); });
    const std::vector<T> untouched(skew + shape.size + 4, from_gaussian<T>(99));
    std::vector<T> a = untouched;
    std::vector<T> b = untouched;
    std::vector<T> expected = untouched;
    std::vector<State> slots =
        tabulate(static_cast<index_t>(inits.size()), [&](index_t s) { return from_gaussian<State>(inits[s]); });
    Array<State> totals(slots);
    for (std::size_t s = 0; s < lines.size(); ++s) {
      gaussian state = Start == start::none ? 0 : inits[Start == start::each ? s : 0];
      for (index_t k = 0; k < lines[s].count; ++k) {
        const index_t i = skew + lines[s].first + (Reverse ? lines[s].count - 1 - k : k) * shape.stride;
        const gaussian factor = random() % 100'000 == 0 ? 0 : units[below(random, complex ? 4 : 2)];
        const gaussian next = small();
        a[i] = from_gaussian<T>(factor);
        b[i] = from_gaussian<T>(next - factor * state);
        expected[i] = from_gaussian<T>(state = next);
      }
      if (Totals) slots[s] = from_gaussian<State>(state);
    }

    Array<T> arrays[] = {Array<T>(a), Array<T>(b), Array<T>(untouched)};
    const auto first = [&](index_t array) { return arrays[array].begin() + skew; };
    segment_arrays<Array, Cut> segments{shape};
    const auto end = std::apply(
        [&](auto... options) {
          return myscan::linear_recurrence(myscan::par, first(0), first(0) + shape.size, first(1), first(target),
                                           options...);
        },
        std::tuple_cat(segments.options(),
                       options_for<false, Reverse, Start, Totals>(from_gaussian<State>(inits[0]), totals.begin())));

    REQUIRE((end == first(target) + shape.size));
    REQUIRE_SAME(arrays[target].read(), expected);
    REQUIRE_SAME(totals.read(), slots);
  }
}

}  // namespace test
