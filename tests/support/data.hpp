// Test data, and comparisons that report where two sequences part.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include <myscan/detail/base/config.hpp>

#include "bystander.hpp"

namespace test {

using index_t = std::int64_t;
using rng = std::mt19937_64;

MYSCAN_HOST_DEVICE constexpr std::uint64_t noise(std::uint64_t i) {
  const std::uint64_t x = (i + 1) * 0x9E3779B97F4A7C15ULL;
  return (x ^ x >> 31) * 0xD6E8FEB86659FD93ULL >> 16;
}

template <class F>
auto tabulate(index_t size, F f) {
  std::vector<decltype(f(size))> items;
  items.reserve(size);
  for (index_t i = 0; i < size; ++i) items.push_back(f(i));
  return items;
}

inline index_t below(rng& random, index_t limit) { return static_cast<index_t>(random() % limit); }

/// As likely to have one number of digits as another.
inline index_t any_size(rng& random, int most_bits) { return below(random, index_t{2} << below(random, most_bits)); }

/// The map x -> scale * x + shift. Composing maps is exact, associative and not commutative, and it loses nothing,
/// so a swapped, repeated or missing operand changes every later result. It has no default constructor, and no
/// call of ours may look for a function beside it.
struct affine : bystander::neighbour {
  std::uint32_t scale;
  std::uint32_t shift;

  MYSCAN_HOST_DEVICE affine(std::uint32_t scale, std::uint32_t shift) : scale(scale), shift(shift) {}
  MYSCAN_HOST_DEVICE static affine at(index_t i) {
    return {static_cast<std::uint32_t>(noise(i)) | 1, static_cast<std::uint32_t>(noise(~i))};
  }
  MYSCAN_HOST_DEVICE bool operator==(const affine& other) const { return scale == other.scale && shift == other.shift; }
};

struct compose {
  MYSCAN_HOST_DEVICE affine operator()(const affine& a, const affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

/// The same for a type that is derived from `affine`.
struct compose_derived {
  template <class T>
  MYSCAN_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return T(compose{}(a, b));
  }
};

/// Floats whose sum depends on the order of additions.
inline float rough_float(index_t i) {
  return std::ldexp(static_cast<float>(noise(i) % 2'000'001) - 1e6F, static_cast<int>(noise(~i) % 16) - 24);
}

/// Ascending offsets from 0 to `size`, with segments of about `mean` items, some of them empty.
inline std::vector<index_t> random_offsets(rng& random, index_t size, index_t mean) {
  std::vector<index_t> offsets{0};
  while (offsets.back() < size || random() % 3 == 0) {
    offsets.push_back(std::min(size, offsets.back() + (random() % 5 == 0 ? 0 : 1 + below(random, 2 * mean - 1))));
  }
  return offsets;
}

/// Keys that change at the offsets. They repeat, since only neighbours count.
inline std::vector<int> keys_for(const std::vector<index_t>& offsets) {
  std::vector<int> keys;
  for (const index_t end : offsets) keys.resize(end, keys.empty() ? 0 : (keys.back() + 1) % 3);
  return keys;
}

inline constexpr index_t nowhere = -1;

template <class A, class B, class Equal>
index_t first_difference(const A& a, const B& b, Equal equal) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end(), equal);
  return in_a == a.end() && in_b == b.end() ? nowhere : std::distance(a.begin(), in_a);
}

template <class A, class B>
index_t first_difference(const A& a, const B& b) {
  return first_difference(a, b, [](const auto& x, const auto& y) { return x == y; });
}

template <class T>
index_t first_bit_difference(const std::vector<T>& a, const std::vector<T>& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
  return first_difference(a, b, [](const T& x, const T& y) { return std::memcmp(&x, &y, sizeof(T)) == 0; });
}

/// The expected ones hold on every GPU. A change of one needs a new minor version.
inline std::uint64_t fingerprint(const std::vector<float>& results) {
  std::uint64_t hash = 0;
  for (const float x : results) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &x, sizeof bits);
    hash = noise(hash ^ bits);
  }
  return hash;
}

/// The inclusive scan that a loop gives.
template <class T, class Op>
std::vector<T> loop_scan(std::vector<T> items, Op op) {
  for (std::size_t i = 1; i < items.size(); ++i) items[i] = static_cast<T>(op(items[i - 1], items[i]));
  return items;
}

}  // namespace test

#define REQUIRE_SAME(found, expected) REQUIRE(test::first_difference(found, expected) == test::nowhere)
#define REQUIRE_SAME_BITS(found, expected) REQUIRE(test::first_bit_difference(found, expected) == test::nowhere)
