// The guarantees for sums and products of floats, as a check of a scan's results, and data that strains them.
#pragma once

#include <cuda/std/functional>

#include "option_model.hpp"

namespace test {

enum class spread { mostly_zero, sorted, twenty_orders };

inline constexpr spread all_spreads[] = {spread::mostly_zero, spread::sorted, spread::twenty_orders};

template <class Op>
inline constexpr bool is_product = std::is_same_v<Op, std::multiplies<>>;

template <class T>
double as_double(T x) {
  if constexpr (std::is_arithmetic_v<T>) return x;
  return static_cast<float>(x);
}

/// Weights, or factors in [0, 1]. They are scaled to the length, so that results stay within a 16-bit float's range.
template <class T, class Op>
std::vector<T> monotonic_items(rng& random, index_t size, spread kind) {
  const double scale = std::min(1.0, (is_product<Op> ? 8 : 2000) / static_cast<double>(size + 1));
  return tabulate(size, [&](index_t i) {
    const double uniform = std::ldexp(static_cast<double>(random() >> 11), -53);
    double weight = random() % 8 == 0 ? uniform : 0;
    if (kind == spread::sorted) weight = 1 - (static_cast<double>(i) + uniform) / static_cast<double>(size);
    if (kind == spread::twenty_orders) weight = std::exp2(-67 * uniform);
    const double item = is_product<Op> ? 1 - weight * scale : weight * scale;
    return T(static_cast<std::conditional_t<std::is_arithmetic_v<T>, T, float>>(item));
  });
}

/// The results of an inclusive and an exclusive scan of the same items. Totals are optional.
template <class T>
struct views {
  std::vector<T> inclusive;
  std::vector<T> exclusive;
  std::vector<T> totals;
};

/// Says which guarantee the results break first, and where. Empty if they keep all.
template <class Op, class T>
std::string first_breach(const std::vector<T>& items, const std::vector<segmentation::line>& lines, index_t stride,
                         bool reverse, double start, const views<T>& found) {
  const double neutral = is_product<Op> ? 1 : 0;
  // Loose enough for a loop's rounding: this shows that the results are a scan at all.
  const double tolerance = sizeof(T) == 8 ? 1e-9 : (sizeof(T) == 4 ? 2e-3 : 0.4);
  for (std::size_t s = 0; s < lines.size(); ++s) {
    double previous = start;
    double exact = start;
    for (index_t k = 0; k < lines[s].count; ++k) {
      const index_t i = lines[s].first + (reverse ? lines[s].count - 1 - k : k) * stride;
      const double item = as_double(items[i]);
      const double result = as_double(found.inclusive[i]);
      exact = Op{}(exact, item);
      const auto at = [&](const char* what) { return what + (" at " + std::to_string(i)); };
      if (is_product<Op> ? result > previous : result < previous) return at("a step back");
      if (item == neutral && result != previous) return at("a neutral item moves the result");
      if (as_double(found.exclusive[i]) != previous) return at("the views differ");
      if (!(std::abs(result - exact) <= tolerance * exact)) return at("a wrong result");
      previous = result;
    }
    if (!found.totals.empty() && as_double(found.totals[s]) != previous) return "total " + std::to_string(s);
  }
  return {};
}

/// Checks one combination of options of `myscan::scan`, in accumulators of type `T`, with the data in an `Array`.
template <template <class> class Array, class T, cut Cut, bool Reverse, bool Init, class Op = std::plus<>, class Sizes>
void check_monotonic(const Sizes& sizes) {
  constexpr bool has_totals = Cut != cut::keys && Cut != cut::flags;
  rng random(3 + static_cast<int>(Cut));
  int turn = 0;
  for (const index_t about : sizes) {
    const segmentation shape(Cut, random, about);
    const spread kind = all_spreads[turn++ % 3];
    CAPTURE(Cut, Reverse, Init, sizeof(T), is_product<Op>, kind, shape.size, shape.length, shape.stride);
    const std::vector<T> items = monotonic_items<T, Op>(random, shape.size, kind);
    const auto lines = shape.lines(Cut);
    const T start = T(Init ? 0.7F : (is_product<Op> ? 1.0F : 0.0F));

    Array<T> totals(std::vector<T>(has_totals ? lines.size() : 0, start));
    segment_arrays<Array, Cut> segments{shape};
    const auto scan = [&](const auto& further) {
      Array<T> data(items);
      const auto options = std::tuple_cat(further, std::tuple(myscan::op(Op{}), myscan::accumulate_as<T>),
                                          segments.options(), option_if<Reverse>([](auto) { return myscan::reverse; }));
      std::apply([&](auto... o) { myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), o...); }, options);
      return std::vector<T>(data.read());
    };
    const views<T> found{
        scan(option_if<Init>([&](auto) { return myscan::init(start); })),
        scan(std::tuple_cat(std::tuple(myscan::exclusive, myscan::init(start)),
                            option_if<has_totals>([&](auto) { return myscan::total_to(totals.begin()); }))),
        totals.read()};
    REQUIRE(first_breach<Op>(items, lines, shape.stride, Reverse, as_double(start), found) == "");
  }
}

}  // namespace test
