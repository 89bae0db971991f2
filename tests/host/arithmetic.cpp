// Properties of the index arithmetic that the kernels rely on.
#include <algorithm>
#include <climits>

#include <myscan/detail/device/io/copy_plan.hpp>
#include <myscan/detail/device/look_back/slots.hpp>
#include <myscan/detail/device/primitives/segment_flags.hpp>
#include <myscan/detail/device/tile/pacing.hpp>
#include <myscan/detail/device/tile/shape.hpp>
#include <myscan/detail/runtime/process_state.hpp>
#include <myscan/detail/segments/arithmetic.hpp>

#include "../support/data.hpp"

using namespace test;
namespace detail = myscan::detail;
namespace device = detail::device;

TEST_CASE("a copy plan covers its bytes with aligned words that stay inside both ranges") {
  int faults = 0;
  for (int to = 64; to < 128; ++to) {
    for (int from = 32; from < 48; ++from) {
      for (int bytes = 0; bytes < 100; ++bytes) {
        const device::copy_plan plan = device::plan_copy(to, from, bytes);
        bool sound = plan.head <= 32 && plan.tail_start() <= bytes && bytes - plan.tail_start() <= 32;
        if (plan.words > 0) {
          const int first_read = plan.head - plan.shift;
          sound &= (to + plan.head) % 4 == 0 && (from + first_read) % 4 == 0 && first_read >= 0;
          sound &= first_read + 4 * (plan.words + (plan.shift != 0 ? 1 : 0)) <= bytes;
        }
        faults += sound ? 0 : 1;
      }
    }
  }
  REQUIRE(faults == 0);
}

TEST_CASE("row tails are the items before multiples of the length") {
  rng random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const index_t length = 1 + any_size(random, 40);
    const index_t first = std::max<index_t>(0, length * any_size(random, 20) - below(random, 64));
    const int count = 1 + static_cast<int>(below(random, 32));
    unsigned expected = 0;
    for (int i = 0; i < count; ++i) expected |= (first + i + 1) % length == 0 ? 1U << i : 0;
    CAPTURE(first, count, length);
    REQUIRE(device::row_tails(first, count, length) == expected);
  }
}

TEST_CASE("the flags of a warp say what combining its aggregates would") {
  rng random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto sparse = [&] { return static_cast<unsigned>(random() & random() & (trial % 2 == 0 ? ~0U : random())); };
    const device::lane_flags lanes{sparse(), sparse()};
    unsigned folded = 0;
    for (int lane = 0; lane < detail::warp_lanes; ++lane) {
      const unsigned own = (lanes.restarts >> lane & 1) * device::segment_flag::restarts |
                           (lanes.closed >> lane & 1) * device::segment_flag::closed;
      REQUIRE(((lanes.heads() >> lane & 1) == 0) == device::values_combine(folded, own));
      folded = device::combine_flags(folded, own);
      REQUIRE(lanes.up_to(lane) == folded);
    }
  }
}

TEST_CASE("the depth of a segment counts the ranges that hold its items") {
  rng random(8);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto tails = static_cast<unsigned>(random() & random() & random());
    std::vector<int> ends;
    int depth = 0;
    for (int first = 0; first < 24; first = ends.back()) {
      const int count = 1 + static_cast<int>(below(random, 7));
      depth = device::depth_after(depth, device::flags_of_items(tails >> first, count));
      ends.push_back(first + count);
      int head = ends.back();
      while (!device::is_head<true>(tails, head)) --head;
      REQUIRE(depth == std::count_if(ends.begin(), ends.end(), [&](int end) { return end > head; }));
    }
  }
}

TEST_CASE("an item's segment is found among empty ones, from either end") {
  rng random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const index_t size = 1 + any_size(random, 10);
    const std::vector<index_t> offsets = random_offsets(random, size, 1 + any_size(random, 6));
    const auto count = static_cast<index_t>(offsets.size()) - 1;
    const index_t item = below(random, size);
    const index_t expected = std::upper_bound(offsets.begin(), offsets.end(), item) - offsets.begin() - 1;
    device::ordered_offsets<const index_t*, false> forward{offsets.data(), count, size};
    device::ordered_offsets<decltype(offsets.rbegin()), true> backward{offsets.rbegin(), count, size};
    REQUIRE(forward.segment_of(item, 0, count - 1) == expected);
    REQUIRE(backward.segment_of(size - 1 - item, 0, count - 1) == count - 1 - expected);
  }
}

