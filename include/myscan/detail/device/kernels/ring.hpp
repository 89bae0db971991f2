// The pipeline's ring of tiles: its settings, which the plan chooses, and the arithmetic of going round it.
#pragma once

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

struct ring_config {
  int stages;
  int crews;  // fewer than `stages`
  int lead;   // how many tiles may be claimed but not yet reduced; at most `stages`
  bool bulk;  // whether full tiles arrive by bulk copy
};

/// The crews and the finishing team have `warps` warps each. One more claims, one publishes and one looks back.
MYSCAN_HOST_DEVICE constexpr int pipeline_threads(int warps, int crews) {
  return ((crews + 1) * warps + 3) * warp_lanes;
}

/// A role's place in the ring.
struct ring_position {
  int stage = 0;
  unsigned parity = 0;

  MYSCAN_HOST_DEVICE void advance(int steps, int stages) {
    stage += steps;
    if (stage >= stages) {
      stage -= stages;
      parity ^= 1;
    }
  }
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
