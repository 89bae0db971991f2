// Turns offsets into one bit per item. This kernel splits its work by segments and the scan by items, so neither
// suffers from a huge segment or from a crowd of empty ones.
#pragma once

#include <cuda/std/functional>

#include <myscan/detail/device/job/segment_ends.hpp>
#include <myscan/detail/launch/queue.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

inline constexpr int mark_threads = 256;
inline constexpr int marks_per_thread = 4;

/// Sets the bit of item `end - 1` for each lane that is `filled`. Lanes that meet in a word share one atomic.
MYSCAN_DEVICE void set_marks(unsigned* marks, index_t end, bool filled, int lane) {
  const index_t word = (end - 1) >> 5;
  const bool closes = word != __shfl_down_sync(all_lanes, word, 1) || lane == warp_lanes - 1;
  const summary<unsigned, true> own{filled ? 1U << ((end - 1) & 31) : 0, closes ? summary_flag::closed : 0};
  ::cuda::std::bit_or<> op;
  const unsigned bits = scan_lanes(op, own, lane, true).value;
  if (closes && bits != 0) atomicOr(marks + word, bits);
}

template <class Acc, class Ends, class Init, class Totals>
__global__ __launch_bounds__(mark_threads) void mark_kernel(Ends ends, index_t hint_count, Init init, Totals totals) {
  const index_t count = ends.offsets.count;
  const index_t first = index_t{blockIdx.x} * mark_threads * marks_per_thread + threadIdx.x;

  index_t begin[marks_per_thread];
  index_t end[marks_per_thread];
#pragma unroll
  for (int i = 0; i < marks_per_thread; ++i) {
    const index_t segment = first + index_t{i} * mark_threads;
    begin[i] = ends.offsets[smaller(segment, count)];
    end[i] = ends.offsets[smaller(segment + 1, count)];
  }
#pragma unroll
  for (int i = 0; i < marks_per_thread; ++i) {
    const index_t segment = first + index_t{i} * mark_threads;
    set_marks(ends.marks, end[i], begin[i] < end[i], static_cast<int>(threadIdx.x % warp_lanes));
    if (segment < count && begin[i] >= end[i]) write_empty_total<Acc>(totals, segment, init);
  }

  const index_t hint = index_t{blockIdx.x} * mark_threads + threadIdx.x;
  if (hint < hint_count) ends.hints[hint] = ends.offsets.segment_of(hint * Ends::hint_spacing, 0, count - 1);
}

/// Enqueues the marking, which also writes the totals of empty segments.
template <class Acc, class OrderedOffsets, class Init, class Totals>
marked_ends<OrderedOffsets> mark_offsets(queue& q, OrderedOffsets offsets, Init init, Totals totals) {
  using ends_type = marked_ends<OrderedOffsets>;
  const index_t hint_count = is_given<Totals> ? offsets.size / ends_type::hint_spacing + 2 : 0;
  const ends_type ends{offsets, q.take_zeroed<unsigned>(offsets.size / warp_lanes + 1),
                       q.take_plain<index_t>(hint_count)};
  const index_t blocks = larger(ceil_div<index_t>(offsets.count, index_t{mark_threads} * marks_per_thread),
                                ceil_div<index_t>(hint_count, mark_threads));
  if (offsets.count > 0) {
    q.launch(mark_kernel<Acc, ends_type, Init, Totals>, {blocks, mark_threads}, ends, hint_count, init, totals);
  }
  return ends;
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