TEST_CASE("each segment that does not end at 0 is in the range of the one warp tile that it ends in") {
  rng random(6);
  for (int trial = 0; trial < 500; ++trial) {
    const index_t size = 1 + any_size(random, 10);
    const index_t warp_tile = 1 + any_size(random, 7);
    const std::vector<index_t> offsets = random_offsets(random, size, 1 + any_size(random, 6));
    device::ordered_offsets<const index_t*, false> view{offsets.data(), static_cast<index_t>(offsets.size()) - 1, size};
    bool sound = true;
    for (index_t segment = 0; segment < view.count; ++segment) {
      const index_t end = offsets[segment + 1];
      const index_t first = end == 0 ? 0 : (end - 1) / warp_tile * warp_tile;
      sound &= (view.first_ending_after(first) <= segment) == (end > 0) &&
               segment < view.first_ending_after(first + warp_tile);
    }
    REQUIRE(sound);
  }
}

TEST_CASE("the offsets of a slice count from its start, in either direction") {
  rng random(8);
  for (int trial = 0; trial < 500; ++trial) {
    const index_t size = any_size(random, 8);
    const index_t before = any_size(random, 40);
    const index_t after = any_size(random, 40);
    const std::vector<index_t> within = random_offsets(random, size, 5);
    const auto count = static_cast<index_t>(within.size()) - 1;
    const auto offsets = tabulate(count + 1, [&](index_t i) { return before + within[i]; });
    device::ordered_offsets<const index_t*, false> forward{offsets.data(), count, before + size + after};
    device::ordered_offsets<decltype(offsets.rbegin()), true> backward{offsets.rbegin(), count, before + size + after};
    REQUIRE((forward.trim() == before && backward.trim() == after && forward.size == size && backward.size == size));
    REQUIRE_SAME(tabulate(count + 1, [&](index_t i) { return forward[i]; }), within);
    REQUIRE_SAME(tabulate(count + 1, [&](index_t i) { return size - backward[count - i]; }), within);
  }
}

TEST_CASE("the hints of a list of segments are as dense as their room allows") {
  rng random(9);
  for (int trial = 0; trial < 2000; ++trial) {
    const index_t warp_tiles = 1 + any_size(random, 36);
    const index_t room = 1 + any_size(random, 30);
    const int shift = device::hint_shift_for(warp_tiles, room);
    REQUIRE(((warp_tiles - 1) >> shift < room && (shift == 0 || (warp_tiles - 1) >> (shift - 1) >= room)));
  }
  REQUIRE(device::hint_shift_for(0, 1) == 0);
}

TEST_CASE("within a lap every tile and group has a place of its own, and keeps it in the next") {
  namespace ring = device::ring;
  for (const unsigned lap : {0U, 1U, 77U, INT_MAX / ring::lap_tiles}) {
    std::vector<index_t> slots;
    const auto add = [&](ring::place place) { slots.push_back(place.lap == lap ? index_t{place.slot} : -1); };
    for (unsigned i = 0; i < ring::lap_tiles; ++i) add(ring::of_tile(lap * ring::lap_tiles + i));
    for (unsigned i = 0; i < detail::schedule::group_copies * ring::lap_groups; ++i) {
      add(ring::of_group(i / ring::lap_groups, lap * ring::lap_groups + i % ring::lap_groups));
    }
    std::sort(slots.begin() + ring::lap_tiles, slots.end());
    REQUIRE_SAME(slots, tabulate(ring::slot_count, [](index_t i) { return i; }));
  }
}

TEST_CASE("every group that a tile closes has slots of its own, after those of the tiles") {
  rng random(21);
  for (int trial = 0; trial < 500; ++trial) {
    const index_t tiles = 1 + (trial < 100 ? trial : any_size(random, 16));
    const device::flat_slots<index_t> layout(tiles);
    std::vector<index_t> slots{tiles - 1, layout.count()};
    for (unsigned group = 0; group < (tiles - 1) / 32; ++group) {
      for (int copy = 0; copy < detail::schedule::group_copies; ++copy) slots.push_back(layout.group_slot(copy, group));
    }
    std::sort(slots.begin(), slots.end());
    CAPTURE(tiles);
    REQUIRE((slots.front() == tiles - 1 && slots.back() == layout.count()));
    REQUIRE(std::adjacent_find(slots.begin(), slots.end()) == slots.end());
    REQUIRE(layout.count() <= device::flat_slots<index_t>(tiles + 1).count());
  }
}

