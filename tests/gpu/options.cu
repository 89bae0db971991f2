// myscan::scan and myscan::offsets on device data.
#include <cuda_fp16.h>

#include "../support/defaults.hpp"
#include "../support/option_model.hpp"
#include "../support/plans.cuh"

using namespace test;

namespace {

template <cut Cut, bool Exclusive, bool Reverse, start Start, bool Totals>
void check_on_gpu() {
  const index_t tile = tile_items<affine>(Cut != cut::none);
  const index_t large = long_size<affine>() / 2;
  check_options<gpu_array, Cut, Exclusive, Reverse, Start, Totals>(
      {0, 1, 2, 40, 1000, tile, tile + 1, 9 * tile, 100'000, 100'000, 100'000, 700'000, 700'000, large, large, large});
  if constexpr (Cut != cut::columns) {
    const index_t laps = forced_size<affine>(Cut != cut::none);
    for_each_plan([&] { check_options<gpu_array, Cut, Exclusive, Reverse, Start, Totals>({laps, laps}); });
  }
}

template <class Offset, class Count>
Offset total_of(const std::vector<Count>& items) {
  const gpu_array<Count> counts(items);
  const gpu_array<Offset> out(static_cast<index_t>(items.size()) + 1);
  const Offset total = myscan::offsets(myscan::par_nosync, counts.begin(), counts.end(), out.begin());
  std::vector<Offset> expected{0};
  for (const Count count : items) expected.push_back(expected.back() + count);
  REQUIRE_SAME(out.read(), expected);
  return total;
}

}  // namespace

TEST_CASE("totals, inits and direction") {
  require_gpu();
  check_on_gpu<cut::none, false, true, start::none, true>();
  check_on_gpu<cut::none, true, false, start::iterator, true>();
}

TEST_CASE("segments by keys and by flags") {
  require_gpu();
  check_on_gpu<cut::keys, true, true, start::value, false>();
  check_on_gpu<cut::flags, false, false, start::iterator, false>();
  check_on_gpu<cut::flags, false, true, start::none, false>();
}

TEST_CASE("segments by offsets") {
  require_gpu();
  check_on_gpu<cut::offsets, false, false, start::none, true>();
  check_on_gpu<cut::offsets, true, true, start::iterator, true>();
  check_on_gpu<cut::offsets, false, true, start::value, false>();
}

TEST_CASE("offsets may be a slice, and what lies outside it is not written") {
  require_gpu();
  check_on_gpu<cut::slice, false, false, start::none, true>();
  check_on_gpu<cut::slice, true, true, start::iterator, true>();
}

TEST_CASE("offsets give the same bits whether they are few or many, and totals of 2 bytes are the last results") {
  require_gpu();
  constexpr index_t few = myscan::detail::schedule::most_searched_segments;
  rng random(54);
  for (const index_t mean : {1, 3, 30, 100, 5000}) {
    CAPTURE(mean);
    const index_t size = std::min<index_t>(mean * few / 2, 500'000);
    std::vector<index_t> ends = random_offsets(random, size, mean);
    const auto count = static_cast<index_t>(ends.size()) - 1;
    REQUIRE(count <= few);
    ends.resize(few + 2, size);
    const gpu_array<index_t> offsets(ends);
    const gpu_array<__half> in(tabulate(size, [](index_t i) { return __half(rough_float(i) / 1024); }));
    const gpu_array<__half> totals(count);
    const auto scan = [&](index_t segments, auto... options) {
      const gpu_array<__half> out(size);
      myscan::scan(myscan::par, in.begin(), in.end(), out.begin(),
                   myscan::by_offsets(offsets.begin(), offsets.begin() + segments + 1), options...);
      return out.read();
    };
    const std::vector<__half> inclusive = scan(count);
    REQUIRE_SAME_BITS(scan(few + 1), inclusive);
    REQUIRE_SAME_BITS(scan(count, myscan::exclusive, myscan::total_to(totals.begin())), scan(count, myscan::exclusive));
    REQUIRE_SAME_BITS(totals.read(), tabulate(count, [&](index_t s) {
                        return ends[s] < ends[s + 1] ? inclusive[ends[s + 1] - 1] : __half(0.0F);
                      }));
  }
}

TEST_CASE("crowds of empty segments have their totals, wherever they lie") {
  require_gpu();
  rng random(52);
  for (const index_t size : {index_t{1}, index_t{3000}, 30 * tile_items<affine>(true)}) {
    std::vector<index_t> ends = random_offsets(random, size, 3);
    for (const index_t place : {index_t{0}, size, size / 2, below(random, size), std::min(size, index_t{448})}) {
      ends.insert(std::lower_bound(ends.begin(), ends.end(), place), 1000 + any_size(random, 16), place);
    }
    const auto count = static_cast<index_t>(ends.size()) - 1;
    const std::vector<affine> items = tabulate(size, affine::at);
    const auto lines = tabulate(count, [&](index_t s) { return segmentation::line{ends[s], ends[s + 1] - ends[s]}; });
    const auto expected = model_scan(items, lines, 1, compose{}, std::optional(affine::at(-5)), true, true);

    const gpu_array<affine> data(items);
    const gpu_array<index_t> offsets(ends);
    const gpu_array<affine> totals(count);
    const gpu_array<affine> init(std::vector{affine::at(-5)});
    myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::exclusive, myscan::op(compose{}),
                 myscan::reverse, myscan::by_offsets(offsets.begin(), offsets.end()), myscan::init_from(init.begin()),
                 myscan::total_to(totals.begin()));
    REQUIRE_SAME(data.read(), expected.out);
    REQUIRE_SAME(totals.read(), tabulate(count, [&](index_t s) { return *expected.totals[s]; }));
  }
}

TEST_CASE("totals of segments keep the accumulator's width where the output is narrower") {
  require_gpu();
  constexpr index_t length = 1001;
  for (const index_t rows : {index_t{3}, long_size<std::uint8_t>(true) / length}) {
    const gpu_array<std::uint8_t> data(std::vector<std::uint8_t>(rows * length, 3));
    const gpu_array<int> totals(rows);
    myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::exclusive, myscan::init(1),
                 myscan::along(length), myscan::total_to(totals.begin()));
    REQUIRE_SAME(data.read(),
                 tabulate(rows * length, [](index_t i) { return static_cast<std::uint8_t>(1 + i % length * 3); }));
    REQUIRE_SAME(totals.read(), std::vector<int>(rows, 1 + 3 * length));
  }
}

TEST_CASE("bytes that are summed in reverse in a wider type") {
  require_gpu();
  const index_t size = long_size<std::uint8_t>();
  const gpu_array<std::uint8_t> data(std::vector<std::uint8_t>(size, 3));
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::reverse, myscan::accumulate_as<index_t>);
  REQUIRE_SAME(data.read(), tabulate(size, [&](index_t i) { return static_cast<std::uint8_t>(3 * (size - i)); }));
}

