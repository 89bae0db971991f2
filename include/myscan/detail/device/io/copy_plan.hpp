// How a warp copies bytes between any two addresses, kept free of CUDA so that it can be tested on the host.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A copy is `head` single bytes, `words` aligned stores of four bytes, and single bytes for the rest. Each word comes
/// from an aligned word of the source or, if `shift` is not zero, from two. No access leaves either range.
struct copy_plan {
  int head;
  int words;
  int shift;

  MYSCAN_HOST_DEVICE constexpr int tail_start() const { return head + 4 * words; }
};

/// The head and the tail have at most 32 bytes each, one per lane.
MYSCAN_HOST_DEVICE constexpr copy_plan plan_copy(cstd::uintptr_t to, cstd::uintptr_t from, int bytes) {
  auto head = static_cast<int>(-to % 32);  // so that a warp's stores cover whole sectors
  const auto shift = static_cast<int>((from + head) % 4);
  if (shift > head) head += 4;
  head = detail::smaller(head, bytes);
  return {head, detail::larger(0, bytes - head - (4 - shift) % 4) / 4, shift};
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
