// The steps of a selection. A warp packs each chunk in shared memory as soon as it has arrived, the kept items first.
// Once the tile knows how many were kept before it, they leave as consecutive bytes.
//
// The output may be the input. A tile stores nothing until all before it have published their counts, by when they
// have their items. The item before a tile may be overwritten while the tile reads it, but only with itself.
#pragma once

#include <myscan/detail/device/job/selection_job.hpp>
#include <myscan/detail/device/job/totals.hpp>
#include <myscan/detail/device/tile/tile_worker.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Job, tuned_for Goal>
class select_worker : public tile_worker<Job, Goal> {
  using base = tile_worker<Job, Goal>;
  using base::chunk_items, base::first_of, base::items_of, base::for_each_chunk;
  using base::job_, base::stage_, base::tile_, base::count_, base::lane_;
  using layout = typename base::layout;
  using item = typename Job::value_type;
  using marks_type = decltype(Job::ends);
  static constexpr int run_items = layout::run_items;
  static constexpr bool partitions = is_given<decltype(Job::rejected)>;

  /// A lane's run, in its registers.
  struct run {
    packet<layout::piece_items * sizeof(item)> pieces[layout::run_pieces];

    template <class T>
    MYSCAN_DEVICE T get(int i) const {
      return pieces[i / layout::piece_items].template get<T>(i % layout::piece_items);
    }
  };

 public:
  using base::base;
  static constexpr bool prepares = !tests_items<marks_type>;
  static constexpr int lead = prepares ? schedule::lead : schedule::selection_lead;
  static constexpr bool light = false;
  static constexpr bool output_reads = base::output_reads || footprint<decltype(Job::rejected)>::gathers;

  MYSCAN_DEVICE void prepare([[maybe_unused]] int part) {
    if constexpr (prepares) {
      for_each_chunk(part, [&](int chunk, int /*count*/) {
        stage_.tails[chunk][lane_] = job_.ends.template run_tails<run_items>(first_of(chunk), job_.size, lane_);
      });
    }
  }

  MYSCAN_DEVICE void reduce(int part) {
    device::complete_loads();
    for_each_chunk(part, [&](int chunk, int count) {
      run own;
#pragma unroll
      for (int i = 0; i < layout::run_pieces; ++i) {
        own.pieces[i] = items_of(chunk).template piece<layout::piece_items>(lane_ * layout::run_pieces + i);
      }
      pack(chunk, own, marks_of(chunk, own, count - lane_ * run_items));
    });
  }

  MYSCAN_DEVICE void publish() {
    base::publish_summary({stage_.counts.add_up(detail::ceil_div<int>(count_, chunk_items), lane_)});
  }

  MYSCAN_DEVICE void exchange(int warp) {
    if (warp == 0) publish();
    if (warp == 1) base::find_prefix();
  }

  MYSCAN_DEVICE void finish(int part, typename base::warp_memory& /*memory*/) {
    for_each_chunk(part, [&](int chunk, int count) {
      const index_t earlier = (tile_ > 0 ? stage_.tile_prefix.sum.value : 0) + stage_.counts.before(chunk);
      const int kept = stage_.counts.in(chunk);
      store(job_.out, earlier, chunk, 0, kept);
      store(job_.rejected, first_of(chunk) - earlier, chunk, kept, count - kept);
      if (lane_ == 0 && first_of(chunk) + count == job_.size) device::write_count(job_.totals, earlier + kept);
    });
  }

 private:
  /// The marks of a run, of which the first `valid` items are real.
  MYSCAN_DEVICE unsigned marks_of([[maybe_unused]] int chunk, [[maybe_unused]] const run& own,
                                  [[maybe_unused]] int valid) {
    unsigned marks = 0;
    if constexpr (prepares) {
      marks = stage_.tails[chunk][lane_];
    } else if constexpr (!marks_type::compares) {
#pragma unroll
      for (int i = 0; i < run_items; ++i) {
        if (i < valid && job_.ends.keeps(own.template get<item>(i))) marks |= 1U << i;
      }
    } else {
      // The chunk before is another warp's, which may not have it yet.
      const bool follows = lane_ > 0 || first_of(chunk) > 0;
      words<item> previous{};
      if (lane_ > 0) {
        device::insert(previous, items_of(chunk).template piece<1>(lane_ * run_items - 1));
      } else if (follows) {
        previous = words<item>::of(device::read_as<item, item>(job_.in, first_of(chunk) - 1));
      }
#pragma unroll
      for (int i = 1; i < run_items; ++i) {
        if (i < valid && job_.ends.keeps(own.template get<item>(i - 1), own.template get<item>(i))) marks |= 1U << i;
      }
      if (valid > 0 && (!follows || job_.ends.keeps(previous.get(), own.template get<item>(0)))) marks |= 1U;
    }
    return marks;
  }

  MYSCAN_DEVICE void pack(int chunk, const run& own, unsigned marks) {
    using bits = packet<sizeof(item)>;
    const int through = stage_.counts.add_chunk(chunk, marks, lane_);  // by when all lanes have their runs
    int kept = through - __popc(marks);
    [[maybe_unused]] int rejected = partitions ? device::shuffle(through, warp_lanes - 1) + lane_ * run_items - kept : 0;
#pragma unroll
    for (int i = 0; i < run_items; ++i) {
      if constexpr (partitions) {
        items_of(chunk).template piece<1>((marks >> i & 1) != 0 ? kept++ : rejected++) = own.template get<bits>(i);
      } else if ((marks >> i & 1) != 0) {
        items_of(chunk).template piece<1>(kept++) = own.template get<bits>(i);
      }
    }
  }

  /// Writes `count` of the chunk's items, from its `offset` on, to `out + place`.
  template <class Out>
  MYSCAN_DEVICE void store([[maybe_unused]] Out& out, [[maybe_unused]] index_t place, [[maybe_unused]] int chunk,
                           [[maybe_unused]] int offset, [[maybe_unused]] int count) {
    if constexpr (is_given<Out>) {
      if (count > 0) device::store_some<chunk_items>(out + place, items_of(chunk), offset, count, lane_);
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
