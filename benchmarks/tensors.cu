// Linear recurrences, and sums over pitched images.
#include <myscan/myscan.hpp>

#include "data.cuh"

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

/// An image whose rows start at multiples of 512 bytes, as cudaMallocPitch lays them out, with a gap after each.
template <class T>
struct image {
  arena a;
  unsigned width;
  int axis;
  bool packed = false;

  [[nodiscard]] __host__ __device__ index_t pitch() const {
    return packed ? width : (width * sizeof(T) / 512 + 1) * 512 / sizeof(T);
  }
  [[nodiscard]] __device__ index_t place_of(unsigned i) const { return i / width * pitch() + i % width; }

  [[nodiscard]] auto view(char* memory) const {
    using extents = ::cuda::std::dextents<index_t, 2>;
    const ::cuda::std::layout_stride::mapping<extents> layout(extents(a.size / width, width),
                                                              ::cuda::std::array<index_t, 2>{pitch(), 1});
    return ::cuda::std::mdspan<T, extents, ::cuda::std::layout_stride>(as<T>(memory), layout);
  }

  __device__ void operator()(unsigned i, bool verifies) const {
    T expected = random_item<T>(axis == 1 ? i : i / width + index_t{i % width} * 77777);
    if (!verifies) {
      as<T>(a.in)[place_of(i)] = expected;
      return;
    }
    if (axis == 1 ? i % width > 0 : i >= width) expected += as<T>(a.out)[place_of(i - (axis == 1 ? 1 : width))];
    if (as<T>(a.out)[place_of(i)] != expected) atomicAdd(a.wrong, 1);
  }
};

template <class Case>
struct fill_or_verify {
  Case c;
  bool verifies;

  __device__ void operator()(unsigned i) const { c(i, verifies); }
};

/// `case_for(arena)` gives the case, and `run(case)` solves it. An item takes `room` bytes of an array.
template <class CaseFor, class Run>
void add_case(const std::string& name, int room, double moved_bytes, index_t granularity, CaseFor case_for, Run run) {
  const auto pass = [=](bool verifies) {
    return [=](const arena& a) {
      for_each_index(a, a.size, fill_or_verify<decltype(case_for(a))>{case_for(a), verifies});
    };
  };
  workloads().push_back({name, room, moved_bytes, pass(false),
                         [=](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * room, a.stream)); },
                         pass(true), granularity});
  runners().push_back({name, "myscan", [=](const arena& a) { run(case_for(a)); }});
}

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

template <class T>
void add_images(const std::string& type) {
  for (const int axis : {1, 0}) {
    for (const unsigned width : {512, 1001, 1920, 4096, 5001, 16'384}) {
      add_case(
          "pitched/" + type + "/axis" + std::to_string(axis) + "-width" + std::to_string(width), 2 * sizeof(T),
          2 * sizeof(T), width, [=](const arena& a) { return image<T>{a, width, axis}; },
          [](const image<T>& c) {
            myscan::scan(myscan::par_nosync.on(c.a.stream), c.view(c.a.in), c.view(c.a.out), myscan::axis(c.axis));
          });
      add_case(
          "packed/" + type + "/axis" + std::to_string(axis) + "-width" + std::to_string(width), 2 * sizeof(T),
          2 * sizeof(T), width, [=](const arena& a) { return image<T>{a, width, axis, true}; },
          [](const image<T>& c) {
            const ::cuda::std::dextents<index_t, 2> extents(c.a.size / c.width, c.width);
            myscan::scan(myscan::par_nosync.on(c.a.stream), ::cuda::std::mdspan(as<T>(c.a.in), extents),
                         ::cuda::std::mdspan(as<T>(c.a.out), extents), myscan::axis(c.axis));
          });
    }
  }
}

bool register_all() {
  add_recurrences<float, false>("f32");
  add_recurrences<float, true>("f32");
  add_recurrences<__nv_bfloat16, false>("bfloat16");
  add_recurrences<__nv_bfloat16, true>("bfloat16");
  add_images<std::uint8_t>("u8");
  add_images<float>("f32");
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
