// What blocks tell each other through global memory: who has which tile, and what each tile reduces to.
#pragma once

#include <cuda/atomic>

#include <myscan/detail/device/look_back/slots.hpp>
#include <myscan/detail/device/primitives/aggregate.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Hands out tiles in order. A block waits only for earlier tiles, which running blocks therefore hold, so nothing
/// depends on how many blocks are resident.
struct ticket_counter {
  unsigned* next;  // zero between scans

  /// The last of the kernel's `draws` draws leaves the counter at zero.
  MYSCAN_DEVICE unsigned draw(unsigned draws) const { return atomicInc(next, draws - 1); }
};

/// The same for a tile state that tiles go round in laps. The counters of the spans follow `next`, in a line of their
/// own.
struct lap_tickets {
  static constexpr int bytes = 256;
  unsigned* next;

  MYSCAN_DEVICE unsigned draw(unsigned draws) const { return ticket_counter{next}.draw(draws); }

  /// A whole warp waits until nobody needs what the tile's slots held: neither their span of the last lap, nor the one
  /// after that.
  MYSCAN_DEVICE void await_slots(unsigned tile) const {
    if (tile < laps::lap_tiles) return;
    const unsigned span = (tile - laps::lap_tiles) / laps::span_tiles + threadIdx.x % 2;
    while (__any_sync(all_lanes, finished(span).load(::cuda::memory_order_relaxed) < laps::count_after(span))) {
    }
  }

  /// Says that a tile is done with the tile state. Others have seen all that it published, unless it closed a group.
  MYSCAN_DEVICE void retire(unsigned tile, bool closed_group) const {
    if (closed_group) __threadfence();
    finished(tile / laps::span_tiles).fetch_add(1, ::cuda::memory_order_relaxed);
  }

 private:
  MYSCAN_DEVICE ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> finished(unsigned span) const {
    return ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>(next[32 + span % laps::spans]);
  }
};

/// What a slot holds. A slot may be published twice, first as a `partial` and then as a `inclusive`.
enum class tile_status : unsigned {
  partial,    // the aggregate of the slot's own range
  inclusive,  // that of all ranges up to and including it
  invalid,
};

/// Aggregates that one block publishes and others wait for. Each 32 bits of a value share a 64-bit word with a tag that
/// has the scan's epoch, so a value of any size needs no fence, and words from earlier scans need no clearing.
/// With `Laps`, each lap takes the next epoch.
template <class Aggregate, bool Laps = false>
class descriptor_array {
  using value_words = words<typename Aggregate::value_type>;
  static constexpr int state_shift = segment_flag::bits;
  static constexpr int epoch_shift = state_shift + 1;

 public:
  using word = unsigned long long;
  static constexpr int slot_words = value_words::count;

  /// The contents of a slot at one moment.
  struct snapshot {
    value_words value;
    unsigned tag;  // zero if the words did not agree on it

    MYSCAN_DEVICE Aggregate aggregate() const { return Aggregate::of(value.get(), tag & segment_flag::mask); }
  };

  descriptor_array() = default;
  MYSCAN_HOST_DEVICE descriptor_array(word* memory, index_t slot_count, unsigned epoch)
      : words_(memory), slot_count_(slot_count), epoch_(epoch) {}

  MYSCAN_DEVICE descriptor_array from_slot(index_t first) const {
    descriptor_array rest = *this;
    rest.first_slot_ = first;
    return rest;
  }

  MYSCAN_DEVICE void publish(cstd::size_t slot, const Aggregate& s, tile_status state = tile_status::partial) const {
    const unsigned tag = (epoch_ + lap_of(slot)) << epoch_shift | static_cast<unsigned>(state) << state_shift | s.flags;
    const auto bits = value_words::of(s.value);
#pragma unroll
    for (int i = 0; i < slot_words; ++i) {
      // With shifts, ptxas lets the undefined padding of a struct spill over into the tag, and readers wait for ever.
      word tagged = 0;
      asm("mov.b64 %0, {%1, %2};" : "=l"(tagged) : "r"(bits.word[i]), "r"(tag));
      // A plain store to a line that others are polling takes microseconds, and holds up the traffic behind it.
      atomicExch(&at(slot, i), tagged);
    }
  }

  /// Reads all the `Words`, or just the `first`. Does not wait, so several reads can be in flight together.
  template <int Words = slot_words>
  MYSCAN_DEVICE snapshot peek(cstd::size_t slot, int first = 0) const {
    word w[Words];
#pragma unroll
    for (int i = 0; i + 1 < Words; i += 2) {
      // To the memory model these are two relaxed loads.
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(w[i]), "=l"(w[i + 1]) : "l"(&at(slot, i)) : "memory");
    }
    if (Words % 2 != 0) w[Words - 1] = atomic_word(at(slot, first + Words - 1)).load(::cuda::memory_order_relaxed);

    snapshot seen{};
    seen.tag = static_cast<unsigned>(w[0] >> 32);
    unsigned differences = 0;
#pragma unroll
    for (int i = 0; i < Words; ++i) {
      seen.value.word[i] = static_cast<unsigned>(w[i]);
      differences |= static_cast<unsigned>(w[i] >> 32) ^ seen.tag;
    }
    seen.tag = differences != 0 ? 0 : seen.tag - (lap_of(slot) << epoch_shift);
    return seen;
  }

  MYSCAN_DEVICE tile_status state_of(const snapshot& seen) const {
    return static_cast<tile_status>(detail::smaller(seen.tag >> state_shift ^ epoch_ << 1, 2U));
  }

  /// A whole warp waits for one slot.
  MYSCAN_DEVICE Aggregate read(index_t slot) const {
    for (;;) {
      const snapshot seen = peek(slot);
      if (__all_sync(all_lanes, state_of(seen) != tile_status::invalid)) return seen.aggregate();
    }
  }

 private:
  using atomic_word = ::cuda::atomic_ref<word, ::cuda::thread_scope_device>;

  MYSCAN_DEVICE static unsigned lap_of(cstd::size_t slot) { return Laps ? slot / laps::slot_stride : 0; }

  // Each pair of words has an array of its own, and so has a last odd one, so that a warp's reads coalesce.
  MYSCAN_DEVICE word& at(cstd::size_t slot, int i) const {
    const cstd::size_t place = Laps ? slot % laps::slot_stride : first_slot_ + slot;
    return words_[(i & ~1) * slot_count_ + ((i | 1) < slot_words ? 2 * place + (i & 1) : place)];
  }

  word* words_ = nullptr;
  cstd::size_t slot_count_ = 0;
  cstd::size_t first_slot_ = 0;
  unsigned epoch_ = 0;
};

/// What the blocks of one kernel share. Tiles that wait for no other need neither tickets nor a tile state.
template <class Aggregate, bool Laps = false>
struct tile_grid {
  unsigned tiles;
  cstd::conditional_t<Laps, lap_tickets, ticket_counter> tickets;
  descriptor_array<Aggregate, Laps> board;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
