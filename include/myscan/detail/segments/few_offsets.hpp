// Segments by offsets, for a short input with few of them. A warp then finds its own tails sooner than the earlier
// kernels of offsets.hpp could start.
#pragma once

#include <myscan/detail/scan/segments.hpp>
#include <myscan/detail/segments/arithmetic.hpp>
#include <myscan/detail/segments/ends.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

template <class OrderedOffsets>
struct by_few_offsets : flagged_segments {
  static constexpr bool sized_on_device = true;

  OrderedOffsets offsets;
  index_t skipped = 0;  // the items before the first segment

  MYSCAN_DEVICE index_t origin() const { return skipped; }

  MYSCAN_DEVICE index_t settle() {
    skipped = offsets.trim();
    return offsets.size;
  }

  template <class Job, class Part>
  MYSCAN_DEVICE static void find_tails(Job& job, const Part& part) {
    OrderedOffsets& all = job.segments.offsets;
    part.for_each_warp_tile([&](const typename Part::warp_tile& tile) {
      unsigned* const rows = tile.storage.tails;
      const index_t low = device::narrow_down(all, 0, all.count - 1, tile.first(), tile.lane);
      device::flag_ends(all, low, static_cast<int>(all.count - 1 - low), tile.first(), tile.count, tile.lane,
                        [&](int row) -> unsigned& { return rows[row]; });
      rows[tile.lane] = device::thread_flags<Part::warp_tile::layout::thread_items>(rows[tile.lane], tile.lane);
    });
  }
};

template <class Offsets, bool Reverse>
inline constexpr bool is_built_in<by_few_offsets<ordered_offsets<Offsets, Reverse>>> = is_built_in<Offsets>;

}  // namespace detail::device
MYSCAN_END_NAMESPACE
