// myscan::scan and myscan::offsets on host data.
#include <complex>
#include <list>
#include <stdexcept>
#include <string>

#include "../support/defaults.hpp"
#include "../support/objects.hpp"

using namespace test;

namespace {

using ints = std::vector<int>;

template <cut Cut, bool Reverse>
void check_every_start() {
  constexpr bool totals = Cut != cut::keys && Cut != cut::flags;
  const std::vector<index_t> sizes{0, 1, 2, 9, 100, 100, 1000};
  check_options<host_array, Cut, false, Reverse, start::none, totals>(sizes);
  check_options<host_array, Cut, false, Reverse, start::iterator, totals>(sizes);
  check_options<host_array, Cut, true, Reverse, start::value, false>(sizes);
  if constexpr (totals && Cut != cut::none) check_options<host_array, Cut, Reverse, Reverse, start::each, true>(sizes);
}

template <cut... Cuts>
void check_both_ways() {
  (check_every_start<Cuts, false>(), ...);
  (check_every_start<Cuts, true>(), ...);
}

template <class Out, class In, class... Options>
std::vector<Out> scanned(const std::vector<In>& in, Options... options) {
  std::vector<Out> out(in.size());
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), options...);
  return out;
}

}  // namespace

TEST_CASE("options combine on host data") {
  check_both_ways<cut::none, cut::keys, cut::flags, cut::offsets, cut::rows, cut::columns>();
}

TEST_CASE("columns of host data are read row by row, however many there are") {
  for (const index_t stride : {3, 2048, 5001}) {
    constexpr index_t length = 4;
    const index_t size = 2 * length * stride;
    std::vector<index_t> reads;
    const auto items = thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), [&](index_t i) {
      reads.push_back(i);
      return affine::at(i);
    });
    std::vector<affine> out(size, affine::at(-1));
    std::vector<affine> totals(2 * stride, affine::at(-1));
    myscan::scan(myscan::par, items, items + size, out.begin(), myscan::op(compose{}), myscan::along(length, stride),
                 myscan::total_to(totals.begin()));
    const auto at = [&](index_t i) {
      return i / stride % length == 0 ? affine::at(i) : compose{}(out[i - stride], affine::at(i));
    };
    REQUIRE_SAME(out, tabulate(size, at));
    REQUIRE_SAME(totals, tabulate(2 * stride, [&](index_t s) {
                   return out[(s / stride * length + length - 1) * stride + s % stride];
                 }));
    REQUIRE((static_cast<index_t>(reads.size()) == size && reads[2] == 2));
  }
}

TEST_CASE("columns of host numbers, in place and in reverse, with totals") {
  constexpr index_t length = 5;
  constexpr index_t stride = 4099;
  std::vector<int> data = tabulate(length * stride, [](index_t i) { return static_cast<int>(i % stride); });
  std::vector<int> totals(stride, 7);
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::along(length, stride), myscan::reverse,
               myscan::init_each(totals.begin()), myscan::total_to(totals.begin()));
  REQUIRE_SAME(data, tabulate(length * stride, [](index_t i) { return 7 + (length - i / stride) * (i % stride); }));
  REQUIRE_SAME(totals, tabulate(stride, [](index_t column) { return 7 + length * column; }));
}

TEST_CASE("columns of host bytes, few and many, in place and in both directions") {
  for (const index_t stride : {2, 7, 8, 16, 53, 20'001}) {
    for (const bool reverse : {false, true}) {
      CAPTURE(stride, reverse);
      constexpr index_t length = 70;
      const auto items = tabulate(length * stride, [](index_t i) { return static_cast<std::uint8_t>(noise(i)); });
      auto expected = items;
      for (index_t i = stride; i < length * stride; ++i) {
        const index_t at = reverse ? length * stride - 1 - i : i;
        expected[at] += expected[reverse ? at + stride : at - stride];
      }
      auto data = items;
      const auto scan = [&](auto... options) {
        myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::along(length, stride), options...);
      };
      reverse ? scan(myscan::reverse) : scan();
      REQUIRE_SAME(data, expected);
    }
  }
}

