// Properties of the tiles and warp tiles of a scan along an axis.
#include <myscan/detail/axis/row_packing.hpp>

#include "../support/data.hpp"

using namespace test;
namespace detail = myscan::detail;
namespace device = detail::device;
namespace order = detail::order;

namespace {

device::axis::tiling tiles_of(detail::column_segments shape, index_t slices, device::axis::tile_limits limits) {
  return device::axis::tiling_for(shape, slices * shape.length * shape.stride, limits, {limits.item_bytes});
}

device::axis::tile_limits random_limits(rng& random) {
  const auto bytes = static_cast<int>(random() % 2 == 0 ? 1 << below(random, 6) : 1 + below(random, 32));
  return device::axis::tile_limits::of(1 + static_cast<int>(below(random, bytes)), bytes);
}

}  // namespace

TEST_CASE("a small divisor is exact") {
  rng random(5);
  int faults = 0;
  for (int divisor = 1; divisor < 1 << 15; ++divisor) {
    const int multiple = ((1 << 15) - 1) / divisor * divisor;
    for (const int number : {0, multiple - 1, multiple, (1 << 15) - 1, static_cast<int>(below(random, 1 << 15))}) {
      faults += detail::small_divisor(divisor).into(number) != number / divisor ? 1 : 0;
    }
  }
  REQUIRE(faults == 0);
}

TEST_CASE("columns partition the shapes that divide the input") {
  rng random(4);
  for (int trial = 0; trial < 300; ++trial) {
    const detail::column_segments shape{1 + below(random, 9), 1 + below(random, 9)};
    const index_t size = below(random, 5) * shape.length * shape.stride;
    std::vector<int> visits(size);
    for (index_t column = 0; column < size / shape.length; ++column) {
      for (index_t row = 0; row < shape.length; ++row) ++visits.at(shape.start_of(column) + row * shape.stride);
    }
    REQUIRE_SAME(visits, std::vector<int>(size, 1));
    REQUIRE(shape.divides(size));
    REQUIRE(shape.divides(size + 1) == (shape.length * shape.stride == 1));
  }
  REQUIRE_FALSE(detail::column_segments{index_t{1} << 32, index_t{1} << 32}.divides(index_t{1} << 40));
}

