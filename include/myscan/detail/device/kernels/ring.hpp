// The pipeline's ring of tiles: its settings, which the plan chooses, and the arithmetic of going round it.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct ring_config {
  int stages;
  int lead;   // how many tiles may be claimed but not yet reduced; at most `stages`
  bool bulk;  // whether full tiles arrive by bulk copy
};

/// The warps that take no tasks: one claims tiles, one sees them arrive, and two look back.
inline constexpr int service_warps = 4;

/// A place in the ring.
struct ring_position {
  int stage = 0;
  unsigned parity = 0;

  MYSCAN_HOST_DEVICE void advance(int stages) {
    if (++stage == stages) {
      stage = 0;
      parity ^= 1;
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
