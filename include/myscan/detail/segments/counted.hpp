// Keys do not number their segments, so a scan with totals or a count counts their tails. The count rides through the
// look-back with the aggregate, whose order of operations it leaves as it is.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/device/primitives/serial_scan.hpp>
#include <myscan/detail/scan/segments.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A range's aggregate, and how many segments end in it. The look-back takes it for a plain value.
template <class Held>
struct counted_value {
  Held value;
  words<index_t> count_and_flags;  // in words, so that no padding comes before it for blocks to poll

  MYSCAN_DEVICE static counted_value of(const aggregate<Held, true>& own, index_t count) {
    return {own.value, words<index_t>::of(count << segment_flag::bits | own.flags)};
  }
  MYSCAN_DEVICE index_t count() const { return count_and_flags.get() >> segment_flag::bits; }
  MYSCAN_DEVICE aggregate<Held, true> uncounted() const {
    return {value, count_and_flags.word[0] & segment_flag::mask};
  }
};

template <class Held>
using counted_aggregate = aggregate<counted_value<Held>, false>;

template <class Op>
struct counting_op {
  Op& op;

  template <class Held>
  MYSCAN_DEVICE counted_value<Held> operator()(const counted_value<Held>& left, const counted_value<Held>& right) {
    return counted_value<Held>::of(device::combine(op, left.uncounted(), right.uncounted()),
                                   left.count() + right.count());
  }
};

template <class Held, class Op>
inline constexpr bool is_built_in_op<counted_value<Held>, counting_op<Op>> = is_built_in_op<Held, Op>;

/// Only the values of a group's tiles are reduced from left to right. Their counts can be added in any order.
template <class Held>
class serial_scan<counted_aggregate<Held>> {
 public:
  template <class Op>
  MYSCAN_DEVICE counted_aggregate<Held> reduce(counting_op<Op>& counting, const counted_aggregate<Held>& own, int lane,
                                               int last) {
    const int count = device::sum_up_to(static_cast<int>(own.value.count()), lane);
    return {counted_value<Held>::of(values_.reduce(counting.op, own.value.uncounted(), lane, last),
                                    device::shuffle(count, last))};
  }

 private:
  serial_scan<aggregate<Held, true>> values_;
};

template <class Prefix>
struct counted_prefix : Prefix {
  index_t count = 0;

  template <class Op, class Held>
  MYSCAN_DEVICE void append(counting_op<Op>& counting, const counted_aggregate<Held>& next) {
    Prefix::append(counting.op, next.value.uncounted());
    count += next.value.count();
  }
};

/// The totals policy: it writes the count, and the totals if the job has a place for them.
template <class Job>
struct counted_totals : no_totals<Job> {
  using held_acc = held<typename Job::accumulator>;
  static constexpr bool reads_results = Job::has_totals;
  using tile_aggregate = counted_aggregate<held_acc>;
  using tile_op = counting_op<typename Job::op_type>;
  using tile_prefix = counted_prefix<prefix_t<Job>>;
  using no_totals<Job>::no_totals;

  template <int WarpTiles>
  struct storage {
    flag_counts<int, WarpTiles> counts;

    template <class Tile>
    MYSCAN_DEVICE void add(const Tile& tile, unsigned tails) {
      counts.add_warp_tile(tile.number, __popc(tails), tile.lane);
    }
    MYSCAN_DEVICE tile_aggregate add_up(const typename Job::aggregate_type& own, int warp_tiles, int lane) {
      return {counted_value<held_acc>::of(own, counts.add_up(warp_tiles, lane))};
    }
  };

  /// The segments that end before a warp tile, and those that end in it.
  template <class Shared, class Tile>
  MYSCAN_DEVICE static index_t count_before(const Shared& shared, const Tile& tile) {
    return (tile.place.tile > 0 ? shared.look_back.prefix.count : 0) + shared.totals.counts.before(tile.number);
  }
  template <class Shared, class Tile>
  MYSCAN_DEVICE static int count_in(const Shared& shared, const Tile& tile) {
    return shared.totals.counts.through(tile.number) - shared.totals.counts.before(tile.number);
  }

  /// Writes the number of segments, if the warp tile is the last.
  template <class Shared, class Tile>
  MYSCAN_DEVICE static void write_count(Job& job, const Shared& shared, const Tile& tile) {
    if (tile.lane != 0 || !tile.is_last()) return;
    device::write_count(job.segments.count, count_before(shared, tile) + count_in(shared, tile));
  }

  template <class Shared, class Tile, class Results>
  MYSCAN_DEVICE void after_warp_tile(Job& job, const Shared& shared, const Tile& tile,
                                     [[maybe_unused]] Results results) const {
    if constexpr (Job::has_totals) {
      __syncwarp();
      const index_t earlier = count_before(shared, tile);
      const ranked_flags<Tile::layout::thread_items> tails(flagged_segments::tails_of(tile), tile.lane);
#pragma unroll 2
      for (int row = 0; row < tails.count; row += warp_lanes) {
        const int rank = row + tile.lane;
        const int item = tails.item_of(rank);
        if (rank < tails.count) device::write_at(job.totals, earlier + rank, results.get(item));
      }
      __syncwarp();
    }
    write_count(job, shared, tile);
  }
};

/// `Segments` that the scan counts, so here the last item is a tail too. Their number goes to `count`, if given.
template <class Segments, class Count>
struct counted_segments : Segments {
  static constexpr bool counted = true;
  template <class Job>
  using totals_policy = counted_totals<Job>;

  Count count;

  template <int ThreadItems, class... Held>
  MYSCAN_DEVICE unsigned tail_flags(index_t first, index_t size, int lane, Held&... keys) {
    const unsigned tails = Segments::template tail_flags<ThreadItems>(first, size, lane, keys...);
    const int last = detail::items_within(size, first, ThreadItems * warp_lanes + 1) - 1 - lane * ThreadItems;
    return tails | (0 <= last && last < ThreadItems ? 1U << last : 0);
  }
};

template <class Segments, class Count>
inline constexpr bool is_built_in<counted_segments<Segments, Count>> = is_built_in<Segments> && is_built_in<Count>;

/// The totals of a reverse scan. Item i is the i-th from the end of as many as an earlier kernel has counted.
template <class It>
struct from_counted_end {
  It first;
  const index_t* count;

  MYSCAN_DEVICE subscript_t<It> operator[](index_t i) { return first[*count - 1 - i]; }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
