// Lays out scratch memory. The same requests first measure it, with no memory behind them, and then carve it up.
#pragma once

#include <myscan/detail/runtime/scratch.hpp>

MYSCAN_BEGIN_HOST_LAYER(launch)

class arena {
 public:
  arena() = default;
  arena(runtime::scratch memory, runtime::scratch_size size) : scratch_(memory), plain_offset_(size.tagged) {}

  [[nodiscard]] runtime::scratch_size taken() const { return taken_; }
  [[nodiscard]] unsigned epoch() const { return scratch_.epoch; }

  template <class T>
  T* take_tagged(index_t count) {
    return take<T>(taken_.tagged, 0, count);
  }

  /// The tile counter, which all kernels of a call share. It comes first, where no descriptor can overwrite it.
  unsigned* take_counter() {
    if (taken_.tagged == 0) take_tagged<unsigned>(1);
    return reinterpret_cast<unsigned*>(scratch_.memory);
  }

  template <class T>
  T* take_plain(index_t count) {
    return take<T>(taken_.plain, plain_offset_, count);
  }

 private:
  template <class T>
  T* take(std::size_t& used, std::size_t region, index_t count) {
    static_assert(alignof(T) <= runtime::scratch_alignment, "myscan supports alignments of up to 256 bytes.");
    const std::size_t offset = region + used;
    used += detail::round_up(static_cast<std::size_t>(count) * sizeof(T), runtime::scratch_alignment);
    return scratch_.memory == nullptr ? nullptr : reinterpret_cast<T*>(scratch_.memory + offset);
  }

  runtime::scratch scratch_;
  std::size_t plain_offset_ = 0;
  runtime::scratch_size taken_;
};

MYSCAN_END_HOST_LAYER
