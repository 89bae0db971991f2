// The scan behind myscan::offsets.
#pragma once

#include <cuda/std/limits>

#include <stdexcept>

#include <myscan/detail/front/accumulator.hpp>
#include <myscan/detail/front/checks.hpp>
#include <myscan/detail/front/side.hpp>

MYSCAN_BEGIN_HOST_LAYER(front)

/// Writes the total twice: as the last offset, and unnarrowed for the host to check.
template <class Acc, class Out>
struct offsets_total {
  Out last_offset;
  total_slot<Acc> exact;

  MYSCAN_HOST_DEVICE offsets_total operator+(index_t /*zero*/) const { return *this; }
  MYSCAN_HOST_DEVICE offsets_total& operator[](index_t /*zero*/) { return *this; }

  MYSCAN_ANY_SPACE
  MYSCAN_HOST_DEVICE offsets_total& operator=(Acc total) {
    last_offset[0] = total;
    exact = total;
    return *this;
  }
};

template <class Count, class Offset>
struct offsets_arithmetic {
  static_assert(std::is_integral_v<Count> && std::is_integral_v<Offset> && sizeof(Count) <= 8 && sizeof(Offset) <= 8,
                "myscan::offsets takes counts and offsets that are integers of up to 64 bits.");

  static constexpr auto largest = static_cast<std::uint64_t>((cstd::numeric_limits<Offset>::max)());

  // The accumulator needs a value to spare for "too large". Negative counts convert to 2^63 or more.
  static constexpr bool needs_128_bits = largest == UINT64_MAX && sizeof(Count) == 8;
  using accumulator = cstd::conditional_t<needs_128_bits, __uint128_t, std::uint64_t>;

  static Offset checked(accumulator total) {
    if (total > (needs_128_bits ? largest : detail::smaller<std::uint64_t>(largest, INT64_MAX))) {
      throw std::overflow_error("myscan::offsets: the total does not fit the output's type, or a count is negative");
    }
    return static_cast<Offset>(total);
  }
};

template <class Policy, class In, class Out>
auto run_offsets(Policy& policy, In first, In last, Out out) {
  using offset = cstd::conditional_t<std::is_arithmetic_v<stored_t<Out>>, stored_t<Out>, std::int64_t>;
  using arithmetic = offsets_arithmetic<value_t<In>, offset>;
  using acc = typename arithmetic::accumulator;
  const auto problem_with = [&](auto totals) {
    return detail::make_problem<scan_mode<value_t<In>, acc, scan_kind::exclusive>>(first, last, out, saturating_plus{},
                                                                                   init_value<acc>{0}, none{}, totals);
  };

  const auto solve = [&](auto side) {
    if constexpr (cstd::is_same_v<decltype(side), host_side>) {
      acc total = 0;
      Out end = side.run(problem_with(&total));  // an inserter cannot be told its end beforehand
      *end = total;
      return total;
    } else {
      return side.template fetch_total<acc>([&](total_slot<acc> exact, auto& /*memory*/) {
        auto last_offset = thrust::try_unwrap_contiguous_iterator(out + detail::length_of(first, last));
        return problem_with(offsets_total<acc, decltype(last_offset)>{last_offset, exact});
      });
    }
  };
  // One offset is written even for no counts, so the output stands in for the total's place.
  if constexpr (is_sound<decltype(problem_with(out))>) {
    return arithmetic::checked(front::on_side_of("myscan::offsets", policy, problem_with(out), solve));
  } else {
    return offset{};
  }
}

MYSCAN_END_HOST_LAYER