TEST_CASE("offsets may be a slice of host data") {
  const std::vector<index_t> sizes{0, 1, 2, 9, 9, 9, 100, 100, 100, 1000};
  check_options<host_array, cut::slice, false, false, start::none, true>(sizes);
  check_options<host_array, cut::slice, true, true, start::iterator, true>(sizes);

  std::list<int> data(5, 1);
  const ints offsets{1, 3, 4};
  const auto scan = [&](auto last) {
    return myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::init(5),
                        myscan::by_offsets(offsets.begin(), last));
  };
  REQUIRE((scan(offsets.begin() + 1) == data.end()));
  REQUIRE((scan(offsets.end()) == data.end()));
  REQUIRE(data == std::list{1, 6, 7, 6, 1});
}

TEST_CASE("the sequential engine takes operators and predicates that change their operands or convert explicitly") {
  for (const cut kind : {cut::none, cut::keys, cut::columns}) {
    for (const index_t size : {1, 100, 5000}) require_objects<host_array, guarded<0>>(kind, size);
  }
}

// That this compiles is the point, as it is for every test with affine maps. See support/bystander.hpp.
TEST_CASE("no internal call finds a function beside the user's types") {
  REQUIRE(bystander::forbidden > 100);
  std::vector<affine> maps = tabulate(3, affine::at);
  const std::vector<affine> expected = loop_scan(maps, compose{});
  thrust::inclusive_scan(myscan::par, maps.begin(), maps.end(), maps.begin(), compose{});
  REQUIRE_SAME(maps, expected);
}

TEST_CASE("list-style scans give n + 1 results, or results and a total") {
  using strings = std::vector<std::string>;
  const std::list<std::string> in{"a", "b", "c"};
  const auto init = myscan::init(std::string("."));
  strings out(4);

  myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::exclusive, init,
               myscan::total_to(out.begin() + 3));
  REQUIRE(out == strings{".", ".a", ".ab", ".abc"});
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin() + 1, myscan::exclusive, myscan::reverse, init,
               myscan::total_to(out.begin()));
  REQUIRE(out == strings{"abc.", "bc.", "c.", "."});

  std::string total;
  myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), myscan::total_to(&total));
  REQUIRE(out == strings{"a", "ab", "abc", "."});
  REQUIRE(total == "abc");
}

TEST_CASE("sums accumulate in the common type of input, init and output") {
  const std::vector<std::uint8_t> bytes{200, 200};
  REQUIRE(scanned<std::int64_t>(bytes).back() == 400);
  REQUIRE(scanned<std::uint8_t>(bytes).back() == 144);
  REQUIRE(scanned<int>(bytes, myscan::op(std::multiplies<>{})).back() == 40000);
  REQUIRE(scanned<int>(std::vector<bool>{true, true}).back() == 2);
  REQUIRE(scanned<float>(std::vector{0.5F, 0.25F}, myscan::init(0), myscan::exclusive).back() == 0.5F);
  REQUIRE(scanned<int>(std::vector{0.5, 0.5}).back() == 1);
  REQUIRE(scanned<unsigned>(ints{1, -1}, myscan::op(::cuda::maximum<>{})).back() == 1);
  using complex = std::complex<double>;
  REQUIRE(scanned<complex>(std::vector<complex>{{1, 2}}, myscan::init(0)).back() == complex(1, 2));
  REQUIRE(scanned<int>(ints{5, 6}, myscan::exclusive) == ints{0, 5});

  std::vector<std::int64_t> wide;
  myscan::scan(myscan::par, bytes.begin(), bytes.end(), std::back_inserter(wide));
  REQUIRE(wide.back() == 400);
  myscan::scan(myscan::par, bytes.begin(), bytes.end(), thrust::make_discard_iterator(),
               myscan::total_to(wide.begin()));
  REQUIRE(wide.front() == 400);
}

