// The steps of a selection. A warp packs each warp tile in shared memory as soon as it has arrived, the kept items
// first. Once the tile knows how many were kept before it, they leave as consecutive bytes.
//
// The output may be the input. A tile stores nothing until all before it have published their counts, by when they
// have their items. The item before a tile may be overwritten while the tile reads it, but only with itself. The
// item after it is read as a scan reads the next key.
#pragma once

#include <myscan/detail/device/tile/part.hpp>
#include <myscan/detail/segments/numbered.hpp>
#include <myscan/detail/select/job.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class select_agent : public tile_agent<Job, Goal> {
  using base = tile_agent<Job, Goal>;
  using base::job_, base::stage_, base::tile_, base::count_, base::lane_;
  using base::warp_tile_items, base::first_of, base::items_of, base::for_each_warp_tile;
  using layout = typename base::layout;
  using run = typename base::run;
  using item = typename Job::value_type;
  using marks_type = decltype(Job::ends);
  static constexpr int thread_items = layout::thread_items;
  static constexpr bool saves_marks = cstd::is_same_v<decltype(Job::second), by_bitmap>;
  static constexpr bool partitions = is_given<decltype(Job::second)> && !Job::measures && !saves_marks;
  static constexpr bool tests_alone = is_instance_of<item_test, marks_type>;
  static constexpr bool prepares = !tests_items<marks_type>;

 public:
  using base::base;

  MYSCAN_DEVICE void prepare() {
    if constexpr (prepares) {
      for_each_warp_tile([&](int warp_tile, int /*count*/) {
        base::state_of(warp_tile).tails[lane_] =
            job_.ends.template tail_flags<thread_items>(first_of(warp_tile), job_.size, lane_);
      });
    }
  }

  MYSCAN_DEVICE void reduce() {
    for_each_warp_tile([&](int warp_tile, int count) {
      const int valid = count - lane_ * thread_items;
      const bool is_short = tests_alone && count < warp_tile_items;
      unsigned marks = is_short ? marks_in_place(warp_tile, valid) : 0;
      run own(items_of(warp_tile), lane_);
      if (!is_short) marks = marks_of(warp_tile, own, valid);
      asm("" : "+r"(marks));  // or the compiler keeps the word as it was after each item, in as many registers
      pack(warp_tile, own, marks);
      if constexpr (saves_marks) job_.second.template store<thread_items>(first_of(warp_tile), count, marks, lane_);
    });
  }

  MYSCAN_DEVICE void exchange(int warps) {
    if (base::part_ == 0) publish();
    base::find_prefix(warps);
  }

  MYSCAN_DEVICE void finish() {
    for_each_warp_tile([&](int warp_tile, int count) {
      auto before = in_input(stage_.counts.before(warp_tile));
      if (tile_ > 0) before = stage_.tile_prefix.sum.value + before;
      const index_t earlier = count_in(before);
      const int kept = count_in(stage_.counts.through(warp_tile)) - count_in(stage_.counts.before(warp_tile));
      store(job_.out, earlier, warp_tile, 0, kept);
      if constexpr (partitions) store(job_.second, first_of(warp_tile) - earlier, warp_tile, kept, count - kept);
      if constexpr (Job::measures) {
        if (kept > 0) store_lengths(warp_tile, before);
      }
      if (lane_ == 0 && first_of(warp_tile) + count == job_.size) device::write_count(job_.totals, earlier + kept);
    });
  }

 private:
  MYSCAN_DEVICE void publish() {
    base::publish_aggregate({in_input(stage_.counts.add_up(detail::ceil_div<int>(count_, warp_tile_items), lane_))});
  }

  template <class Count>
  MYSCAN_DEVICE static auto count_in(const Count& sum) {
    if constexpr (Job::measures) {
      return sum.count;
    } else {
      return sum;
    }
  }

  /// A sum within the tile, as tiles exchange it.
  MYSCAN_DEVICE typename Job::aggregate_type::value_type in_input(const typename Job::count_type& sum) const {
    if constexpr (Job::measures) {
      return {sum.count, sum.count > 0 ? first_of(0) + sum.end : 0};
    } else {
      return sum;
    }
  }

  /// The marks of a run, of which the first `valid` items are real.
  MYSCAN_DEVICE unsigned marks_of([[maybe_unused]] int warp_tile, [[maybe_unused]] run& own,
                                  [[maybe_unused]] int valid) {
    if constexpr (prepares) {
      return base::state_of(warp_tile).tails[lane_];
    } else if constexpr (is_instance_of<run_test, marks_type>) {
      return edges_of(warp_tile, own, valid);
    } else {
      unsigned marks = 0;
#pragma unroll
      for (int i = 0; i < thread_items; ++i) {
        if (keeps(own, i)) marks |= 1U << i;
      }
      return marks;
    }
  }

  /// Those of a short warp tile, so that the unrolled loop needs no guard to keep stale items from the predicate.
  MYSCAN_DEVICE unsigned marks_in_place([[maybe_unused]] int warp_tile, [[maybe_unused]] int valid) {
    unsigned marks = 0;
    if constexpr (tests_alone) {
      const auto items = items_of(warp_tile).from(lane_ * thread_items);
#pragma unroll 1
      for (int i = 0; i < detail::smaller(valid, int{thread_items}); ++i) {
        item tested = items.get(i);
        if (job_.ends.keeps(tested)) marks |= 1U << i;
        items.template vector<1>(i) = device::extract<byte_vector<sizeof(item)>>(words<item>::of(tested));
      }
      __syncwarp();
    }
    return marks;
  }

  /// What the predicate does to its item reaches the output, as under Thrust.
  MYSCAN_DEVICE bool keeps(run& own, int i) {
    item tested = own.template get<item>(i);
    const auto before = words<item>::of(tested);
    const bool kept = job_.ends.keeps(tested);
    // Where the predicate only reads, the compiler drops this comparison. It would not drop the packing of a byte.
    if (sizeof(item) >= 4 || words<item>::of(tested).word[0] != before.word[0]) own.set(i, tested);
    return kept;
  }

  /// Marks the items that differ from the one before them, or from the one after.
  MYSCAN_DEVICE unsigned edges_of(int warp_tile, const run& own, int valid) {
    constexpr bool last = marks_type::keeps_last;
    const int beside = lane_ * thread_items + (last ? thread_items : -1);
    const index_t position = first_of(warp_tile) + beside;
    const bool has_neighbour = valid > 0 && position >= 0 && position < job_.size;
    words<item> neighbour{};
    if (beside >= 0 && beside < warp_tile_items) {
      device::insert(neighbour, items_of(warp_tile).template vector<1>(beside));
    } else if (has_neighbour) {
      neighbour = words<item>::of(device::read_as<item, item>(job_.in, position));  // its warp may not have it yet
    }

    unsigned marks = 0;
#pragma unroll
    for (int i = 1; i < thread_items; ++i) {
      if (i < valid && job_.ends.differ(own.template get<item>(i - 1), own.template get<item>(i))) {
        marks |= 1U << (last ? i - 1 : i);
      }
    }
    const bool differs =
        !has_neighbour || (last ? job_.ends.differ(own.template get<item>(thread_items - 1), neighbour.get())
                                : job_.ends.differ(neighbour.get(), own.template get<item>(0)));
    if (valid > 0 && differs) marks |= 1U << (last ? detail::smaller(valid, thread_items) - 1 : 0);
    return marks;
  }

  MYSCAN_DEVICE void pack(int warp_tile, const run& own, unsigned marks) {
    using bits = byte_vector<sizeof(item)>;
    typename Job::count_type counted{};
    if constexpr (Job::measures) {
      base::state_of(warp_tile).tails[lane_] = marks;
      if (marks != 0)
        counted = {__popc(marks), warp_tile * warp_tile_items + lane_ * thread_items + cstd::bit_width(marks)};
    } else {
      counted = __popc(marks);
    }
    const int through =
        count_in(stage_.counts.add_warp_tile(warp_tile, counted, lane_));  // by when all lanes have their runs
    const int before = through - __popc(marks);
    auto kept = items_of(warp_tile).from(before);
    auto rejected = items_of(warp_tile).from(
        partitions ? device::shuffle(through, warp_lanes - 1) + lane_ * thread_items - before : 0);
#pragma unroll
    for (int i = 0; i < thread_items; ++i) {
      if ((marks >> i & 1) != 0) {
        kept.push(own.template get<bits>(i));
      } else if (partitions) {
        rejected.push(own.template get<bits>(i));
      }
    }
  }

  MYSCAN_DEVICE void store_lengths(int warp_tile, count_and_end<index_t> before) {
    const ranked_flags<thread_items> marks(base::state_of(warp_tile).tails[lane_], lane_);
    int last_end = 0;  // of the row before
#pragma unroll 2
    for (int row = 0; row < marks.count; row += warp_lanes) {
      const int rank = row + lane_;
      const int end = marks.item_of(rank) + 1;
      const int begin = device::shuffle(lane_ == warp_lanes - 1 ? last_end : end, lane_ - 1);
      const index_t outside = rank == 0 ? first_of(warp_tile) - before.end : 0;
      if (rank < marks.count) job_.second.write(before.count + rank, outside + end - begin);
      last_end = end;
    }
  }

  /// Writes `count` of the warp tile's items, from its `offset` on, to `out + place`.
  template <class Out>
  MYSCAN_DEVICE void store([[maybe_unused]] Out& out, [[maybe_unused]] index_t place, [[maybe_unused]] int warp_tile,
                           [[maybe_unused]] int offset, [[maybe_unused]] int count) {
    if constexpr (is_given<Out>) {
      if (count > 0) device::store_packed<warp_tile_items>(out + place, items_of(warp_tile), offset, count, lane_);
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
