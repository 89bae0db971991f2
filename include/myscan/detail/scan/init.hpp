// How the init reaches the threads of a tile. A policy lives in the tile's shared memory, and has three steps:
//
//   read         one thread, while the items load
//   receive      the first warp, after it has published the tile's aggregate
//   for_thread   after the look-back: the inits that a thread meets. `value` is that of its first item, and `after(i)`
//                that of the item after its i-th, which ends a segment
//
// segments/numbered.hpp has the policy for segments with inits of their own.
#pragma once

#include <myscan/detail/device/primitives/user_code.hpp>
#include <myscan/detail/device/tile/shape.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class Held>
struct constant_init {
  Held value;

  MYSCAN_DEVICE const Held& after(int /*i*/) const { return value; }
};

template <class Job>
struct no_init {
  using held_acc = held<typename Job::accumulator>;
  static constexpr bool is_constant = true;  // within a tile

  template <class State>
  MYSCAN_DEVICE void read(Job& /*job*/, const State& /*state*/, const tile_place& /*place*/) {}
  template <class State>
  MYSCAN_DEVICE void receive(const State& /*state*/, const tile_place& /*place*/, int /*lane*/) {}
  template <class Tile>
  MYSCAN_DEVICE constant_init<held_acc> for_thread(Job& /*job*/, const Tile& /*tile*/) const {
    return {device::placeholder<held_acc>()};
  }
};

/// Every tile reads the init of its row.
template <class Job>
struct direct_init : no_init<Job> {
  using held_acc = held<typename Job::accumulator>;
  held_acc value;

  template <class State>
  MYSCAN_DEVICE void read(Job& job, const State& /*state*/, const tile_place& place) {
    value = device::hold_init<typename Job::accumulator>(job.init, place.row);
  }
  template <class Tile>
  MYSCAN_DEVICE constant_init<held_acc> for_thread(Job& /*job*/, const Tile& /*tile*/) const {
    return {value};
  }
};

/// Results may replace an init in memory, so only the first tile reads it there, and publishes it. No other tile stores
/// anything until it has received it.
template <class Job>
struct relayed_init : direct_init<Job> {
  template <class State>
  MYSCAN_DEVICE void read(Job& job, const State& state, const tile_place& place) {
    if (place.tile > 0) return;
    direct_init<Job>::read(job, state, place);
    auto carrier = State::aggregate_type::unfilled();
    device::insert(carrier.value, this->value);
    if (state.tiles > 1) state.spare().publish(carrier);
  }

  template <class State>
  MYSCAN_DEVICE void receive(const State& state, const tile_place& place, int lane) {
    if (place.tile == 0) return;
    const auto carrier = state.spare().await();
    if (lane == 0) this->value = device::extract<held<typename Job::accumulator>>(carrier.value);
  }
};

/// The policy for an init that all segments of a row share.
template <class Job, class Init = decltype(Job::init)>
using common_init = cstd::conditional_t<!is_given<Init>, no_init<Job>,
                                        cstd::conditional_t<is_in_memory<Init>, relayed_init<Job>, direct_init<Job>>>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
