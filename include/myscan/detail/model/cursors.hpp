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

}  // namespace detail::sequential
MYSCAN_END_NAMESPACE
