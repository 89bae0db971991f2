// Properties of the three-pass engine's trees.
#include <myscan/detail/objects/shape.hpp>

#include "../support/data.hpp"

using namespace test;
namespace objects = myscan::detail::device::objects;

namespace {

/// The items that an aggregate covers.
struct coverage {
  index_t begin;
  index_t end;

  void prepend(coverage earlier) {
    REQUIRE(earlier.end == begin);
    begin = earlier.begin;
  }
};

}  // namespace

TEST_CASE("the steps of a tree give each slot the prefix of its range, and change no slot that they read") {
  constexpr int threads = 128;
  for (const bool only_last : {false, true}) {
    std::vector<coverage> slots = tabulate(threads, [](index_t i) { return coverage{i, i + 1}; });
    for (objects::tree_step step{1}; step.half < threads; step.half *= 2) {
      for (int thread = 0; thread < threads; ++thread) {
        const int target = only_last ? step.last_target(thread) : step.target(thread);
        if (target >= threads) continue;
        REQUIRE(((target & step.half) != 0 && (step.source(target) & step.half) == 0));
        slots[target].prepend(slots[step.source(target)]);
      }
      const int width = 2 * step.half;
      for (int i = only_last ? width - 1 : 0; i < threads; i += only_last ? width : 1) {
        REQUIRE(slots[i].begin == i - i % width);
      }
    }
  }
}

TEST_CASE("the levels of aggregates fill their memory, and cover all that precedes each tile of each row") {
  constexpr int group = 4;
  rng random(13);
  for (int trial = 0; trial < 40; ++trial) {
    const objects::level<group> lowest{1 + below(random, 3), any_size(random, 8)};
    CAPTURE(lowest.rows, lowest.count);
    std::vector<coverage> prefixes;  // within their groups; a row starts at 1,000 times its number
    index_t tiles = 1;               // under an aggregate
    for (auto own = lowest; own.count > 0; own = own.above(), tiles *= group) {
      for (index_t i = 0; i < own.rows * own.count; ++i) {
        const index_t row = i / own.count;
        const index_t place = i % own.count;
        REQUIRE(own.at(row, place) == static_cast<index_t>(prefixes.size()));
        prefixes.push_back({1000 * row + (place - place % group) * tiles, 1000 * row + (place + 1) * tiles});
      }
    }
    REQUIRE(lowest.total() == static_cast<index_t>(prefixes.size()));

    const index_t row = below(random, lowest.rows);
    for (index_t tile = 0; tile <= lowest.count; ++tile) {
      coverage before{1000 * row + tile, 1000 * row + tile};
      lowest.for_each_before(row, tile, [&](index_t i) { before.prepend(prefixes.at(i)); });
      REQUIRE(before.begin == 1000 * row);
    }
  }
}

TEST_CASE("a row has threads for all its items, and either shares a block evenly or has whole ones") {
  using shape = objects::shape<double>;
  for (index_t items = 1; items < 3 * shape::tile_items; ++items) {
    const index_t threads = shape::row_threads(items);
    REQUIRE(threads * shape::thread_items >= items);
    REQUIRE((shape::threads % threads == 0 || threads % shape::threads == 0));
    REQUIRE((threads - shape::threads) * shape::thread_items < items);
  }
}
