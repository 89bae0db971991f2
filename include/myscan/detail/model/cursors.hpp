// How the sequential engine goes through its ranges, and finds the ends of segments.
#pragma once

#include <myscan/detail/base/tuning.hpp>
#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::sequential {

// A cursor gives an iterator to its next item with `enter`, and moves past it with `leave`.

/// Visits a range in the direction of the scan. In reverse, `it` starts one past the first item visited.
template <class It, bool Reverse>
struct cursor {
  using iterator = It;
  It it;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE It& enter() {
    if constexpr (Reverse) --it;
    return it;
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void leave() {
    if constexpr (!Reverse) ++it;
  }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void skip(index_t count) {
    for (; count > 0; --count) {
      enter();
      leave();
    }
  }
};

MYSCAN_ANY_SPACE
template <class Cursor>
MYSCAN_HOST_DEVICE value_t<typename Cursor::iterator> read_next(Cursor& from) {
  value_t<typename Cursor::iterator> value = *from.enter();
  from.leave();
  return value;
}

MYSCAN_ANY_SPACE
template <class It, class T>
MYSCAN_HOST_DEVICE void write_to(It&& it, T&& value) {
  *it = detail::assignable<decltype(*it)>(value);
}

MYSCAN_ANY_SPACE
template <class Cursor, class T>
MYSCAN_HOST_DEVICE void write_next(Cursor& to, T& value) {
  sequential::write_to(to.enter(), value);
  to.leave();
}

// A boundary is asked after each item whether the segment continues.

struct counted_boundary {
  index_t remaining;
  MYSCAN_HOST_DEVICE bool continues() { return --remaining > 0; }
};

template <class In>
struct range_boundary {
  In& position;
  In& stop;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE bool continues() { return position != stop; }
};

template <class Range, class Keys, class Predicate, bool Reverse>
struct key_boundary {
  Range range;
  cursor<Keys, Reverse>& keys;
  Predicate& same;
  value_t<Keys> previous;  // a copy, since the output may overwrite the keys

  MYSCAN_ANY_SPACE
  ~key_boundary() = default;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE bool continues() {
    if (!range.continues()) return false;
    value_t<Keys> current = sequential::read_next(keys);
    value_t<Keys> operand = current;  // which the predicate may change
    const auto goes_on = static_cast<bool>(Reverse ? same(operand, previous) : same(previous, operand));
    previous = cstd::move(current);
    return goes_on;
  }
};

/// The running sums of some neighbouring columns. A thread of the GPU has little stack, and keeps one.
template <class Acc>
class column_sums {
 public:
#ifdef __CUDA_ARCH__
  static constexpr int capacity = 1;
#else
  static constexpr int capacity = detail::larger<int>(schedule::host_strip_bytes / sizeof(Acc), 1);
#endif

  MYSCAN_HOST_DEVICE column_sums() {}  // a defaulted one would be deleted
  column_sums(const column_sums&) = delete;
  column_sums& operator=(const column_sums&) = delete;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE ~column_sums() {
    while (count_ > 0) sums_[--count_].~Acc();
  }

  /// Called for each column in turn.
  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE void start(index_t i, Acc&& sum) {
    ::new (static_cast<void*>(sums_ + i)) Acc(cstd::move(sum));
    if constexpr (!cstd::is_trivially_destructible_v<Acc>) ++count_;
  }
  MYSCAN_HOST_DEVICE Acc& operator[](index_t i) { return sums_[i]; }

 private:
  union {
    Acc sums_[capacity];
  };
  int count_ = 0;
};

}  // namespace detail::sequential
MYSCAN_END_NAMESPACE
