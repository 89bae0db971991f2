// The scan behind myscan::offsets.
#pragma once

#include <cuda/std/limits>

#include <stdexcept>

#include <myscan/detail/api/accumulator.hpp>
#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/backend/choice.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

/// Writes the total twice: as the last offset, and unnarrowed for the host to check.
template <class Acc, class Out>
struct offsets_total {
  Out last_offset;
  backend::total_slot<Acc> exact;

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

template <class Acc, class In, class Out, class Totals>
auto offsets_problem(In first, In last, Out out, Totals totals) {
  return detail::make_problem<scan_mode<value_t<In>, Acc, scan_kind::exclusive>>(first, last, out, saturating_plus{},
                                                                                 init_value<Acc>{0}, none{}, totals);
}

/// Writes the offsets, and returns their total.
template <class Acc, class Backend, class In, class Out>
Acc write_offsets(const Backend& chosen, In first, In last, Out out) {
  if constexpr (cstd::is_same_v<Backend, backend::host_backend>) {
    Acc total = 0;
    Out end = chosen.execute(api::offsets_problem<Acc>(first, last, out, &total));  // an inserter has no end beforehand
    *end = total;
    return total;
  } else {
#if MYSCAN_HAS_KERNELS
    auto last_offset = launch::unwrap(out + detail::length_of(first, last));
    return chosen.template fetch_total<Acc>([&](backend::total_slot<Acc> exact, auto& /*memory*/) {
      return api::offsets_problem<Acc>(first, last, out, offsets_total<Acc, decltype(last_offset)>{last_offset, exact});
    });
#endif
  }
}

template <class Policy, class In, class Out>
auto execute_offsets(Policy& policy, In first, In last, Out out) {
  using offset = cstd::conditional_t<std::is_arithmetic_v<stored_t<Out>>, stored_t<Out>, std::int64_t>;
  using arithmetic = offsets_arithmetic<value_t<In>, offset>;
  using acc = typename arithmetic::accumulator;

  // One offset is written even for no counts, so the output stands in for the total's place.
  auto p = api::offsets_problem<acc>(first, last, out, out);
  if constexpr (is_sound<decltype(p)>) {
    return arithmetic::checked(backend::with_backend_for(
        "myscan::offsets", policy, p, [&](auto chosen) { return api::write_offsets<acc>(chosen, first, last, out); }));
  } else {
    return offset{};
  }
}

MYSCAN_END_HOST_LAYER
