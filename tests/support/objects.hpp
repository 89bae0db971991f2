// Values, operators and predicates that use all the freedom C++ gives them, and one test body for every engine.
#pragma once

#include "option_model.hpp"

namespace test {

/// An affine map that notices being copied from, or assigned to, memory that holds no object, and spoils the results
/// if so. Enough `Padding` makes it too large for tiles.
template <int Padding>
class guarded : bystander::neighbour {
 public:
  MYSCAN_HOST_DEVICE explicit guarded(affine map) : map_(map) {}
  MYSCAN_HOST_DEVICE guarded(const guarded& other) : map_(other.map_), state_{other.is_alive() ? alive : spoilt} {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  MYSCAN_HOST_DEVICE void operator=(const guarded& other) {
    state_[0] = is_alive() && other.is_alive() ? alive : spoilt;
    map_ = other.map_;
  }
  void operator&() const = delete;

  [[nodiscard]] MYSCAN_HOST_DEVICE affine map() const { return is_alive() ? map_ : affine(0, 0); }

 private:
  static constexpr unsigned alive = 0x600DF00D;
  static constexpr unsigned spoilt = 0;
  [[nodiscard]] MYSCAN_HOST_DEVICE bool is_alive() const { return state_[0] == alive; }

  affine map_;
  unsigned state_[Padding + 1] = {alive};
};

template <class T>
struct only_explicitly {
  T value;
  MYSCAN_HOST_DEVICE explicit operator T() const { return value; }
};

/// Wrecks both its operands.
struct greedy_compose : bystander::neighbour {
  template <class T>
  MYSCAN_HOST_DEVICE only_explicitly<T> operator()(T& a, T& b) {
    const T result(compose{}(a.map(), b.map()));
    a = T(affine(0, 1));
    b = T(affine(0, 2));
    return {result};
  }
};

struct greedy_rises : bystander::neighbour {
  MYSCAN_HOST_DEVICE only_explicitly<bool> operator()(int& previous, int& current) {
    const bool result = previous < current;
    previous = current = 1 << 30;
    return {result};
  }
};

/// Scans `affine`s, which convert to a `T` only explicitly, into `T`s: with no segments, in reverse by keys, and along
/// columns with totals.
template <template <class> class Array, class T>
void require_objects(cut kind, index_t about) {
  rng random(about);
  const segmentation shape(kind, random, about);
  CAPTURE(sizeof(T), kind, shape.size, shape.length, shape.stride);
  const std::vector<affine> items = tabulate(shape.size, affine::at);
  const affine init = affine::at(-5);
  const auto expected = model_scan(items, shape.lines(kind), shape.stride, compose{}, std::optional(init),
                                   kind != cut::none, kind == cut::keys);

  Array<affine> in(items);
  Array<int> keys(shape.keys);
  Array<T> out(std::vector<T>(shape.size, T(init)));
  Array<T> totals(std::vector<T>(expected.totals.size(), T(init)));
  const auto scan = [&](auto... options) {
    myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::op(greedy_compose{}), myscan::init(T(init)),
                 options...);
  };
  if (kind == cut::none) scan();
  if (kind == cut::keys) scan(myscan::exclusive, myscan::reverse, myscan::by_keys(keys.begin(), greedy_rises{}));
  if (kind == cut::columns)
    scan(myscan::exclusive, myscan::along(shape.length, shape.stride), myscan::total_to(totals.begin()));

  const auto has_map = [](const T& found, const auto& map) { return map == found.map(); };
  REQUIRE(first_difference(out.read(), expected.out, has_map) == nowhere);
  if (kind == cut::columns) REQUIRE(first_difference(totals.read(), expected.totals, has_map) == nowhere);
}

}  // namespace test
