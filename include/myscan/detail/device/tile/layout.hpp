// How a job's tiles lie in shared memory.
#pragma once

#include <thrust/device_reference.h>

#include <myscan/detail/base/numbers.hpp>
#include <myscan/detail/device/job/job.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

/// The type of the object behind a reference, or void for a proxy that might do more than store.
template <class Reference>
struct referent : type_is<void> {};
template <class T>
struct referent<T&> : type_is<T> {};
template <class T>
struct referent<thrust::device_reference<T>> : type_is<T> {};

template <class Acc>
inline constexpr bool fits_tiles = sizeof(Acc) <= tuning::largest_tiled_type && moves_as_bits<Acc>;

template <class Job>
struct tile_layout {
  using value = typename Job::value_type;
  using acc = typename Job::accumulator;
  using summary_type = typename Job::summary_type;

  /// What waits in shared memory: the input as it is, if that takes no more room than accumulators would.
  using staged = std::conditional_t<moves_as_bits<value> && sizeof(value) <= sizeof(acc) &&
                                        (sizeof(value) == sizeof(acc) || sizeof(acc) <= tuning::largest_widened_type),
                                    value, acc>;

  /// What the scan leaves in shared memory: the output's own type if it can replace the input, else accumulators.
  using stored = typename referent<decltype(std::declval<decltype(Job::out)&>()[0])>::type;
  using number = std::conditional_t<is_number<acc> && is_number<stored>, stored, acc>;
  using result = std::conditional_t<sizeof(number) == sizeof(staged), number, acc>;
  static constexpr bool in_place = sizeof(result) == sizeof(staged);

  /// Integers are exact in any order, so where they are wide only in registers, the narrow type's longer runs will do.
  static constexpr bool wide_in_registers = in_place && std::is_integral_v<acc> && !Job::segmented;

  MYSCAN_HOST_DEVICE static constexpr tile_shape shape() {
    return shape_for(sizeof(staged), wide_in_registers ? sizeof(staged) : sizeof(acc), Job::segmented);
  }
  static constexpr int piece_items = shape().piece_items;
  static constexpr int run_pieces = shape().run_pieces;
  static constexpr int run_items = shape().run_items();
  static constexpr int chunk_items = shape().chunk_items();
  static constexpr int warps = shape().warps;
  static constexpr int rounds = shape().rounds;
  static constexpr int chunks = shape().chunks();
  static constexpr int items = shape().items();

  /// The shared memory of a tile in flight.
  struct alignas(128) stage {
    char items[tile_layout::items * sizeof(staged)];
    acc run_prefix[chunks][warp_lanes];                          // inclusive, within the chunk
    unsigned run_bits[Job::segmented ? chunks : 1][warp_lanes];  // a run's tails, above the flags of its prefix
    summary_type chunk_prefix[chunks];                           // each chunk's summary, then inclusive within the tile
    summary_type tile_prefix;                                    // of all earlier tiles
    unsigned tile;
  };

  /// The shared memory that a block's tiles have in common.
  struct alignas(128) common {
    char results[in_place ? 1 : warps][in_place ? 16 : chunk_items * sizeof(result)];  // where they outgrow the input
    acc init;
  };
};

template <class T>
MYSCAN_DEVICE T& dynamic_shared_memory() {
  extern __shared__ __align__(128) char myscan_shared_bytes[];
  return *reinterpret_cast<T*>(myscan_shared_bytes);
}

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
