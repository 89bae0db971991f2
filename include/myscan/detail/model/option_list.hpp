// Finds options in an argument list, and checks that they make sense together.
#pragma once

#include <myscan/detail/base/functions.hpp>
#include <myscan/detail/model/problem.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail {

enum class role { exclusive, reverse, op, init, totals, count, segments, accumulator, valid_items, head_flags };

template <role Role, class Value>
struct option {
  Value value;

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE constexpr option(const Value& value) : value(value) {}  // NOLINT(google-explicit-constructor)
  MYSCAN_COPIED_IN_ANY_SPACE(option);
};

template <role Role, class T>
inline constexpr bool has_role = false;
template <role Role, class Value>
inline constexpr bool has_role<Role, option<Role, Value>> = true;

template <role Role, class... Options>
inline constexpr int count_role = (0 + ... + (has_role<Role, Options> ? 1 : 0));

template <role Role, class... Args>
inline constexpr bool ends_with_role = false;
template <role Role, class First, class... Rest>
inline constexpr bool ends_with_role<Role, First, Rest...> =
    sizeof...(Rest) == 0 ? has_role<Role, First> : ends_with_role<Role, Rest...>;

/// The value in the option with this role, or else `fallback`.
MYSCAN_ANY_SPACE
template <role Role, class Fallback>
MYSCAN_HOST_DEVICE Fallback find_option(const Fallback& fallback) {
  return fallback;
}

MYSCAN_ANY_SPACE
template <role Role, class Fallback, class First, class... Rest>
MYSCAN_HOST_DEVICE auto find_option([[maybe_unused]] const Fallback& fallback, [[maybe_unused]] const First& first,
                                    [[maybe_unused]] const Rest&... rest) {
  if constexpr (has_role<Role, First>) {
    return first.value;
  } else {
    return detail::find_option<Role>(fallback, rest...);
  }
}

template <role Role, class Fallback, class... Options>
using option_t = decltype(detail::find_option<Role>(cstd::declval<Fallback>(), cstd::declval<Options>()...));

/// Compile-time facts about the options of a `myscan::scan`.
template <class... Options>
struct scan_options {
  template <role Role>
  static constexpr int count = count_role<Role, Options...>;

  static_assert(count<role::exclusive> + count<role::reverse> + count<role::op> + count<role::init> +
                        count<role::totals> + count<role::count> + count<role::segments> + count<role::accumulator> ==
                    sizeof...(Options),
                "The arguments after the output must be options: write myscan::op(f) for an operator and "
                "myscan::init(v) for a start value.");
  static_assert(count<role::init> <= 1,
                "A segment has one start value: give one of myscan::init, init_from and init_each.");
  static_assert(count<role::segments> <= 1,
                "A scan has one kind of segment: give one of myscan::by_keys, by_flags, by_offsets, along and axis.");
  static_assert(count<role::exclusive> <= 1 && count<role::reverse> <= 1 && count<role::op> <= 1 &&
                    count<role::totals> <= 1 && count<role::count> <= 1 && count<role::accumulator> <= 1,
                "An option of myscan::scan was given twice.");

  static constexpr scan_kind kind = count<role::exclusive> != 0 ? scan_kind::exclusive : scan_kind::inclusive;
  static constexpr direction way = count<role::reverse> != 0 ? direction::reverse : direction::forward;
  using op = option_t<role::op, cstd::plus<>, Options...>;
  using init = option_t<role::init, none, Options...>;
  using totals = option_t<role::totals, none, Options...>;
  using segments = option_t<role::segments, none, Options...>;
  using accumulator = option_t<role::accumulator, none, Options...>;  // a `type_is`, if it was given
};

}  // namespace detail
MYSCAN_END_NAMESPACE