TEST_CASE("segments that do not fit the input throw before anything is written") {
  const ints in(6, 1);
  ints out(6, -1);
  const auto scan = [&](auto segments) { myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), segments); };
  for (const index_t length : {4, 0, -2, 12}) REQUIRE_THROWS_AS(scan(myscan::along(length)), std::invalid_argument);
  for (const index_t stride : {2, 0, -1}) REQUIRE_THROWS_AS(scan(myscan::along(2, stride)), std::invalid_argument);
  for (const ints& offsets : {ints{}, ints{7}, ints{-1, 6}, ints{5, 1}, ints{0, 7}, ints{0, 4, 2, 6}}) {
    REQUIRE_THROWS_AS(scan(myscan::by_offsets(offsets.begin(), offsets.end())), std::invalid_argument);
  }
  REQUIRE(out == ints(6, -1));
}

TEST_CASE("offsets on the host return their total, or report that it does not fit") {
  ints data{3, 0, 4, -1};
  REQUIRE(myscan::offsets(myscan::par, data.data(), data.data() + 3, data.data()) == 7);
  REQUIRE(data == ints{0, 3, 3, 7});
  REQUIRE(myscan::offsets(myscan::par, data.begin(), data.begin(), data.begin() + 3) == 0);
  REQUIRE(data.back() == 0);

  const auto total = [](auto offset, const auto& counts) {
    std::vector<decltype(offset)> out;
    return myscan::offsets(myscan::par, counts.begin(), counts.end(), std::back_inserter(out));
  };
  using u64 = std::uint64_t;
  REQUIRE(total(std::int8_t{}, ints{100, 27}) == 127);
  REQUIRE(total(u64{}, std::vector<u64>{UINT64_MAX - 1, 1}) == UINT64_MAX);
  REQUIRE_THROWS_AS(total(std::int8_t{}, ints{100, 28}), std::overflow_error);
  REQUIRE_THROWS_AS(total(u64{}, std::vector<u64>{UINT64_MAX, 1}), std::overflow_error);
  REQUIRE_THROWS_AS(total(index_t{}, std::vector<index_t>(5, INT64_MAX / 2 + 1)), std::overflow_error);
  REQUIRE_THROWS_AS(total(u64{}, ints{5, -1, 5}), std::overflow_error);
}

TEST_CASE("with no init, a standard operator on numbers starts from its identity") {
  check_identity<host_array>(std::plus<>{}, 0);
  check_identity<host_array>(std::multiplies<>{}, 1.0);
  check_identity<host_array>(std::multiplies<>{}, std::complex<float>(1));
  check_identity<host_array>(::cuda::minimum<>{}, std::numeric_limits<std::uint8_t>::max());
  check_identity<host_array>(::cuda::minimum<>{}, std::numeric_limits<float>::infinity());
  check_identity<host_array>(::cuda::maximum<>{}, std::numeric_limits<std::int64_t>::min());
  check_identity<host_array>(::cuda::maximum<double>{}, -std::numeric_limits<double>::infinity());
  check_identity<host_array>(::cuda::minimum<int>{}, std::int64_t{std::numeric_limits<int>::max()});
  check_identity<host_array>(::cuda::minimum<std::int64_t>{}, std::numeric_limits<int>::max());
  check_identity<host_array>(std::bit_and<unsigned>{}, ~0U);
  check_identity<host_array>(std::bit_or<>{}, 0U);
  REQUIRE(scanned<int>(ints{5, 0, 1}, myscan::exclusive, myscan::op(std::logical_and<>{})) == ints{1, 1, 0});
  REQUIRE(scanned<int>(ints{5, 6}, myscan::exclusive, myscan::op([](int a, int b) { return a * b; })) == ints{0, 0});
}

TEST_CASE("on the host, an axis of length 0 has totals, and a predicate that changes its mind strays nowhere") {
  check_empty_axis<host_array>();
  for (const int size : {1, 2, 100}) check_fickle_predicate<host_array>(size);
}
