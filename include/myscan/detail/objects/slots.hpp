// Aggregates whose values move only by their own copy operations, and their scan across a block.
#pragma once

#include <myscan/detail/device/primitives/segment_flags.hpp>
#include <myscan/detail/device/primitives/shared_memory.hpp>
#include <myscan/detail/objects/shape.hpp>
#include <myscan/detail/objects/values.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// The flags of an aggregate that has no object. They keep it from the operator, and no scan clears them.
inline constexpr unsigned vacant = 2 * segment_flag::mask + 1;

/// An aggregate in memory.
template <class Acc>
struct slot {
  Acc* value;
  unsigned* flags;

  MYSCAN_DEVICE bool is_vacant() const { return *flags == vacant; }
  MYSCAN_DEVICE bool is_open() const { return (*flags & segment_flag::closed) == 0; }

  MYSCAN_DEVICE void construct(slot other) const {
    *flags = *other.flags;
    if (!other.is_vacant()) objects::construct(value, *other.value);
  }

  MYSCAN_DEVICE void destroy() const {
    if (!is_vacant()) value->~Acc();
  }

  template <class Op>
  MYSCAN_DEVICE void prepend(Op& op, slot earlier, objects::spare_memory<Acc> spare) const {
    if (device::values_combine(*earlier.flags, *flags)) {
      objects::variable<Acc> left(spare, 0, [&](Acc* place) { objects::construct(place, *earlier.value); });
      objects::combine_into(*value, op, *left, *value);
    }
    *flags = device::combine_flags(*earlier.flags, *flags);
  }
};

/// A block's memory: a slot for each thread and, if they are `staged`, the threads' items.
template <class Acc>
struct block_slots {
  static constexpr int threads = shape<Acc>::threads;
  static constexpr int unit = detail::larger<int>(alignof(Acc), 4);
  static constexpr int stride = (detail::ceil_div<int>(sizeof(Acc), unit) | 1) * unit;  // odd, against bank conflicts
  static constexpr bool on_chip = objects::stays_on_chip<Acc>;
  static constexpr bool staged = on_chip && shape<Acc>::thread_items > 1;  // so that a warp's accesses coalesce

  struct alignas(128) memory {
    char values[on_chip ? threads + (staged ? shape<Acc>::tile_items : 0) : 1][on_chip ? stride : 1];
    unsigned flags[threads];
  };

  objects::spare_memory<Acc> spare;

  MYSCAN_DEVICE slot<Acc> operator[](int i) const {
    auto& shared = device::dynamic_shared_memory<memory>();
    return {on_chip ? reinterpret_cast<Acc*>(shared.values[i]) : spare.at(i, 2), shared.flags + i};
  }

  MYSCAN_DEVICE static Acc* item(int i) {
    return reinterpret_cast<Acc*>(device::dynamic_shared_memory<memory>().values[threads + i]);
  }

  MYSCAN_DEVICE static bool is_idle() { return threadIdx.x >= threads; }

  /// Scans each aligned range of `width` slots, between barriers. With `OnlyLast`, their other slots are left spoilt.
  template <bool OnlyLast = false, class Op>
  MYSCAN_DEVICE void scan(Op& op, int width) const {
    const auto thread = static_cast<int>(threadIdx.x);
    __syncthreads();
#pragma unroll 1
    for (tree_step step{1}; width > step.half; step.half *= 2) {
      const int i = OnlyLast ? step.last_target(thread) : step.target(thread);
      if (i < threads) (*this)[i].prepend(op, (*this)[step.source(i)], spare);
      __syncthreads();
    }
  }
};

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
