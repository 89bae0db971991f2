// The nested order, in which sums and products of floats are taken:
//
//   result = init + (groups + (tiles + (warp tiles + (threads + the thread's own items))))
//
// Each term reduces the earlier ranges of its level from left to right. The last result of a range is then, bit for
// bit, the prefix of the next one, and since rounding is monotonic, so are the results. That costs an operation per
// level and item.
#pragma once

#include <myscan/detail/device/primitives/running_sum.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// As `flat_prefix`, but it keeps the aggregates of groups, tiles, warp tiles and threads apart.
template <class Held, int Levels>
struct nested_prefix {
  Held levels[Levels] = {};  // the nearest first
  int depth = 0;             // how many of them the next item's segment reaches into

  template <class Op, class Aggregate>
  MYSCAN_DEVICE void append(Op& /*op*/, const Aggregate& next) {
#pragma unroll
    for (int i = Levels - 1; i > 0; --i) levels[i] = levels[i - 1];
    levels[0] = next.value;
    depth = device::depth_after(depth, next.flags);
  }

  MYSCAN_DEVICE bool open() const { return depth > 0; }

  /// Fills the absent levels with a value that changes no bit of a result, so that items need no conditions for them.
  MYSCAN_DEVICE void pad(const Held& neutral) {
#pragma unroll
    for (int i = 0; i < Levels; ++i) levels[i] = i < depth ? levels[i] : neutral;
    depth = Levels;
  }

  /// Calls `f` with each level from `First` on.
  template <int First = 0, class F>
  MYSCAN_DEVICE void for_each_level(F f) const {
#pragma unroll
    for (int i = First; i < Levels; ++i) {
      if (i < depth) f(levels[i]);
    }
  }
};

/// As `running_sum`, in the nested order. It takes a vector of items at once, and `add` then gets their results, which
/// lack only the init.
template <class Job, class Prefix>
class nested_sum {
  using acc = typename Job::accumulator;
  using op_type = typename Job::op_type;

 public:
  held<acc> value;  // the last result

  /// Bit i of `tails` says that the thread's item i ends a segment.
  MYSCAN_DEVICE nested_sum(const Prefix& before, op_type& op, const held<acc>& init, unsigned tails)
      : value(init), before_(before), init_(init), own_(init), tails_(tails) {
    if (Job::exclusive && before.depth > 0) {
      value = before.levels[0];
      before.template for_each_level<1>([&](const held<acc>& level) { value = device::combine(op, level, value); });
      value = device::combine(op, init, value);
    }
    // A class is not padded, since its operator is the user's code and must see only real data.
    if constexpr (is_built_in_number<acc> && computes<cstd::plus, op_type, acc>) {
      before_.pad(device::hold(device::convert<acc>(-0.0F)));
    } else if constexpr (is_built_in_number<acc> && computes<cstd::multiplies, op_type, acc>) {
      before_.pad(device::hold(device::convert<acc>(1.0F)));
    }
  }

  /// Takes in `count` of the thread's items, from `first` on. `item(j)` gives one, and the function returned here its
  /// inclusive result. They go through each level together: a branch per item would keep them from overlapping.
  template <int Capacity, class Item>
  MYSCAN_DEVICE auto take(op_type& op, int first, int count, Item item) {
    words<held<acc>> results[Capacity] = {};
#pragma unroll
    for (int j = 0; j < Capacity; ++j) {
      if (j >= count) continue;
      own_ = device::is_head<Job::segmented>(tails_, first + j) ? item(j) : device::combine(op, own_, item(j));
      device::cut_chain<op_type>(first + j, own_);
      results[j] = words<held<acc>>::of(own_);
    }
    before_.for_each_level([&](const held<acc>& level) {
#pragma unroll
      for (int j = 0; j < Capacity; ++j) {
        if (j >= count || (Job::segmented && (tails_ & ((1U << (first + j)) - 1)) != 0)) continue;
        results[j] = words<held<acc>>::of(device::combine(op, level, results[j].get()));
      }
    });
    return [=](int j) { return results[j].get(); };
  }

  MYSCAN_DEVICE held<acc> add(op_type& op, int /*i*/, const held<acc>& result) {
    const held<acc> previous = value;
    value = Job::has_init ? device::combine(op, init_, result) : result;
    return Job::exclusive ? previous : value;
  }

  MYSCAN_DEVICE void restart(const held<acc>& init) { value = init_ = init; }

 private:
  Prefix before_;
  held<acc> init_;
  held<acc> own_;  // reduces the thread's items of this segment
  unsigned tails_;
};

/// What precedes a thread's items, in the job's order.
template <class Job, int Levels = 4>
using prefix_t = cstd::conditional_t<Job::nested, nested_prefix<held<typename Job::accumulator>, Levels>,
                                     flat_prefix<typename Job::aggregate_type>>;

/// The running value that starts there.
template <class Job, class Prefix, class Held>
MYSCAN_DEVICE auto sum_after(const Prefix& before, typename Job::op_type& op, const Held& init,
                             [[maybe_unused]] unsigned tails) {
  if constexpr (Job::nested) {
    return nested_sum<Job, Prefix>(before, op, init, tails);
  } else {
    return running_sum<Held, Job::exclusive, Job::has_init>::after(before, op, init);
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
