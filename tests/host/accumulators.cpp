// The type that myscan::scan accumulates narrow floats in, and the one that myscan::accumulate_as names.
#include <complex>

#include "../support/monotonic.hpp"
#include "../support/narrow_floats.hpp"

using namespace test;

namespace {

struct add_floats {
  float operator()(float a, float b) const { return a + b; }
};

struct larger_bits {
  one_way_float operator()(one_way_float a, one_way_float b) const { return a.bits < b.bits ? b : a; }
};

}  // namespace

TEST_CASE("a small class that converts to and from float accumulates in float") {
  check_counts_in_float<host_array, loose_float, float>(4096, 0, myscan::init(0.0F));
  check_counts_in_float<host_array, loose_float, loose_float>(4096, 0);
  check_counts_in_float<host_array, strict_float, strict_float>(4096, 3, myscan::init(3));
  check_counts_in_float<host_array, strict_float, double>(4096, 0);
  check_counts_in_float<host_array, one_way_float, loose_float>(4096, 2, myscan::init(strict_float(2)));
  check_counts_in_float<host_array, double, strict_float>(4096, 0);
  check_counts_in_float<host_array, one_way_float, one_way_float>(4096, 0);
}

TEST_CASE("another operator widens it if it takes floats") {
  check_counts_in_float<host_array, strict_float, float>(4096, 0, myscan::op(add_floats{}));
  check_counts_in_float<host_array, loose_float, loose_float>(4096, 0, myscan::init(0.0F),
                                                              myscan::op([](auto a, auto b) { return a + b; }));

  const std::vector in{one_way_float(2), one_way_float(1), one_way_float(3)};
  std::vector<float> out(3);
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::op(larger_bits{}));
  REQUIRE(out == std::vector{2.0F, 2.0F, 3.0F});
}

TEST_CASE("a class that wraps an integer keeps its own sum") {
  const std::vector<residue> in(3, 5);
  std::vector<float> out(3);
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin());
  REQUIRE(out == std::vector{5.0F, 3.0F, 1.0F});
}

TEST_CASE("Thrust's calls do not widen") {
  const std::vector<loose_float> ones(4096, 1.0F);
  std::vector<float> out(4096);
  thrust::inclusive_scan(myscan::par, ones.begin(), ones.end(), out.begin());
  REQUIRE(out.back() == 256);
}

TEST_CASE("accumulate_as takes the place of the rules") {
  const std::vector in{0x1p24F, 1.0F, 1.0F};
  std::vector<float> out(3);
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::accumulate_as<double>);
  REQUIRE(out.back() == 0x1p24F + 2);

  std::vector<double> wide(3);
  myscan::scan(myscan::par, in.begin(), in.end(), wide.begin(), myscan::accumulate_as<float>, myscan::init(0.5));
  REQUIRE(wide == std::vector(3, 0x1p24));

  std::vector<std::complex<double>> complex(3);
  myscan::scan(myscan::par, in.begin(), in.end(), complex.begin(), myscan::exclusive,
               myscan::accumulate_as<std::complex<double>>);
  REQUIRE(complex.back() == 0x1p24 + 1);
}

TEST_CASE("sums and products are monotonic on the host") {
  const std::vector<index_t> sizes{0, 1, 2, 100, 101, 102, 5000, 5001, 5002};
  check_monotonic<host_array, float, cut::offsets, true, true>(sizes);
  check_monotonic<host_array, double, cut::columns, false, false, std::multiplies<>>(sizes);
}
