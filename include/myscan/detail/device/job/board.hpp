// What blocks tell each other through global memory: who has which tile, and what each tile reduces to.
#pragma once

#include <cuda/atomic>

#include <myscan/detail/device/warp/summary.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

/// Hands out tiles in order. A block waits only for earlier tiles, which running blocks therefore hold, so nothing
/// depends on how many blocks are resident.
struct ticket_counter {
  unsigned* next;  // zero between scans

  /// The last of the kernel's `draws` draws leaves the counter at zero.
  MYSCAN_DEVICE unsigned draw(unsigned draws) const { return atomicInc(next, draws - 1); }
};

/// Summaries that one block publishes and others wait for. Each 32 bits of a value share a 64-bit word with the
/// scan's epoch, so a value of any size needs no fence, and words from earlier scans need no clearing.
template <class Summary>
class summary_board {
  using value_words = words<typename Summary::value_type>;

 public:
  using word = unsigned long long;
  static constexpr int slot_words = value_words::count;

  /// The contents of a slot at one moment.
  struct snapshot {
    word words[slot_words];
  };

  summary_board() = default;
  MYSCAN_HOST_DEVICE summary_board(word* memory, index_t slot_count, unsigned epoch)
      : words_(memory), slot_count_(slot_count), epoch_(epoch) {}

  MYSCAN_DEVICE void publish(cstd::size_t slot, const Summary& s) const {
    const word tag = word{epoch_ << summary_flag::bits | s.flags} << 32;
    const auto bits = value_words::of(s.value);
#pragma unroll
    for (int i = 0; i < slot_words; ++i) at(slot, i).store(tag | bits.word[i], ::cuda::memory_order_relaxed);
  }

  /// Reads the slots `first`, `first + stride` and so on into the first `count` of `seen`. Returns whether all of these
  /// have been published.
  template <int Capacity>
  MYSCAN_DEVICE bool try_read(snapshot (&seen)[Capacity], int count, cstd::size_t first, cstd::size_t stride) const {
#pragma unroll
    for (int i = 0; i < Capacity; ++i) {
#pragma unroll
      for (int w = 0; w < slot_words; ++w) {
        if (i < count) seen[i].words[w] = at(first + i * stride, w).load(::cuda::memory_order_relaxed);
      }
    }
    bool published = true;
#pragma unroll
    for (int i = 0; i < Capacity; ++i) published &= i >= count || is_current(seen[i]);
    return published;
  }

  /// Waits for one slot.
  MYSCAN_DEVICE Summary read(cstd::size_t slot) const {
    snapshot seen[1];
    while (!try_read(seen, 1, slot, 0)) {
    }
    return decode(seen[0]);
  }

  MYSCAN_DEVICE static Summary decode(const snapshot& seen) {
    value_words bits;
#pragma unroll
    for (int i = 0; i < slot_words; ++i) bits.word[i] = static_cast<unsigned>(seen.words[i]);
    return Summary::of(bits.get(), static_cast<unsigned>(seen.words[0] >> 32) & summary_flag::mask);
  }

 private:
  using atomic_word = ::cuda::atomic_ref<word, ::cuda::thread_scope_device>;

  MYSCAN_DEVICE bool is_current(const snapshot& seen) const {
    unsigned differences = 0;
#pragma unroll
    for (const word w : seen.words) differences |= static_cast<unsigned>(w >> 32) ^ epoch_ << summary_flag::bits;
    return differences <= summary_flag::mask;
  }

  // Each word of a value has an array of its own, so that a warp's reads coalesce.
  MYSCAN_DEVICE atomic_word at(cstd::size_t slot, int i) const { return atomic_word(words_[i * slot_count_ + slot]); }

  word* words_ = nullptr;
  cstd::size_t slot_count_ = 0;
  unsigned epoch_ = 0;
};

/// What the blocks of one kernel share. With a single tile they need neither tickets nor a board.
template <class Summary>
struct tile_grid {
  unsigned tiles;
  ticket_counter tickets;
  summary_board<Summary> board;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
