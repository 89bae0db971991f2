// Runs each of Thrust's 16 scans under a list of policies, and compares what they do with what thrust::seq does.
#pragma once

#include <thrust/execution_policy.h>

#include "../tests/support/gpu.cuh"
#include "../tests/support/option_model.hpp"
#include "../tests/support/overloads.hpp"

namespace test {

/// Two affine maps of 16 bits in a word: addable like any integer, and composable in an order that matters.
struct compose_halves {
  __host__ __device__ unsigned operator()(unsigned a, unsigned b) const {
    return (a >> 16) * (b >> 16) << 16 | (((a & 0xFFFF) * (b >> 16) + b) & 0xFFFF);
  }
};

struct scramble {
  __host__ __device__ unsigned operator()(unsigned x) const { return x * 0x01010101 | 0x10000; }
};

struct widen {
  __host__ __device__ short operator()(unsigned char x) const { return static_cast<short>(3 * x); }
};

/// Order-sensitive throughout: shows operands that are swapped, dropped or taken from the wrong segment.
struct ordered_profile {
  using value = unsigned;
  using output = unsigned;
  static value item(index_t i) { return static_cast<unsigned>(noise(i)) | 0x10000; }

  template <class Visit>
  static void overloads(Visit visit) {
    for_each_overload(0x30007U, compose_halves{}, rises{}, scramble{}, visit);
  }
};

/// Input, init, transform and output all differ in width, so the results show where each sum wraps.
struct accumulator_profile {
  using value = unsigned char;
  using output = std::int64_t;
  static value item(index_t i) { return static_cast<value>(noise(i)); }

  template <class Visit>
  static void overloads(Visit visit) {
    for_each_overload(std::uint16_t{5}, ::cuda::std::plus<>{}, ::cuda::std::equal_to<>{}, widen{}, visit);
  }
};

struct as_is {
  template <class Array>
  auto operator()(Array& array) const {
    return array.begin();
  }
};

struct backwards {
  template <class Array>
  auto operator()(Array& array) const {
    return thrust::make_reverse_iterator(array.end());
  }
};

/// `view` turns an array into the iterator that the scans get. Sizes have up to `most_bits` bits.
template <template <class> class Array, class Profile, class View, class... Policies>
void require_conformance(int trials, int most_bits, View view, const Policies&... policies) {
  using value = typename Profile::value;
  using output = typename Profile::output;
  for (int seed = 0; seed < trials; ++seed) {
    rng random(seed);
    const index_t size = seed < 2 ? seed : (seed == 2 ? (index_t{1} << most_bits) + 5 : any_size(random, most_bits));
    const std::vector<value> items = tabulate(size, Profile::item);
    const index_t mean = 1 + any_size(random, seed % 2 == 0 ? 4 : most_bits);
    const std::vector<int> labels =
        seed % 3 == 0 ? segmentation(cut::keys, random, size).keys : keys_for(random_offsets(random, size, mean));
    Array<value> in(items);
    Array<int> keys(labels);

    Profile::overloads([&](const char* name, auto call) {
      CAPTURE(name, seed, size, mean);
      const std::vector<output> blank(size + 1, 77);
      std::vector<output> expected = blank;
      call(thrust::seq, view(labels), view(items), view(items) + size, view(expected));

      int policy_number = 0;
      const auto compare = [&](const auto& policy) {
        CAPTURE(++policy_number);
        Array<output> out(blank);
        REQUIRE(call(policy, view(keys), view(in), view(in) + size, view(out)) - view(out) == size);
        REQUIRE_SAME(out.read(), expected);
      };
      (compare(policies), ...);
    });
  }
}

}  // namespace test
