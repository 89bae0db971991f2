// How a scan counts its segments. The count rides through the look-back with the aggregate, which keeps its order of
// operations, so the results have the bits that they have without it.
#pragma once

#include <myscan/detail/device/primitives/flag_ranks.hpp>
#include <myscan/detail/device/primitives/serial_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A range's aggregate, and how many segments end in it. The look-back takes it for a plain value.
template <class Held>
struct tally {
  Held value;
  words<index_t> count_and_flags;  // with no padding before it, for blocks to poll

  MYSCAN_DEVICE static tally of(const aggregate<Held, true>& s, index_t count) {
    return {s.value, words<index_t>::of(count << segment_flag::bits | s.flags)};
  }
  MYSCAN_DEVICE index_t count() const { return count_and_flags.get() >> segment_flag::bits; }
  MYSCAN_DEVICE aggregate<Held, true> segments() const { return {value, count_and_flags.word[0] & segment_flag::mask}; }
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
inline constexpr bool is_built_in_op<tally<Held>, tally_op<Op>> = is_built_in_op<Held, Op>;

/// The tiles of a group. Their counts can be added in any order, and would make the fold several times as long.
template <class Held>
class serial_scan<aggregate<tally<Held>, false>> {
  using whole = aggregate<tally<Held>, false>;

 public:
  template <class Op>
  MYSCAN_DEVICE whole reduce(tally_op<Op>& combines, const whole& own, int lane, int last) {
    const int count = device::sum_up_to(static_cast<int>(own.value.count()), lane);
    return {
        tally<Held>::of(segments_.reduce(combines.op, own.value.segments(), lane, last), device::shuffle(count, last))};
  }

 private:
  serial_scan<aggregate<Held, true>> segments_;
};

template <class Prefix>
struct tallied_prefix : Prefix {
  index_t count = 0;

  template <class Op, class Held>
  MYSCAN_DEVICE void append(tally_op<Op>& combines, const aggregate<tally<Held>, false>& next) {
    Prefix::append(combines.op, next.value.segments());
    count += next.value.count();
  }
};

/// The aggregate of a selection is a count already.
template <class Job>
inline constexpr bool tallies = Job::counts && !Job::selects;

template <class Job>
using counted_aggregate_t = cstd::conditional_t<tallies<Job>, aggregate<tally<held<typename Job::accumulator>>, false>,
                                                typename Job::aggregate_type>;

template <class Job>
MYSCAN_DEVICE counted_aggregate_t<Job> with_count(const typename Job::aggregate_type& s,
                                                  [[maybe_unused]] index_t count) {
  if constexpr (tallies<Job>) {
    return {tally<held<typename Job::accumulator>>::of(s, count)};
  } else {
    return s;
  }
}

template <class Held, bool Segmented>
MYSCAN_DEVICE auto without_count(const aggregate<Held, Segmented>& s) {
  if constexpr (is_instance_of<tally, Held>) {
    return s.value.segments();
  } else {
    return s;
  }
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
