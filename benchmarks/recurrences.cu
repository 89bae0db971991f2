// Linear recurrences, in both layouts of a batch.
#include <myscan/myscan.hpp>

#include "itemwise.cuh"

namespace bench {
namespace {

/// Data laid out as [batch][time][channels]; with one channel, that is [batch][channel][time]. Each state is a small
/// whole number, so that it is exact in every type and order, and decides the next.
template <class T>
struct recurrence {
  arena a;
  unsigned time;
  unsigned channels;
  bool has_inits;

  [[nodiscard]] __device__ static float state(index_t i) { return static_cast<float>(noise(i) % 16); }
  [[nodiscard]] __device__ static float init(unsigned column) { return state(-1 - index_t{column}); }
  [[nodiscard]] __host__ __device__ float* inits() const { return reinterpret_cast<float*>(a.storage); }

  __device__ void operator()(unsigned i, bool verifies) const {
    if (verifies) {
      if (static_cast<float>(as<T>(a.out)[i]) != state(i)) atomicAdd(a.wrong, 1);
      return;
    }
    const unsigned column = i / channels / time * channels + i % channels;
    const bool starts = i / channels % time == 0;
    const float before = starts ? (has_inits ? init(column) : 0) : state(i - channels);
    const float factor = noise(~index_t{i}) % 2 == 0 ? 1 : -1;
    as<T>(a.in)[i] = factor;
    as<T>(a.aux)[i] = state(i) - factor * before;
    if (starts) inits()[column] = init(column);
  }
};

template <class T, bool HasInits>
void add_recurrences(const std::string& type) {
  const auto solve = [](const recurrence<T>& c, auto... options) {
    const T* const a = as<T>(c.a.in);
    const T* const b = as<T>(c.a.aux);
    myscan::linear_recurrence(myscan::par_nosync.on(c.a.stream), a, a + c.a.size, b, as<T>(c.a.out),
                              myscan::along(c.time, c.channels), options...);
  };
  for (const unsigned channels : {1, 256, 2048}) {
    for (const unsigned time : {512, 1000, 2048, 4096, 8192, 32'768, 131'072}) {
      add_case(
          "recurrence/" + type + (HasInits ? "-init_each/" : "/") + std::to_string(time) + "x" +
              std::to_string(channels),
          sizeof(T), 3 * sizeof(T), index_t{time} * channels,
          [=](const arena& a) { return recurrence<T>{a, time, channels, HasInits}; },
          [=](const recurrence<T>& c) {
            if constexpr (HasInits) {
              solve(c, myscan::init_each(c.inits()));
            } else {
              solve(c);
            }
          });
    }
  }
}

bool register_all() {
  add_recurrences<float, false>("f32");
  add_recurrences<float, true>("f32");
  add_recurrences<__nv_bfloat16, false>("bfloat16");
  add_recurrences<__nv_bfloat16, true>("bfloat16");
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
