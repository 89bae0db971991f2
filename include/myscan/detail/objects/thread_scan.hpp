// A thread's items, which move only by their own copy operations. Threads reduce their items into slots, the block
// scans the slots, and each thread scans its items from its slot.
#pragma once

#include <myscan/detail/objects/slots.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// All lanes of a warp must construct this, and scan, together.
template <class Job>
class thread_scan {
  using acc = typename Job::accumulator;
  using op_type = typename Job::op_type;
  using in_type = decltype(cstd::declval<Job&>().in + index_t{});
  using out_type = decltype(cstd::declval<Job&>().out + index_t{});
  using block_type = block_slots<acc>;
  static constexpr int thread_items = shape<acc>::thread_items;

  // Items that are not staged could reach the operator in registers, where the compiler would fuse its arithmetic with
  // an iterator's. The bits would then depend on the kind of iterator.
  static constexpr bool plain_input = !calls_user_code<in_type> && cstd::is_same_v<typename Job::value_type, acc>;
  static constexpr bool plain_output = !calls_user_code<out_type>;

 public:
  /// The thread's items start at `first` in the job's input, `rest` items before an end that `width` neighbouring
  /// threads share. Bit i of `tails` says that its item i ends a segment.
  MYSCAN_DEVICE thread_scan(Job& job, op_type& op, block_type block, index_t first, index_t rest, int width,
                            unsigned tails)
      : job_(job),
        op_(op),
        spare_(block.spare),
        first_(first),
        rest_(rest),
        count_(detail::items_within(rest, 0, thread_items)),
        lanes_(detail::smaller(width, warp_lanes)),
        tails_(tails) {
    for_each_staged(job_.in, first_, [](acc* item, in_type& in, int i) {
      objects::construct_item<typename Job::value_type>(item, in, i);
    });
  }

  MYSCAN_DEVICE ~thread_scan() {
    for_each_staged(job_.in, first_, [](acc* item, in_type& /*in*/, int /*i*/) { item->~acc(); });
  }
  thread_scan(const thread_scan&) = delete;
  thread_scan& operator=(const thread_scan&) = delete;

  /// Fills a slot. A thread with too few items is the last, and leaves it vacant.
  MYSCAN_DEVICE void reduce(slot<acc> target) const {
    *target.flags = count_ == thread_items ? device::flags_of_items(tails_, thread_items) : vacant;
    if (count_ < thread_items) return;
    objects::variable<acc> sum(spare_, 0, [&](acc* place) { construct_item(place, 0); });
#pragma unroll 1
    for (int i = 1; i < thread_items; ++i) {
      objects::variable<acc> item(spare_, 1, [&](acc* place) { construct_item(place, i); });
      extend(*sum, *item, !device::is_head<Job::segmented>(tails_, i));
    }
    objects::construct(target.value, *sum);
  }

  /// Writes the results from `target` on, and spoils `before`. `segment_of(i)` numbers the inits and the totals.
  template <class SegmentOf>
  MYSCAN_DEVICE void scan(slot<acc> before, index_t target, SegmentOf segment_of) const {
    if (count_ > 0) scan_own(before, target, segment_of);
    for_each_staged(job_.out, target, [](acc* result, out_type& out, int i) { objects::write(out, i, *result); });
  }

 private:
  MYSCAN_DEVICE static acc* own_item(int i) {
    return block_type::item(static_cast<int>(threadIdx.x) * thread_items + i);
  }

  /// Calls `f(item, it, i)` for each staged item, whose place in memory is `it[i]`. Neighbouring lanes take
  /// neighbouring items.
  template <class It, class F>
  MYSCAN_DEVICE void for_each_staged([[maybe_unused]] It& all, [[maybe_unused]] index_t first,
                                     [[maybe_unused]] F f) const {
    if constexpr (block_type::staged) {
      const int lane = static_cast<int>(threadIdx.x) & (lanes_ - 1);
      const int back = lane * thread_items;
      const int count = detail::items_within(rest_, -back, lanes_ * thread_items);
      auto it = all + (count > 0 ? first - back : 0);
      __syncwarp();
#pragma unroll schedule::object_batch
      for (int i = lane; i < count; i += lanes_) f(own_item(i - back), it, i);
      __syncwarp();
    }
  }

  MYSCAN_DEVICE void construct_item(acc* place, int i) const {
    if constexpr (block_type::staged) {
      objects::construct(place, *own_item(i));
    } else {
      auto in = job_.in + first_;
      objects::call<plain_input>([&] { objects::construct_item<typename Job::value_type>(place, in, i); });
    }
  }

  MYSCAN_DEVICE void put_result([[maybe_unused]] index_t target, int i, acc& result) const {
    if constexpr (block_type::staged) {
      own_item(i)->~acc();
      objects::construct(own_item(i), result);
    } else {
      auto out = job_.out + target;
      objects::call<plain_output>([&] { objects::write(out, i, result); });
    }
  }

  /// Extends `sum` by the adjacent `next`, unless a segment boundary lies between them.
  MYSCAN_DEVICE void extend(acc& sum, acc& next, bool combines) const {
    if (combines) {
      objects::combine_into(sum, op_, sum, next);
    } else {
      objects::assign(sum, next);
    }
  }

  template <class SegmentOf>
  MYSCAN_DEVICE void scan_own(slot<acc> before, index_t target, SegmentOf segment_of) const {
    const auto construct_init = [&]([[maybe_unused]] acc* place, [[maybe_unused]] int i) {
      if constexpr (Job::has_init)
        ::new (static_cast<void*>(place)) acc(device::init_of<acc>(job_.init, segment_of(i)));
    };
    bool open = before.is_open();
    objects::variable<acc> running(spare_, 0, [&](acc* place) {
      if (Job::has_init) {
        construct_init(place, 0);
      } else if (open) {
        objects::construct(place, *before.value);
      } else {
        construct_item(place, 0);
      }
    });
    acc& sum = *running;
    if (Job::has_init && open) objects::combine_into(sum, op_, sum, *before.value);

#pragma unroll 1
    for (int i = 0; i < count_; ++i) {
      objects::variable<acc> item(spare_, 1, [&](acc* place) { construct_item(place, i); });
      if constexpr (Job::exclusive) put_result(target, i, sum);
      extend(sum, *item, Job::has_init || open);
      if constexpr (!Job::exclusive) put_result(target, i, sum);
      open = !Job::segmented || (tails_ >> i & 1) == 0;
      if (!open) {
        if constexpr (Job::has_totals && Job::segmented) objects::write(job_.totals, segment_of(i), sum);
        if (Job::has_init && i + 1 < count_) {
          sum.~acc();
          construct_init(__builtin_addressof(sum), i + 1);
        }
      }
    }
    if constexpr (Job::has_totals && !Job::segmented) {
      if (count_ == rest_) objects::write(job_.totals, segment_of(0), sum);
    }
  }

  Job& job_;
  op_type& op_;  // not the job's: a reference into the job would put all of it on the stack
  objects::spare_memory<acc> spare_;
  index_t first_;
  index_t rest_;
  int count_;
  int lanes_;  // that stage their items together
  unsigned tails_;
};

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