TEST_CASE("rows and columns") {
  require_gpu();
  check_on_gpu<cut::rows, true, false, start::value, false>();
  check_on_gpu<cut::columns, false, false, start::none, true>();
  check_on_gpu<cut::columns, true, true, start::iterator, true>();
}

TEST_CASE("each segment may have its own init, which its total may replace") {
  require_gpu();
  check_on_gpu<cut::slice, true, false, start::each, true>();
  check_on_gpu<cut::offsets, false, true, start::each, false>();
  check_on_gpu<cut::columns, true, true, start::each, true>();
}

TEST_CASE("an init for each row of integers, or segment of floats, encloses what the segment has without it") {
  require_gpu();
  rng random(53);
  const auto require_enclosed = [&](auto item, const segmentation& shape, cut kind, auto segments) {
    using T = decltype(item(0));
    const auto lines = shape.lines(kind);
    const std::vector<T> starts = tabulate(static_cast<index_t>(lines.size()), [&](index_t s) { return item(-1 - s); });
    const gpu_array<T> in(tabulate(shape.size, item));
    const gpu_array<T> out(shape.size);
    const auto scan = [&](const std::vector<T>& inits) {
      const gpu_array<T> each(inits);
      myscan::scan(myscan::par, in.begin(), in.end(), out.begin(), segments, myscan::init_each(each.begin()));
      return out.read();
    };
    std::vector<T> expected = scan(std::vector<T>(starts.size()));
    for (std::size_t s = 0; s < lines.size(); ++s) {
      if (lines[s].count > 0) REQUIRE(expected[lines[s].first] == item(lines[s].first));
      for (index_t k = 0; k < lines[s].count; ++k) expected[lines[s].first + k] += starts[s];
    }
    REQUIRE_SAME(scan(starts), expected);
  };
  for (const index_t size : {10, 5000, 5000, 100'000, 100'000, 100'000}) {
    const segmentation rows(cut::rows, random, size);
    require_enclosed([](index_t i) { return static_cast<unsigned>(noise(i)); }, rows, cut::rows,
                     myscan::along(rows.length));
    const segmentation ragged(cut::offsets, random, size);
    const gpu_array<index_t> offsets(ragged.offsets);
    require_enclosed(rough_float, ragged, cut::offsets, myscan::by_offsets(offsets.begin(), offsets.end()));
  }
}

TEST_CASE("bad offsets write nothing outside the output and the totals") {
  require_gpu();
  constexpr index_t margin = 1000;
  constexpr index_t count = 5000;
  rng random(51);
  for (const index_t size : {index_t{10}, index_t{50'000}, long_size<affine>() / 2}) {
    const gpu_array<affine> in(tabulate(size, affine::at));
    const gpu_array<index_t> offsets(
        tabulate(count + 1, [&](index_t) { return static_cast<index_t>(random()) >> below(random, 64); }));
    const gpu_array<affine> out(size + count + 3 * margin);
    const std::vector<affine> untouched = out.read(0, margin);
    myscan::scan(myscan::par, in.begin(), in.end(), out.begin() + margin, myscan::op(compose{}),
                 myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(out.begin() + size + 2 * margin));
    myscan::scan(myscan::par, in.begin(), in.end(), out.begin() + margin, myscan::op(compose{}), myscan::exclusive,
                 myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(out.begin() + size + 2 * margin),
                 myscan::init_each(out.begin() + size + 2 * margin));
    for (const index_t gap : {index_t{0}, size + margin, size + count + 2 * margin})
      REQUIRE_SAME(out.read(gap, margin), untouched);
  }
}

TEST_CASE("with no segments, the totals may be null") {
  require_gpu();
  const gpu_array<index_t> offsets(std::vector<index_t>{0});
  affine* const nothing = nullptr;
  REQUIRE(myscan::scan(myscan::par, nothing, nothing, nothing, myscan::op(compose{}),
                       myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(nothing)) == nothing);
}

TEST_CASE("chunks chain through one total with no host in between") {
  require_gpu();
  const index_t chunk = long_size<affine>() / 2;
  const std::vector<affine> items = tabulate(4 * chunk, affine::at);
  const gpu_array<affine> data(items);
  const gpu_array<affine> carry(std::vector{affine(1, 0)});
  for (affine* first = data.begin(); first != data.end(); first += chunk) {
    myscan::scan(myscan::par_nosync, first, first + chunk, first, myscan::exclusive, myscan::op(compose{}),
                 myscan::init_from(carry.begin()), myscan::total_to(carry.begin()));
  }
  const std::vector<affine> inclusive = loop_scan(items, compose{});
  REQUIRE_SAME(data.read(1, 4 * chunk - 1), std::vector<affine>(inclusive.begin(), inclusive.end() - 1));
  REQUIRE((carry.read()[0] == inclusive.back()));
}

TEST_CASE("the results may replace the init, wherever it lies") {
  require_gpu();
  const index_t size = forced_size<affine>() / 6 * 6;
  const std::vector<affine> items = tabulate(size, affine::at);
  const gpu_array<affine> totals(6);
  const auto scan_from = [&](index_t place, index_t stride) {
    CAPTURE(place, stride);
    const gpu_array<affine> data(items);
    const auto scan = [&](auto... options) {
      myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::exclusive, myscan::op(compose{}),
                   myscan::init_from(data.begin() + place), myscan::total_to(totals.begin()), options...);
    };
    const auto lines = tabulate(stride, [&](index_t column) { return segmentation::line{column, size / stride}; });
    stride == 1 ? scan() : scan(myscan::along(size / stride, stride), myscan::reverse);
    const auto expected = model_scan(items, lines, stride, compose{}, std::optional(items[place]), true, stride > 1);
    REQUIRE_SAME(data.read(), expected.out);
  };
  for (const index_t place : {index_t{1}, size / 7, size - 1}) {
    for_each_plan([&] { scan_from(place, 1); });
    scan_from(place, 6);
  }
}

TEST_CASE("half accumulates in float") {
  require_gpu();
  constexpr index_t size = 60'000;
  const gpu_array<__half> data(std::vector<__half>(size, __half(1.0F)));
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::init(0));
  REQUIRE_SAME(data.read(), tabulate(size, [](index_t i) { return __half(static_cast<float>(i + 1)); }));
}

TEST_CASE("offsets return their total, or report that it does not fit") {
  require_gpu();
  for (const index_t size : {index_t{0}, index_t{1}, index_t{50'000}, long_size<int>()}) {
    REQUIRE(total_of<int>(std::vector<int>(size, 3)) == 3 * size);
  }
  std::vector<int> counts(100'000, 0);
  counts[777] = INT_MAX;
  REQUIRE(total_of<int>(counts) == INT_MAX);
  counts.back() = 1;
  REQUIRE_THROWS_AS(total_of<int>(counts), std::overflow_error);
  REQUIRE_THROWS_AS(total_of<int>(std::vector{4, -1, 4}), std::overflow_error);

  using u64 = std::uint64_t;
  REQUIRE(total_of<u64>(std::vector<u64>{UINT64_MAX - 5, 5}) == UINT64_MAX);
  REQUIRE_THROWS_AS(total_of<u64>(std::vector<u64>(100'000, u64{1} << 50)), std::overflow_error);
}

TEST_CASE("on the GPU too, a standard operator starts from its identity") {
  require_gpu();
  check_identity<gpu_array>(std::multiplies<>{}, 1.0F);
  check_identity<gpu_array>(::cuda::minimum<>{}, std::numeric_limits<int>::max());

  const gpu_array<int> total(1);
  myscan::scan(myscan::par, total.begin(), total.begin(), total.begin(), myscan::op(::cuda::maximum<>{}),
               myscan::total_to(total.begin()));
  REQUIRE(total.read()[0] == std::numeric_limits<int>::min());
}

TEST_CASE("an axis of length 0 has totals") {
  require_gpu();
  check_empty_axis<gpu_array>();
}

TEST_CASE("a predicate that changes its mind causes no write outside the totals") {
  require_gpu();
  for (const int size : {1000, 100'000, 6'000'000}) check_fickle_predicate<gpu_array>(size);
}
