// How a scan counts its segments. The count rides through the look-back with the summary, which keeps its order of
// operations, so the results have the bits that they have without it.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A range's summary, and how many segments end in it. The look-back takes it for a plain value.
template <class Held>
struct tally {
  Held value;
  words<index_t> count_and_flags;  // with no padding before it, for blocks to poll

  MYSCAN_DEVICE static tally of(const summary<Held, true>& s, index_t count) {
    return {s.value, words<index_t>::of(count << summary_flag::bits | s.flags)};
  }
  MYSCAN_DEVICE index_t count() const { return count_and_flags.get() >> summary_flag::bits; }
  MYSCAN_DEVICE summary<Held, true> segments() const { return {value, count_and_flags.word[0] & summary_flag::mask}; }
};

template <class Op>
struct tally_op {
  Op& op;

  template <class Held>
  MYSCAN_DEVICE tally<Held> operator()(const tally<Held>& left, const tally<Held>& right) {
    return tally<Held>::of(device::combine(op, left.segments(), right.segments()), left.count() + right.count());
  }
};

template <class Held, class Op>
inline constexpr bool is_built_in_join<tally<Held>, tally_op<Op>> = is_built_in_join<Held, Op>;

/// The tiles of a group. Their counts can be added in any order, and would make the fold several times as long.
template <class Held>
class lane_row<summary<tally<Held>, false>> {
  using whole = summary<tally<Held>, false>;

 public:
  template <class Op>
  MYSCAN_DEVICE whole fold(tally_op<Op>& joins, const whole& own, int lane, int last) {
    const int count = device::sum_up_to(static_cast<int>(own.value.count()), lane);
    return {tally<Held>::of(segments_.fold(joins.op, own.value.segments(), lane, last), device::shuffle(count, last))};
  }

 private:
  lane_row<summary<Held, true>> segments_;
};

template <class Prefix>
struct tallied_prefix : Prefix {
  index_t count = 0;

  template <class Op, class Held>
  MYSCAN_DEVICE void append(tally_op<Op>& joins, const summary<tally<Held>, false>& next) {
    Prefix::append(joins.op, next.value.segments());
    count += next.value.count();
  }
};

/// The summary of a selection is a count already.
template <class Job>
inline constexpr bool tallies = Job::counts && !Job::selects;

template <class Job>
using counted_summary_t = cstd::conditional_t<tallies<Job>, summary<tally<held<typename Job::accumulator>>, false>,
                                              typename Job::summary_type>;

template <class Job>
MYSCAN_DEVICE counted_summary_t<Job> with_count(const typename Job::summary_type& s, [[maybe_unused]] index_t count) {
  if constexpr (tallies<Job>) {
    return {tally<held<typename Job::accumulator>>::of(s, count)};
  } else {
    return s;
  }
}

template <class Held, bool Segmented>
MYSCAN_DEVICE auto without_count(const summary<Held, Segmented>& s) {
  if constexpr (is_instance_of<tally, Held>) {
    return s.value.segments();
  } else {
    return s;
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
