// Turns wide keys into one bit per item. A tile's size follows its values, so a block that compared its own would read
// many times their bytes, while a short input left most SMs idle.
#pragma once

#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/scan/layout.hpp>
#include <myscan/detail/segments/keys.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A warp takes rows of 32 keys.
template <class Key>
struct key_flags_shape {
  static constexpr int threads = schedule::key_flag_threads;
  static constexpr int rows = schedule::key_flag_rows(sizeof(Key));
  static constexpr int warp_items = rows * warp_lanes;
  static constexpr int block_items = rows * threads;

  // Read in place, each member of a row's keys would pass through the L1 cache line by line.
  static constexpr bool staged = fits_tiles<Key>;
  using stage = shared_items<Key, device::padding_for(sizeof(Key))>;
  using memory =
      uint4[threads / warp_lanes][staged ? detail::ceil_div((warp_items + 1) * stage::stride, max_vector_bytes) : 1];
};

/// Writes a word for each row that has some of the `count` keys. The last key is no tail.
template <int Rows, class IsTail>
MYSCAN_DEVICE void flag_rows(unsigned* rows, int count, int lane, IsTail is_tail) {
#pragma unroll 1
  for (int row = 0; row < Rows && row * warp_lanes < count; ++row) {
    const int i = row * warp_lanes + lane;
    const unsigned bits = __ballot_sync(all_lanes, i + 1 < count && is_tail(i));
    if (lane == 0) rows[row] = bits;
  }
}

template <class Key, class Keys, class Predicate>
__global__ void key_flags_kernel(by_keys<Key, Keys, Predicate> ends, index_t size, unsigned* marks) {
  using shape = key_flags_shape<Key>;
  const int warp = device::warp_index();
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  const index_t first = index_t{blockIdx.x} * shape::block_items + index_t{warp * shape::warp_items};
  const int count = detail::items_within(size, first, shape::warp_items + 1);  // with the key after the last row
  if (threadIdx.x >= shape::threads || count == 0) return;

  unsigned* const rows = marks + first / warp_lanes;
  auto own = ends.keys + first;
  if constexpr (shape::staged) {
    auto& stages = device::dynamic_shared_memory<typename shape::memory>();
    const typename shape::stage staged{reinterpret_cast<char*>(stages[warp])};
    device::load_items<shape::warp_items + warp_lanes, Key>(staged, own, item_range{count}, lane);
    device::complete_loads();
    device::flag_rows<shape::rows>(rows, count, lane,
                                   [&](int i) { return ends.differ(staged.get(i), staged.get(i + 1)); });
  } else {
    device::flag_rows<shape::rows>(rows, count, lane, [&](int i) { return ends.differ(own[i], own[i + 1]); });
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
