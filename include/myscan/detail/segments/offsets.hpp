// Segments by offsets. Earlier kernels turn the offsets into a bitmap of tail flags. They split their work by segments
// and the scan by items, so neither suffers from a huge segment or from a crowd of empty ones.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>
#include <myscan/detail/segments/bitmap.hpp>
#include <myscan/detail/segments/numbered.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class OrderedOffsets>
struct by_offsets : numbered_segments {
  static constexpr bool sized_on_device = true;
  static constexpr bool may_be_empty = true;

  OrderedOffsets offsets;
  unsigned* bitmap;
  index_t* hints;       // for each warp tile, the first segment that ends in it or later, if the scan needs numbers
  index_t skipped = 0;  // the items before the first segment

  MYSCAN_DEVICE index_t origin() const { return skipped; }

  template <int ThreadItems>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane) const {
    return device::load_flags<ThreadItems>(bitmap, first, size, lane);
  }

  MYSCAN_DEVICE index_t settle() {
    skipped = offsets.trim();
    return offsets.size;
  }

  template <int Capacity>
  MYSCAN_DEVICE segment_range ending_in(index_t first, int /*count*/) const {
    return {hints[first / Capacity], hints[first / Capacity + 1]};
  }
  MYSCAN_DEVICE index_t end_of(index_t segment) { return offsets[segment + 1]; }
  MYSCAN_DEVICE index_t segment_of(index_t item, segment_range range) {
    return detail::smaller(offsets.segment_of(item, range.first, range.end), offsets.count - 1);
  }
  MYSCAN_DEVICE index_t segment_after(index_t segment, index_t item, segment_range range) {
    const index_t next = detail::smaller(segment + 1, offsets.count - 1);
    return end_of(next) > item ? next : segment_of(item, {next, range.end});
  }
};

template <class Offsets, bool Reverse>
inline constexpr bool is_built_in<by_offsets<ordered_offsets<Offsets, Reverse>>> = is_built_in<Offsets>;

/// Sets the bit of item `end - 1` for each lane that is `filled`. Lanes that meet in a word share one atomic.
MYSCAN_DEVICE void set_tails(unsigned* bitmap, index_t end, bool filled, int lane) {
  const index_t word = (end - 1) >> 5;
  const bool closes = word != __shfl_down_sync(all_lanes, word, 1) || lane == warp_lanes - 1;
  const aggregate<unsigned, true> own{filled ? 1U << ((end - 1) & 31) : 0, closes ? segment_flag::closed : 0};
  cstd::bit_or<> op;
  const unsigned bits = device::scan_lanes(op, own, lane, true).value;
  if (closes && bits != 0) atomicOr(bitmap + word, bits);
}

/// Clears the bitmap, and looks up where each warp tile's segments begin.
template <class Segments>
__global__ void prepare_offsets_kernel(Segments segments, index_t vectors, index_t hint_count, int warp_tile_items) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < vectors) reinterpret_cast<uint4*>(segments.bitmap)[i] = {};
  if (i >= hint_count) return;
  segments.settle();
  segments.hints[i] = segments.offsets.first_ending_after(i * warp_tile_items);
}

/// Sets the tail flags, and writes the totals of empty segments. If the scan `Walks` through the segments of each warp
/// tile, it writes those totals itself, except in a crowd.
template <class Acc, class Op, int WarpTileItems, bool Walks, class Segments, class Init, class Totals>
__global__ __launch_bounds__(schedule::offset_threads) void offset_flags_kernel(Segments segments, Init init,
                                                                                Totals totals) {
  using schedule::offset_threads;
  using schedule::offsets_per_thread;
  segments.settle();
  const index_t count = segments.offsets.count;
  const index_t first = index_t{blockIdx.x} * offset_threads * offsets_per_thread + threadIdx.x;

  index_t begin[offsets_per_thread];
  index_t end[offsets_per_thread];
#pragma unroll
  for (int i = 0; i < offsets_per_thread; ++i) {
    const index_t segment = first + index_t{i} * offset_threads;
    begin[i] = segments.offsets[detail::smaller(segment, count)];
    end[i] = segments.offsets[detail::smaller(segment + 1, count)];
  }
#pragma unroll
  for (int i = 0; i < offsets_per_thread; ++i) {
    device::set_tails(segments.bitmap, end[i], begin[i] < end[i], static_cast<int>(threadIdx.x % warp_lanes));
  }

  if constexpr (is_given<Totals>) {
    const auto is_ours = [&](index_t at) {
      return !Walks || at == 0 || segments.template ending_in<WarpTileItems>(at - 1, 1).crowds();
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
