// How the pipeline hands work to its warps.
#pragma once

#include <myscan/detail/device/kernels/ring.hpp>
#include <myscan/detail/device/warp/bits.hpp>
#include <myscan/detail/device/warp/mbarrier.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

enum class tile_step : unsigned char { reduce, finish, stop };

struct alignas(4) task {
  tile_step step;
  unsigned char stage;
  unsigned char parity;
  unsigned char part;
};

/// A queue in shared memory, whose every entry is a task for each of `Parts` warps.
///
/// Nothing guards a slot against reuse, since the ring does. While one entry is unwritten or unread, its stage stands
/// still, so each other stage posts at most three more, and idle warps wait for at most `most_ahead` beyond those.
template <int Parts>
class task_queue {
  static constexpr int capacity = warp_lanes;
  static constexpr int most_ahead = schedule::most_pipeline_warps / detail::larger(Parts, 4);
  static_assert(3 * schedule::most_stages + most_ahead <= capacity);

 public:
  /// Called by one thread of each of `warps` warps, since the lanes of one would take turns.
  MYSCAN_DEVICE void init(int warp, int warps) {
#pragma unroll 1
    for (int slot = warp; slot < capacity; slot += warps) filled_[slot].init(1);
    if (warp == 0) posted_ = taken_ = 0;
  }

  /// Called by one thread.
  MYSCAN_DEVICE void post(tile_step step, ring_position at) {
    const unsigned slot = atomicAdd(&posted_, 1) % capacity;
    entries_[slot] = {step, static_cast<unsigned char>(at.stage), static_cast<unsigned char>(at.parity), 0};
    filled_[slot].arrive();
  }

  /// Called by a whole warp, which waits for its task. The parts of an entry are taken in order.
  MYSCAN_DEVICE task take(int lane) {
    const unsigned ticket = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(&taken_, 1) : 0, 0);
    const unsigned entry = ticket / Parts;
    filled_[entry % capacity].wait(entry / capacity % 2);
    task next = device::shuffle(entries_[entry % capacity], 0);  // which tells the compiler that all lanes agree
    next.part = ticket % Parts;
    return next;
  }

 private:
  mbarrier filled_[capacity];
  task entries_[capacity];
  unsigned posted_;
  unsigned taken_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
