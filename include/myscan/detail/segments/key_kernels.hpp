// Kernels that turn keys into a bitmap of tail flags, ahead of the scan.
//
// Wide keys take this way. A tile's size follows its values, so a block that compared its own keys would read many
// times the bytes of those, while a short input left most SMs idle.
#pragma once

#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/segments/bitmap.hpp>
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

  // Keys are staged in shared memory. Read in place, a row's cache lines would be fetched again for each member.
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
__global__ void key_flags_kernel(by_keys<Key, Keys, Predicate> segments, index_t size, unsigned* bitmap) {
  using shape = key_flags_shape<Key>;
  const int warp = device::warp_index();
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  const index_t first = index_t{blockIdx.x} * shape::block_items + index_t{warp * shape::warp_items};
  const int count = detail::items_within(size, first, shape::warp_items + 1);  // with the key after the last row
  if (threadIdx.x >= shape::threads || count == 0) return;

  unsigned* const rows = bitmap + first / warp_lanes;
  auto own = segments.keys + first;
  if constexpr (shape::staged) {
    auto& stages = device::dynamic_shared_memory<typename shape::memory>();
    const typename shape::stage staged{reinterpret_cast<char*>(stages[warp])};
    device::load_items<shape::warp_items + warp_lanes, Key>(staged, own, item_range{count}, lane);
    device::complete_loads();
    device::flag_rows<shape::rows>(rows, count, lane,
                                   [&](int i) { return segments.differ(staged.get(i), staged.get(i + 1)); });
  } else {
    device::flag_rows<shape::rows>(rows, count, lane, [&](int i) { return segments.differ(own[i], own[i + 1]); });
  }
}

/// Saves the tail flags of `segments` in a bitmap, which may be their own, and adds their number to `count`. A thread
/// takes the items of one word.
template <class Segments>
__global__ void count_tails_kernel(Segments segments, index_t size, unsigned* bitmap, index_t* count) {
  const index_t word = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto lane = static_cast<int>(threadIdx.x % warp_lanes);
  const index_t first = (word - lane) * warp_lanes;
  if (first >= size) return;
  const unsigned tails = segments.template tail_flags<warp_lanes>(first, size, lane);
  if (word * warp_lanes < size) bitmap[word] = tails;
  const int through = device::sum_up_to(__popc(tails), lane);
  if (lane == warp_lanes - 1 && through > 0) {
    ::cuda::atomic_ref<index_t, ::cuda::thread_scope_device>(*count).fetch_add(through, ::cuda::memory_order_relaxed);
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