TEST_CASE("warp tiles fit their memory, and cover every item once") {
  rng random(6);
  for (int trial = 0; trial < 3000; ++trial) {
    const index_t stride = 2 + any_size(random, 12);
    const detail::column_segments shape{1 + std::min(any_size(random, 14), 20'000 / stride), stride};
    const index_t slices = 1 + std::min(any_size(random, 10), 20'000 / stride / shape.length);
    const device::axis::tile_limits limits = random_limits(random);
    const device::axis::tiling tiles = tiles_of(shape, slices, limits);
    CAPTURE(shape.length, stride, slices, limits.item_bytes, limits.width);

    std::vector<int> visits(slices * shape.length * stride);
    bool sound = true;
    for (index_t number = 0; number < tiles.count() * order::axis_warps; ++number) {
      const device::axis::warp_tile p =
          tiles.warp_tile_of(number / order::axis_warps, static_cast<int>(number % order::axis_warps));
      if (p.slices == 0) continue;
      const index_t row = (index_t{p.block_tile} * order::axis_warps + p.place) * tiles.warp_rows();
      sound &= p.first == shape.start_of(p.column) + row * stride;
      sound &= (p.rows_on == p.rows) == (row + p.rows == shape.length);
      sound &= (p.slices - 1) * tiles.slice_pitch + p.rows * tiles.row_pitch <= limits.items;
      sound &=
          shape.length <= tiles.thread_rows || p.slices * tiles.column_threads * tiles.width <= limits.thread_tiles;
      sound &= tiles.tile_warps == 1 || (p.width <= limits.width && p.slices == 1);
      for (index_t line = 0; line < index_t{p.slices} * p.rows; ++line) {
        for (int column = 0; column < p.width; ++column) ++visits.at(p.first + line * stride + column);
      }
    }
    REQUIRE(sound);
    REQUIRE_SAME(visits, std::vector<int>(visits.size(), 1));
  }
}

TEST_CASE("rows fit their warps, and those that are read in vectors start at whole ones") {
  rng random(9);
  int padded = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const int bytes = 1 << below(random, 4);
    const int vector = 16 / bytes;
    const int capacity = 32 * 7 * vector;
    const int most_warps = 2 << below(random, 3);
    const auto length = static_cast<int>(1 + any_size(random, 14) % (index_t{most_warps} * capacity));
    using device::axis::row_access;
    auto access = static_cast<row_access>(below(random, 4));
    if (access == row_access::vectors && length % vector != 0) access = row_access::bytes;
    const auto p = device::axis::pack_rows(5000, length, 7 * vector, most_warps, {bytes, vector}, access);
    CAPTURE(bytes, length, access, most_warps);
    const bool in_vectors = p.vectors == device::axis::vectorized::all_items;
    padded += p.pitch > length ? 1 : 0;
    bool sound = !in_vectors || p.warp_rows == 1 || p.pitch % vector == 0;
    sound &= p.warp_rows >= p.round_rows && p.round_rows * p.row_threads <= 32 && p.pitch >= length;
    sound &= p.row_threads * 7 * vector * p.row_warps >= length && p.block_warps <= most_warps;
    sound &= p.row_warps > 1 ? p.warp_rows == 1 : p.warp_rows * p.pitch <= capacity;
    sound &= p.pitch == length || access == row_access::pitched ||
             (access == row_access::vectors && length + p.gap_vectors * vector == p.pitch);
    sound &= p.warp_rows * p.pitch * bytes + 16 <= p.room &&
             p.block_bytes() <= most_warps * device::axis::row_room(capacity * bytes);
    REQUIRE(sound);
  }
  REQUIRE(padded > 100);
}

TEST_CASE("a row's first whole vector is aligned") {
  for (const int bytes : {1, 2, 4, 8}) {
    const int vector = 16 / bytes;
    for (int address = 64; address < 128; address += bytes) {
      const int skipped = device::axis::items_before_vector(address, bytes, vector);
      REQUIRE((skipped >= 0 && skipped < vector && (address + skipped * bytes) % 16 == 0));
    }
  }
}

TEST_CASE("the thread tiles of a warp tile are taken once each, and those that others follow come first") {
  rng random(10);
  for (int trial = 0; trial < 3000; ++trial) {
    const detail::column_segments shape{1 + any_size(random, 12), 2 + any_size(random, 8)};
    const device::axis::tiling tiles = tiles_of(shape, 1000, random_limits(random));
    const auto slices = static_cast<int>(1 + below(random, tiles.warp_slices));
    const int count = slices * tiles.column_threads * tiles.width;
    CAPTURE(shape.length, shape.stride, slices);
    std::vector<int> visits(count);
    bool sound = true;
    for (int i = 0; i < count; ++i) {
      const device::axis::thread_tile s = tiles.thread_tile_of(i, slices);
      ++visits.at(s.number);
      sound &= s.slice < slices && (s.place == tiles.column_threads - 1) == (i >= count - slices * tiles.width);
    }
    REQUIRE(sound);
    REQUIRE_SAME(visits, std::vector<int>(count, 1));
  }
}

TEST_CASE("thread tiles and warp tiles end at the same rows, whatever the length and the slices") {
  rng random(7);
  for (int trial = 0; trial < 20'000; ++trial) {
    const index_t stride = 2 + any_size(random, 14);
    const index_t length = 1 + any_size(random, 20);
    const device::axis::tile_limits limits = random_limits(random);
    const device::axis::tiling endless = tiles_of({index_t{1} << 30, stride}, 1, limits);
    const device::axis::tiling tiles = tiles_of({length, stride}, 1 + any_size(random, 10), limits);
    CAPTURE(length, stride, limits.item_bytes);
    REQUIRE((tiles.thread_rows == endless.thread_rows &&
             (tiles.column_threads == endless.column_threads || length <= tiles.warp_rows())));
  }
}

TEST_CASE("the aggregates of columns take no more of their memory than the guarantees state") {
  for (int bytes = 1; bytes <= order::largest_column_type; ++bytes) {
    const auto limits = device::axis::tile_limits::of(bytes, bytes);
    const int node_bytes = 8 * detail::ceil_div(bytes, 4) * limits.width;
    double largest = 0;
    for (index_t stride = 2; stride < 300; ++stride) {
      for (index_t length = 1; length < 1 << 16; length += length / 30 + 1) {
        const auto scratch = static_cast<double>(tiles_of({length, stride}, 1, limits).count_nodes() * node_bytes);
        largest = std::max(largest, scratch / static_cast<double>(length * stride * bytes));
      }
    }
    CAPTURE(bytes);
    REQUIRE(largest < (bytes <= 4 ? 0.04 : (bytes <= 16 ? 0.08 : 0.17)));
  }
}

TEST_CASE("the tiles of a batch count from the start of each row") {
  rng random(8);
  for (int trial = 0; trial < 1000; ++trial) {
    const auto tile_items = static_cast<int>(1 + any_size(random, 14));
    const index_t length = 1 + any_size(random, 24);
    const auto tiles = static_cast<unsigned>(detail::ceil_div<index_t>(length, tile_items));
    const index_t item = below(random, 60 * length);
    const index_t own = item % length / tile_items;
    const device::tile_place place =
        device::axis::place_in_rows(item / length * tiles + own, tile_items, length, tiles);
    REQUIRE((place.row == item / length && place.tile == own && place.first == item - item % length % tile_items &&
             place.end == (item / length + 1) * length));
  }
}
