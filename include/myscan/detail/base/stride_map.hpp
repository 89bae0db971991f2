// Where the items of a tensor lie, given the positions that they would have if it were packed.
#pragma once

#include <myscan/detail/base/arithmetic.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

/// Where some lines of consecutive items lie, if they are `even`: each in one vector, and all equally far apart.
struct line_spacing {
  bool even;
  index_t first;
  index_t pitch;
};

/// Items are `step` apart, and each *level* adds a gap after every so many of them. Dimensions that follow each other
/// with no gap share a level.
template <int Rank>
class stride_map {
 public:
  /// Adds a dimension outside those so far.
  MYSCAN_HOST_DEVICE constexpr void enclose(index_t extent, index_t stride) {
    if (extent <= 1) return;
    if (size_ == 1) {
      step_ = stride;
    } else if (stride != reach_) {
      levels_[count_++] = {size_, long_divisor(size_), stride - reach_};
    }
    size_ *= extent;
    reach_ = extent * stride;
  }

  MYSCAN_HOST_DEVICE index_t operator()(index_t position) const {
    index_t offset = position * step_;
    for (int i = 0; i < most_levels && i < count_; ++i) offset += levels_[i].by_span.into(position) * levels_[i].gap;
    return offset;
  }

  /// The items before the first gap.
  MYSCAN_HOST_DEVICE constexpr index_t line_length() const { return count_ > 0 ? levels_[0].span : size_; }

  /// For `count` lines of `length` items, whose positions start `pitch` apart from `first` on.
  MYSCAN_HOST_DEVICE line_spacing spacing_of(index_t first, int count, int length, index_t pitch) const {
    line_spacing found{step_ == 1, first, pitch};
    for (int i = 0; i < most_levels && i < count_; ++i) {
      const level& own = levels_[i];
      const index_t before = own.by_span.into(first);
      const index_t room = own.span - (first - before * own.span) - length;
      found.first += before * own.gap;
      if (room >= (count - 1) * pitch) continue;
      const index_t crossed = own.by_span.into(pitch);
      found.even = found.even && room >= 0 && crossed * own.span == pitch;
      found.pitch += crossed * own.gap;
    }
    return found;
  }

 private:
  static constexpr int most_levels = detail::larger(Rank - 1, 1);

  struct level {
    index_t span;
    long_divisor by_span;
    index_t gap;
  };

  level levels_[most_levels] = {};
  int count_ = 0;
  index_t step_ = 1;
  index_t size_ = 1;
  index_t reach_ = 1;  // the stride that would leave no gap after the outermost dimension
};

}  // namespace detail
MYSCAN_END_NAMESPACE
