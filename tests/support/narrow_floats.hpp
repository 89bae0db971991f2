// Small classes that frameworks and users define, and the checks of how myscan::scan accumulates them.
#pragma once

#include <myscan/myscan.hpp>

#include "data.hpp"

namespace test {

/// The upper half of a float, rounded to nearest.
struct float_bits : bystander::neighbour {
  std::uint16_t bits = 0;

  MYSCAN_HOST_DEVICE void set(float value) {
    std::uint32_t word = 0;
    memcpy(&word, &value, sizeof word);
    bits = static_cast<std::uint16_t>((word + 0x7FFF + (word >> 16 & 1)) >> 16);
  }
  [[nodiscard]] MYSCAN_HOST_DEVICE float get() const {
    const std::uint32_t word = std::uint32_t{bits} << 16;
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return value;
  }
};

// NOLINTBEGIN(google-explicit-constructor)

/// As PyTorch's: it converts implicitly, and its sum rounds to 16 bits.
struct loose_float : float_bits {
  loose_float() = default;
  MYSCAN_HOST_DEVICE loose_float(float value) { set(value); }
  MYSCAN_HOST_DEVICE operator float() const { return get(); }
  MYSCAN_HOST_DEVICE friend loose_float operator+(loose_float a, loose_float b) { return a.get() + b.get(); }
};

/// As CUDA's 8-bit floats: it converts explicitly, and has no arithmetic.
struct strict_float : float_bits {
  MYSCAN_HOST_DEVICE explicit strict_float(float value) { set(value); }
  MYSCAN_HOST_DEVICE explicit operator float() const { return get(); }
};

/// As CUTLASS's: only the way to float is implicit, and another narrow float can be assigned to it.
struct one_way_float : float_bits {
  MYSCAN_HOST_DEVICE explicit one_way_float(float value) { set(value); }
  MYSCAN_HOST_DEVICE one_way_float& operator=(strict_float other) { return *this = one_way_float(other.get()); }
  MYSCAN_HOST_DEVICE operator float() const { return get(); }
};

/// Converts to and from float too, but only by way of int.
struct residue {
  std::uint16_t value;

  MYSCAN_HOST_DEVICE residue(int any) : value(static_cast<std::uint16_t>(any % 7)) {}
  MYSCAN_HOST_DEVICE operator int() const { return value; }
  MYSCAN_HOST_DEVICE friend residue operator+(residue a, residue b) { return a.value + b.value; }
};

// NOLINTEND(google-explicit-constructor)

/// Sums `size` ones of type `In`, which no narrow float can count, and compares with counts that are rounded once.
template <template <class> class Array, class In, class Out, class... Options>
void check_counts_in_float(index_t size, float start, Options... options) {
  CAPTURE(sizeof(In), sizeof(Out), size);
  Array<In> ones(std::vector<In>(size, In(1.0F)));
  Array<Out> out(std::vector<Out>(size, Out(0.0F)));
  myscan::scan(myscan::par, ones.begin(), ones.end(), out.begin(), options...);
  REQUIRE_SAME_BITS(out.read(), tabulate(size, [&](index_t i) { return Out(start + static_cast<float>(i + 1)); }));
}

}  // namespace test
