// Registers as a second place for what a warp has in shared memory.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/device/primitives/bits.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A lane's share of so many `Bytes`, which are made of aligned `Unit`s. A whole warp takes each step.
template <int Bytes, class Unit = unsigned>
class parked_bytes {
  static constexpr int units = Bytes / sizeof(Unit);
  static constexpr int rows = detail::ceil_div(units, int{warp_lanes});
  static_assert(Bytes % sizeof(Unit) == 0);

 public:
  MYSCAN_DEVICE void take(void* memory, int lane) {
    for_each_unit(memory, lane, [](Unit& own, const Unit& place) { own = place; });
  }

  MYSCAN_DEVICE void put(void* memory, int lane) {
    for_each_unit(memory, lane, [](const Unit& own, Unit& place) { place = own; });
  }

 private:
  template <class F>
  MYSCAN_DEVICE void for_each_unit(void* memory, int lane, F f) {
    __syncwarp();
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const int i = row * warp_lanes + lane;
      if ((row + 1) * warp_lanes <= units || i < units) f(rows_[row], static_cast<Unit*>(memory)[i]);
    }
    __syncwarp();
  }

  Unit rows_[detail::larger(rows, 1)] = {};
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