// The GPU tests take their lengths from these shapes, and the bits of floats depend on them.
TEST_CASE("tiles have these sizes") {
  const auto items = [](int bytes, bool flagged) { return device::shape_for(bytes, bytes, flagged).items(); };
  CHECK(std::vector{items(1, false), items(2, false), items(4, false), items(8, false), items(16, false)} ==
        std::vector{28'672, 14'336, 7168, 3584, 1920});
  CHECK(std::vector{items(1, true), items(4, true), items(24, true), items(64, true), items(256, true)} ==
        std::vector{28'672, 7168, 1152, 384, 128});
}

TEST_CASE("spreading gives every group of a row a slot of its own") {
  for (unsigned slots = 16; slots <= 1024; slots += 16) {
    auto places = tabulate(slots, [&](index_t group) { return device::spread(static_cast<unsigned>(group), slots); });
    std::sort(places.begin(), places.end());
    REQUIRE_SAME(places, tabulate(slots, [](index_t i) { return static_cast<unsigned>(i); }));
  }
}

TEST_CASE("bad offsets still give positions and segments in range") {
  rng random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto offsets = tabulate(20, [&](index_t) { return static_cast<index_t>(random()) >> below(random, 64); });
    device::ordered_offsets<const index_t*, true> view{offsets.data(), 19, 100};
    const index_t skipped = trial % 2 == 0 ? view.trim() : 0;
    REQUIRE((skipped >= 0 && view.size >= 0 && skipped + view.size <= 100));
    const index_t position = view[below(random, 20)];
    const index_t segment = view.segment_of(below(random, 100), below(random, 19), below(random, 19));
    REQUIRE((position >= 0 && position <= view.size && segment >= 0 && segment < 19));
  }
}

TEST_CASE("blocks draw as many tickets as are counted, so the last leaves the counter at zero") {
  rng random(14);
  for (int trial = 0; trial < 2000; ++trial) {
    device::tile_pacing pace;
    pace.turn_bits = trial % 8 == 7 ? device::tile_pacing::no_turns : trial % 8;
    const auto tiles = static_cast<unsigned>(any_size(random, 11));
    const auto blocks = (tiles >> pace.turn_bits) + 1 + static_cast<unsigned>(below(random, 9));
    unsigned draws = 0;
    for (unsigned block = 0; block < blocks; ++block) {
      for (unsigned tile = draws++; tile < tiles && !pace.ends_block(tile);) tile = draws++;
    }
    REQUIRE(draws > tiles);
    REQUIRE(draws == pace.count_draws(blocks, tiles));
  }
}

TEST_CASE("every size of type has a tile shape within the kernels' limits") {
  for (int acc = 1; acc <= detail::order::largest_tiled_type; ++acc) {
    for (int staged = acc <= detail::order::largest_widened_type ? 1 : acc; staged <= acc; ++staged) {
      for (const bool segmented : {false, true}) {
        CAPTURE(acc, staged, segmented);
        const device::tile_shape shape = device::shape_for(staged, acc, segmented);
        if (acc <= detail::order::largest_medium_type) {
          REQUIRE(shape.thread_vectors % 2 == 1);
          REQUIRE(shape.vector_items * acc % 4 == 0);
        }
        const int padding = device::padding_for(acc);
        REQUIRE((shape.thread_vectors >= 1 && shape.warps >= 2 && (padding == 0 || shape.vector_items == 1)));
        REQUIRE(shape.warp_tiles() <= 32);
        REQUIRE((!segmented || shape.thread_items() <= 30));
        const int records = shape.warp_tiles() * 32 * (acc + padding + (segmented ? 4 : 0));
        const int results = staged < acc ? shape.warps * shape.warp_tile_items() * acc : 0;
        REQUIRE(shape.items() * (staged + padding) + records + results + 512 + 8 * acc <=
                detail::limits::smallest_shared_memory);
      }
    }
  }
}

TEST_CASE("a scan never meets its own epoch, or untagged data, in a workspace") {
  namespace process = detail::runtime::process;
  constexpr index_t untagged = -1;
  rng random(5);
  std::vector<index_t> memory(64, untagged);
  process::workspace_history history;
  for (int scan = 0; scan < 5000; ++scan) {
    if (random() % 8 == 0) history.epoch = std::max(history.epoch, process::last_epoch - 1);
    const std::size_t tagged = random() % 48;
    const std::size_t plain = random() % 4 == 0 ? random() % 16 : 0;
    const auto at = [&](std::size_t offset) { return memory.begin() + static_cast<index_t>(offset); };
    std::fill(at(history.begin_scan(tagged, plain)), at(tagged), 0);
    REQUIRE((history.epoch > 0 && history.epoch <= process::last_epoch));
    REQUIRE(std::none_of(at(0), at(tagged), [&](index_t tag) { return tag == untagged || tag == history.epoch; }));
    std::fill(at(0), at(tagged), history.epoch);
    std::fill(at(tagged), at(tagged + plain), untagged);
  }
}
