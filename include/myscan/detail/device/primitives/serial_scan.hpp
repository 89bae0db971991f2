// A scan of a warp's aggregates from left to right. The warp lays them out in shared memory, and one thread scans them.
#pragma once

#include <myscan/detail/device/primitives/block_scan.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Holds the aggregates of a warp's first `Lanes` lanes. A barrier must lie between each two of its steps.
template <class Aggregate, int Lanes = warp_lanes>
class serial_scan {
  using value_type = typename Aggregate::value_type;
  using vector = byte_vector<16>;
  static constexpr int vector_items = sizeof(vector) / sizeof(value_type);

 public:
  /// Called by the whole warp. Lanes that are not `valid` come last, and are not combined with others.
  MYSCAN_DEVICE void fill(const Aggregate& own, int lane, bool valid) {
    const lane_flags flags = device::gather_flags(own);
    const unsigned combines = __ballot_sync(all_lanes, valid) & ~flags.heads();
    if (lane < Lanes) reinterpret_cast<value_type*>(vectors_)[lane] = own.value;
    if (lane == 0) {
      flags_ = flags;
      combines_ = combines;
    }
  }

  /// Replaces each aggregate with its inclusive prefix.
  template <class Op>
  MYSCAN_DEVICE void scan(Op& op) {
    const unsigned combines = combines_;
    value_type value = device::placeholder<value_type>();
    vector next = vectors_[0];
#pragma unroll
    for (int start = 0; start < Lanes; start += vector_items) {
      const vector current = next;
      if (start + vector_items < Lanes) next = vectors_[start / vector_items + 1];
      words<value_type> prefixes[vector_items];
#pragma unroll
      for (int i = 0; i < vector_items; ++i) {
        const auto own = current.template get<value_type>(i);
        value = start + i > 0 && (combines >> (start + i) & 1) != 0 ? device::combine(op, value, own) : own;
        device::cut_chain<Op>(i, value);
        prefixes[i] = words<value_type>::of(value);
      }
      vectors_[start / vector_items] = vector::of(prefixes);
    }
  }

  /// All steps, by one warp. Returns the aggregate of the lanes up to `last`.
  template <class Op>
  MYSCAN_DEVICE Aggregate reduce(Op& op, const Aggregate& own, int lane, int last) {
    fill(own, lane, lane <= last);
    __syncwarp();
    if (lane == 0) scan(op);
    __syncwarp();
    return at(last);
  }

  MYSCAN_DEVICE Aggregate at(int lane) const {
    return Aggregate::of(reinterpret_cast<const value_type*>(vectors_)[lane], flags_.up_to(lane));
  }

 private:
  vector vectors_[detail::ceil_div(Lanes, vector_items)];
  lane_flags flags_;  // these two also make the objects of an array start in different banks
  unsigned combines_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
