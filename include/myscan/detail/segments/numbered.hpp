// Segments whose numbers follow from positions. They can have totals, and inits of their own.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/scan/segments.hpp>
#include <myscan/detail/segments/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// The init policy where each segment has its own. A thread looks up the segment of its first item, and steps to the
/// next at each tail.
template <class Job>
struct segment_inits : no_init<Job> {
  using acc = typename Job::accumulator;
  static constexpr bool is_constant = false;

  class cursor {
   public:
    held<acc> value = device::placeholder<held<acc>>();

    MYSCAN_DEVICE cursor(Job& job, index_t first, segment_range range) : job_(job), first_(first), range_(range) {
      enter(job.segments.segment_of(first, range));
    }

    MYSCAN_DEVICE const held<acc>& after(int i) {
      if (first_ + i + 1 < job_.size) enter(job_.segments.segment_after(segment_, first_ + i + 1, range_));
      return value;
    }

   private:
    MYSCAN_DEVICE void enter(index_t segment) {
      segment_ = segment;
      value = device::hold_init<acc>(job_.init, segment);
    }

    Job& job_;
    index_t first_;
    segment_range range_;
    index_t segment_ = 0;
  };

  template <class Tile>
  MYSCAN_DEVICE cursor for_thread(Job& job, const Tile& tile) const {
    return {job, tile.first() + tile.thread_first(),
            job.segments.template ending_in<Tile::capacity>(tile.first(), tile.count)};
  }
};

/// The totals policy. A warp picks the totals of the segments that end in its warp tile from the results.
template <class Job>
class numbered_totals : public no_totals<Job> {
  static constexpr bool may_be_empty = Job::segments_type::may_be_empty;

 public:
  static constexpr bool reads_results = true;

  /// The range arrives while the warp tile is scanned.
  template <class Tile>
  MYSCAN_DEVICE numbered_totals(Job& job, const Tile& tile)
      : no_totals<Job>(job, tile), range_(job.segments.template ending_in<Tile::capacity>(tile.first(), tile.count)) {}

  template <class Shared, class Tile, class Results>
  MYSCAN_DEVICE void after_warp_tile(Job& job, const Shared& /*shared*/, const Tile& tile, Results results) const {
    __syncwarp();
    if (may_be_empty && range_.crowds()) {
      write_own(job, tile, results, [&](int item) { return job.segments.segment_of(tile.first() + item, range_); });
    } else if (!may_be_empty || !write_few(job, tile, results)) {
      walk_through_segments(job, tile, results);
    }
    __syncwarp();
  }

 private:
  /// Each lane writes the totals of its own tails. In a crowd, an earlier kernel has written those of empty segments.
  template <class Tile, class Results, class SegmentOf>
  MYSCAN_DEVICE static void write_own(Job& job, const Tile& tile, Results results, SegmentOf segment_of) {
    for (unsigned tails = flagged_segments::tails_of(tile); tails != 0; tails &= tails - 1) {
      const int item = tile.thread_first() + __ffs(static_cast<int>(tails)) - 1;
      if (item < tile.count) device::write_at(job.totals, segment_of(item), results.get(item));
    }
  }

  /// Does so if the segments are few and none is empty. Their ranks then number them, which saves the wait for offsets.
  template <class Tile, class Results>
  MYSCAN_DEVICE bool write_few(Job& job, const Tile& tile, Results results) const {
    if (range_.end - range_.first > schedule::few_totals) return false;
    const ranked_flags<Tile::layout::thread_items> tails(flagged_segments::tails_of(tile), tile.lane);
    if (tails.count != range_.end - range_.first) return false;
    index_t next = range_.first + tails.before;
    write_own(job, tile, results, [&](int /*item*/) { return next++; });
    return true;
  }

  /// Lanes take neighbouring segments, empty ones too, so that their stores fill whole sectors.
  template <class Tile, class Results>
  MYSCAN_DEVICE void walk_through_segments(Job& job, const Tile& tile, Results results) const {
    constexpr int batch = schedule::totals_batch;
    const auto segments = static_cast<int>(detail::larger<index_t>(range_.end - range_.first, 0));
    int last_end = 0;  // of the row before. All ends here count from the warp tile's first item.
#pragma unroll 1
    for (int row = 0; row < segments; row += batch * warp_lanes) {
      int ends[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const index_t segment = range_.first + detail::smaller(row + i * warp_lanes + tile.lane, segments - 1);
        ends[i] = detail::items_within(job.segments.end_of(segment), tile.first(), tile.count);
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const int begin = __shfl_sync(all_lanes, tile.lane == warp_lanes - 1 ? last_end : ends[i], tile.lane - 1);
        const int segment = row + i * warp_lanes + tile.lane;
        last_end = ends[i];
        if (segment >= segments) continue;
        if (begin < ends[i]) {
          device::write_at(job.totals, range_.first + segment, results.get(ends[i] - 1));
        } else if constexpr (may_be_empty) {
          device::write_empty_total<typename Job::accumulator, typename Job::op_type>(job.totals,
                                                                                      range_.first + segment, job.init);
        }
      }
    }
  }

  segment_range range_;
};

/// A kind that derives from this has `tail_flags`, says whether its segments `may_be_empty`, and answers:
///
///   ending_in<Capacity>(first, count)     the range of segments that end in a warp tile
///   end_of(segment)                       the position after its last item
///   segment_of(item, range)               for an item of that warp tile, or the one after it
///   segment_after(segment, item, range)   for such an item that follows the last of `segment`
struct numbered_segments : flagged_segments {
  static constexpr bool numbered = true;
  template <class Job>
  using init_policy = cstd::conditional_t<is_init_sequence<decltype(Job::init)>, segment_inits<Job>, common_init<Job>>;
  template <class Job>
  using totals_policy = cstd::conditional_t<Job::has_totals, numbered_totals<Job>, no_totals<Job>>;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
