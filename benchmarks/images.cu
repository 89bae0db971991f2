// Sums over pitched images, beside packed ones.
#include <myscan/myscan.hpp>

#include "itemwise.cuh"

namespace bench {
namespace {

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
  add_images<std::uint8_t>("u8");
  add_images<float>("f32");
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
