// Checks of what a scan writes where it has no init or no items, and with a predicate that changes its mind.
#pragma once

#include <cuda/std/mdspan>

#include <limits>

#include "option_model.hpp"

namespace test {

/// An exclusive scan and an empty segment, in the middle and at the start, both begin with the operator's identity.
template <template <class> class Array, class T, class Op>
void check_identity(Op op, T identity) {
  CAPTURE(sizeof(T), identity);
  Array<T> data(std::vector<T>{T(3), T(2)});
  Array<T> totals(std::vector<T>(4, T(7)));
  Array<int> offsets(std::vector{0, 0, 1, 1, 2});
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::op(op), myscan::reverse,
               myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(totals.begin()));
  REQUIRE(totals.read() == std::vector<T>{identity, T(3), identity, T(2)});
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::op(op), myscan::exclusive);
  REQUIRE(data.read() == std::vector<T>{identity, T(3)});
}

/// The totals of an axis of length 0 are its inits.
template <template <class> class Array>
void check_empty_axis() {
  const ::cuda::std::mdspan<int, ::cuda::std::dextents<int, 3>, ::cuda::std::layout_left> empty(nullptr, 2, 0, 3);
  Array<int> inits(std::vector{1, 2, 3, 4, 5, 6, 7});
  Array<int> totals(std::vector(7, -1));
  myscan::scan(myscan::par, empty, empty, myscan::axis(0), myscan::init_each(inits.begin()),
               myscan::total_to(totals.begin()));
  REQUIRE(totals.read() == std::vector(7, -1));
  myscan::scan(myscan::par, empty, empty, myscan::axis(1), myscan::init_each(inits.begin()),
               myscan::total_to(totals.begin()));
  REQUIRE(totals.read() == std::vector{1, 2, 3, 4, 5, 6, -1});
}

/// Cuts nowhere in its first calls and everywhere afterwards, or the other way round.
struct fickle {
  int* calls;
  int budget;
  bool joins_first;

  MYSCAN_HOST_DEVICE bool operator()(int /*previous*/, int /*current*/) const {
#ifdef __CUDA_ARCH__
    return (atomicAdd(calls, 1) < budget) == joins_first;
#else
    return ((*calls)++ < budget) == joins_first;
#endif
  }
};

/// No total lies outside the count that the call reports.
template <template <class> class Array>
void check_fickle_predicate(int size) {
  for (const int budget : {size / 2, size - 1, size + 9}) {
    for (const bool joins_first : {true, false}) {
      CAPTURE(size, budget, joins_first);
      Array<int> data(std::vector(size, 1));
      Array<int> totals(std::vector(3 * size, -7));
      Array<int> counters(std::vector{0, 0});
      myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::reverse,
                   myscan::by_keys(data.begin(), fickle{&*counters.begin(), budget, joins_first}),
                   myscan::total_to(totals.begin() + size), myscan::count_to(counters.begin() + 1));
      std::vector<int> outside = totals.read();
      const int count = counters.read()[1];
      REQUIRE((count >= 1 && count <= size));
      std::fill_n(outside.begin() + size, count, -7);
      REQUIRE_SAME(outside, std::vector(3 * size, -7));
    }
  }
}

}  // namespace test
