// The *tile state* is what the blocks of one kernel share: a counter that hands out tiles, and the descriptors of tiles
// and groups. It alone knows in which slots those lie.
#pragma once

#include <cuda/ptx>

#include <myscan/detail/device/look_back/descriptors.hpp>
#include <myscan/detail/device/look_back/slots.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Hands out tiles in order. A block waits only for earlier tiles, which running blocks therefore hold, so nothing
/// depends on how many blocks are resident.
struct tile_counter {
  static constexpr bool size_known = true;  // whether the host knows the number of tiles, or a bound

  unsigned tiles;
  unsigned* next;  // zero between scans, and null if no tile waits for another

  /// The last of the kernel's `draws` draws leaves the counter at zero.
  MYSCAN_DEVICE unsigned next_tile(unsigned draws) const { return atomicInc(next, draws - 1); }
  MYSCAN_DEVICE unsigned first_tile(unsigned draws) const { return next != nullptr ? next_tile(draws) : blockIdx.x; }

  /// A whole warp calls these before a tile publishes anything, and after its look-back.
  MYSCAN_DEVICE void acquire(unsigned /*tile*/) const {}
  MYSCAN_DEVICE void release(unsigned /*tile*/, bool /*published_group*/, int /*lane*/) const {}
};

/// Has a slot for every tile.
template <class Aggregate>
struct flat_tile_state : tile_counter {
  using aggregate_type = Aggregate;
  descriptor_array<Aggregate> descriptors;
  cstd::size_t first_slot;

  MYSCAN_HOST_DEVICE static constexpr index_t count_slots(index_t tile_count) {
    return flat_slots<index_t>(tile_count).count();
  }

  MYSCAN_DEVICE descriptor<Aggregate> of_tile(unsigned tile) const { return descriptors(first_slot + tile); }
  MYSCAN_DEVICE descriptor<Aggregate> of_group(int copy, unsigned group) const {
    return descriptors(first_slot + flat_slots<unsigned>(tiles).group_slot(copy, group));
  }

  /// A descriptor that lasts the whole scan: that of the last tile, which no tile looks back to.
  MYSCAN_DEVICE descriptor<Aggregate> spare() const { return of_tile(tiles - 1); }

  /// The state of one of several independent scans, which have `row_tiles` each.
  MYSCAN_DEVICE flat_tile_state of_row(unsigned row, unsigned row_tiles) const {
    return {{row_tiles, next}, descriptors, cstd::size_t{row} * flat_slots<unsigned>(row_tiles).count()};
  }
};

/// For a scan whose size the host does not know. Tiles go round a fixed number of slots, and blocks take tiles until
/// none are left.
template <class Aggregate>
class ring_tile_state : public tile_counter {
  static constexpr int counter_bytes = 2 * cache_line_bytes;  // a line for the tiles' counter, and one for the spans'

 public:
  using aggregate_type = Aggregate;
  static constexpr bool size_known = false;
  static constexpr int bytes =
      counter_bytes + ring::slot_count * descriptor<Aggregate>::word_count * sizeof(descriptor_word);

  ring_tile_state() = default;

  /// The `memory` must be zeroed before each scan.
  MYSCAN_HOST_DEVICE explicit ring_tile_state(void* memory)
      : tile_counter{0, static_cast<unsigned*>(memory)},
        descriptors_{static_cast<descriptor_word*>(memory) + counter_bytes / sizeof(descriptor_word), ring::slot_count,
                     1} {}

  /// Blocks that never end keep off a few SMs, which are left to other kernels. The first block stays wherever it is.
  MYSCAN_DEVICE unsigned first_tile(unsigned draws) const {
    const bool makes_way = blockIdx.x > 0 && (::cuda::ptx::get_sreg_smid() + 1) % schedule::sms_per_free_sm == 0;
    return makes_way ? tiles : next_tile(draws);
  }

  /// Waits until no tile needs what this one's slots held: neither their span of the last lap, nor the one after it.
  MYSCAN_DEVICE void acquire(unsigned tile) const {
    if (tile < ring::lap_tiles) return;
    const unsigned span = (tile - ring::lap_tiles) / ring::span_tiles + threadIdx.x % 2;
    while (__any_sync(all_lanes, finished(span).load(::cuda::memory_order_relaxed) < ring::count_after(span))) {
    }
  }

  /// Other tiles have seen a tile's own descriptor by the time that they finish, but perhaps not a group's.
  MYSCAN_DEVICE void release(unsigned tile, bool published_group, int lane) const {
    __syncwarp();
    if (lane != 0) return;
    if (published_group) __threadfence();
    finished(tile / ring::span_tiles).fetch_add(1, ::cuda::memory_order_relaxed);
  }

  MYSCAN_DEVICE descriptor<Aggregate> of_tile(unsigned tile) const { return at(ring::of_tile(tile)); }
  MYSCAN_DEVICE descriptor<Aggregate> of_group(int copy, unsigned group) const {
    return at(ring::of_group(copy, group));
  }

 private:
  using counter = ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>;

  MYSCAN_DEVICE descriptor<Aggregate> at(ring::place place) const { return descriptors_(place.slot, place.lap); }
  MYSCAN_DEVICE counter finished(unsigned span) const {
    return counter(next[cache_line_bytes / sizeof(unsigned) + span % ring::spans]);
  }

  descriptor_array<Aggregate> descriptors_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
