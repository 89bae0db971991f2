// myscan::linear_recurrence on host data.
#include "../support/recurrences.hpp"

#include <list>

using namespace test;

TEST_CASE("linear recurrences of host data") {
  const std::vector<index_t> sizes{0, 1, 2, 9, 100, 100, 100, 1000};
  check_recurrence<host_array, float, cut::none, false, start::none, true>(sizes);
  check_recurrence<host_array, double, cut::flags, true, start::iterator, false>(sizes);
  check_recurrence<host_array, int, cut::rows, false, start::value, true>(sizes);
  check_recurrence<host_array, float, cut::offsets, true, start::each, true, double>(sizes);
  check_recurrence<host_array, std::complex<float>, cut::columns, true, start::each, true>(sizes);
}

TEST_CASE("a recurrence computes in the common type, or in the one that is named") {
  const std::list<float> a{0.5F, 0.5F, 0.5F};
  const std::list<int> b{1, 1, 1};
  const auto states = [&](auto zero, auto... options) {
    std::vector<decltype(zero)> out;
    myscan::linear_recurrence(myscan::par, a.begin(), a.end(), b.begin(), std::back_inserter(out), options...);
    return out;
  };
  using complex = std::complex<double>;
  REQUIRE(states(0.0F) == std::vector{1.0F, 1.5F, 1.75F});
  REQUIRE(states(0, myscan::init(9)) == std::vector{5, 3, 2});
  REQUIRE(states(0.0F, myscan::accumulate_as<int>) == std::vector{1.0F, 1.0F, 1.0F});
  REQUIRE(states(0.0F, myscan::exclusive) == std::vector{0.0F, 1.0F, 1.5F});
  REQUIRE(states(complex{}, myscan::init(std::complex<float>(0, 8))) ==
          std::vector<complex>{{1, 4}, {1.5, 2}, {1.75, 1}});
}
