// Turns offsets into one bit per item. This kernel splits its work by segments and the scan by items, so neither
// suffers from a huge segment or from a crowd of empty ones.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/segments/keys.hpp>
#include <myscan/detail/segments/numbered.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Sets the bit of item `end - 1` for each lane that is `filled`. Lanes that meet in a word share one atomic.
MYSCAN_DEVICE void set_tails(unsigned* marks, index_t end, bool filled, int lane) {
  const index_t word = (end - 1) >> 5;
  const bool closes = word != __shfl_down_sync(all_lanes, word, 1) || lane == warp_lanes - 1;
  const aggregate<unsigned, true> own{filled ? 1U << ((end - 1) & 31) : 0, closes ? segment_flag::closed : 0};
  cstd::bit_or<> op;
  const unsigned bits = device::scan_lanes(op, own, lane, true).value;
  if (closes && bits != 0) atomicOr(marks + word, bits);
}

/// Clears the marks, and looks up where each warp tile's segments begin.
template <class Segments>
__global__ void prepare_offsets_kernel(Segments ends, index_t vectors, index_t hint_count, int warp_tile_items) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < vectors) reinterpret_cast<uint4*>(ends.marks)[i] = {};
  if (i >= hint_count) return;
  ends.settle();
  ends.hints[i] = ends.offsets.first_ending_after(i * warp_tile_items);
}

/// Also writes the totals of empty segments, but if the scan `Walks` through a warp tile's segments, not those.
template <class Acc, class Op, int WarpTileItems, bool Walks, class Segments, class Init, class Totals>
__global__ __launch_bounds__(schedule::offset_threads) void offset_flags_kernel(Segments ends, Init init,
                                                                                Totals totals) {
  using schedule::offset_threads;
  using schedule::offsets_per_thread;
  ends.settle();
  const index_t count = ends.offsets.count;
  const index_t first = index_t{blockIdx.x} * offset_threads * offsets_per_thread + threadIdx.x;

  index_t begin[offsets_per_thread];
  index_t end[offsets_per_thread];
#pragma unroll
  for (int i = 0; i < offsets_per_thread; ++i) {
    const index_t segment = first + index_t{i} * offset_threads;
    begin[i] = ends.offsets[detail::smaller(segment, count)];
    end[i] = ends.offsets[detail::smaller(segment + 1, count)];
  }
#pragma unroll
  for (int i = 0; i < offsets_per_thread; ++i) {
    device::set_tails(ends.marks, end[i], begin[i] < end[i], static_cast<int>(threadIdx.x % warp_lanes));
  }

  if constexpr (is_given<Totals>) {
    const auto is_ours = [&](index_t at) {
      return !Walks || at == 0 || ends.template ending_in<WarpTileItems>(at - 1, 1).crowds();
    };
    // A crowd is longer than a block's share of the segments, so it would hold the first or the last of them.
    static_assert(schedule::crowd >= offset_threads * offsets_per_thread);
    const bool at_edge = threadIdx.x == 0 || threadIdx.x == offset_threads - 1;
    if (__syncthreads_or(at_edge && is_ours(threadIdx.x == 0 ? end[0] : end[offsets_per_thread - 1])) == 0) return;
#pragma unroll
    for (int i = 0; i < offsets_per_thread; ++i) {
      const index_t segment = first + index_t{i} * offset_threads;
      if (segment < count && begin[i] >= end[i] && is_ours(end[i])) {
        device::write_empty_total<Acc, Op>(totals, segment, init);
      }
    }
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
