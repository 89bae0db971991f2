// A *descriptor* is a slot in global memory in which one block publishes an aggregate, and others wait for it.
#pragma once

#include <cuda/atomic>

#include <myscan/detail/device/primitives/aggregate.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// A descriptor may be published twice, first as `partial` and then as `inclusive`.
enum class tile_status : unsigned {
  partial,    // it holds the aggregate of its own range
  inclusive,  // it holds that of all ranges up to and including its own
  invalid,
};

using descriptor_word = unsigned long long;

/// Each 32 bits of a value share a 64-bit word with a tag, which has the flags, the status and the scan's epoch. So a
/// value of any size needs no fence, and words from earlier scans need no clearing.
template <class Aggregate>
class descriptor {
  using value_words = words<typename Aggregate::value_type>;
  static constexpr int status_shift = segment_flag::bits;
  static constexpr int epoch_shift = status_shift + 1;

 public:
  static constexpr int word_count = value_words::count;

  /// The contents at one moment.
  struct snapshot {
    value_words value;
    unsigned tag;  // zero if the words did not agree on it

    MYSCAN_DEVICE Aggregate aggregate() const { return Aggregate::of(value.get(), tag & segment_flag::mask); }
  };

  MYSCAN_DEVICE descriptor(descriptor_word* memory, cstd::size_t slot_count, cstd::size_t slot, unsigned epoch)
      : memory_(memory), slot_count_(slot_count), slot_(slot), epoch_(epoch) {}

  MYSCAN_DEVICE void publish(const Aggregate& own, tile_status status = tile_status::partial) const {
    const unsigned tag = epoch_ << epoch_shift | static_cast<unsigned>(status) << status_shift | own.flags;
    const auto bits = value_words::of(own.value);
#pragma unroll
    for (int i = 0; i < word_count; ++i) {
      // With shifts, ptxas lets the undefined padding of a struct spill over into the tag, and readers wait for ever.
      descriptor_word tagged = 0;
      asm("mov.b64 %0, {%1, %2};" : "=l"(tagged) : "r"(bits.word[i]), "r"(tag));
      // A plain store to a line that others are polling takes microseconds, and holds up the traffic behind it.
      atomicExch(&word(i), tagged);
    }
  }

  /// Reads all the words, or only the `first`. It does not wait, so several reads can be in flight together.
  template <int Words = word_count>
  MYSCAN_DEVICE snapshot peek(int first = 0) const {
    descriptor_word w[Words];
#pragma unroll
    for (int i = 0; i + 1 < Words; i += 2) {
      // To the memory model these are two relaxed loads.
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(w[i]), "=l"(w[i + 1]) : "l"(&word(i)) : "memory");
    }
    if (Words % 2 != 0) w[Words - 1] = atomic_word(word(first + Words - 1)).load(::cuda::memory_order_relaxed);

    snapshot seen{};
    seen.tag = static_cast<unsigned>(w[0] >> 32);
    unsigned differences = 0;
#pragma unroll
    for (int i = 0; i < Words; ++i) {
      seen.value.word[i] = static_cast<unsigned>(w[i]);
      differences |= static_cast<unsigned>(w[i] >> 32) ^ seen.tag;
    }
    if (differences != 0) seen.tag = 0;
    return seen;
  }

  /// This is apart from `peek`, which would otherwise wait for its loads.
  MYSCAN_DEVICE tile_status status_of(const snapshot& seen) const {
    const unsigned status = seen.tag >> status_shift ^ epoch_ << (epoch_shift - status_shift);
    return static_cast<tile_status>(detail::smaller(status, static_cast<unsigned>(tile_status::invalid)));
  }

  /// A whole warp waits until it is published.
  MYSCAN_DEVICE Aggregate await() const {
    for (;;) {
      const snapshot seen = peek();
      if (__all_sync(all_lanes, status_of(seen) != tile_status::invalid)) return seen.aggregate();
    }
  }

 private:
  using atomic_word = ::cuda::atomic_ref<descriptor_word, ::cuda::thread_scope_device>;

  /// Each pair of words has an array of its own, and so has a last odd one, so that a warp's reads coalesce.
  MYSCAN_DEVICE descriptor_word& word(int i) const {
    return memory_[(i & ~1) * slot_count_ + ((i | 1) < word_count ? 2 * slot_ + (i & 1) : slot_)];
  }

  descriptor_word* memory_;
  cstd::size_t slot_count_;
  cstd::size_t slot_;
  unsigned epoch_;
};

template <class Aggregate>
struct descriptor_array {
  descriptor_word* memory;
  index_t count;
  unsigned epoch;

  /// An array that is reused within a scan takes the next epoch in each `lap`.
  MYSCAN_DEVICE descriptor<Aggregate> operator()(cstd::size_t slot, unsigned lap = 0) const {
    return {memory, static_cast<cstd::size_t>(count), slot, epoch + lap};
  }
};

/// Zeroes memory of unknown contents, so that no word of it has a valid epoch.
template <class Vector>
__global__ void clear_kernel(Vector* memory, index_t count) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) memory[i] = Vector{};
}

}  // namespace detail::device
MYSCAN_END_NAMESPACE
