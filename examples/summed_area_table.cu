// A summed-area table: a scan along the rows of an image, and then one along its columns.
#include <thrust/device_vector.h>
#include <cuda/std/mdspan>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool build_table() {
  constexpr std::int64_t height = 1080;
  constexpr std::int64_t width = 1920;
  thrust::host_vector<std::uint8_t> pixels(height * width);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * i % 251);
  const thrust::device_vector<std::uint8_t> image = pixels;

  constexpr std::int64_t pitch = 2048;
  thrust::device_vector<std::uint32_t> memory(height * pitch);

  using extents = cuda::std::dextents<std::int64_t, 2>;
  const cuda::std::layout_stride::mapping<extents> pitched(extents(height, width),
                                                           cuda::std::array<std::int64_t, 2>{pitch, 1});
  const cuda::std::mdspan table(memory.data().get(), pitched);
  myscan::scan(myscan::par, cuda::std::mdspan(image.data().get(), height, width), table, myscan::axis(1));
  myscan::scan(myscan::par, table, table, myscan::axis(0));

  // Four corners give the sum of any rectangle, so also each single pixel.
  const thrust::host_vector<std::uint32_t> sums = memory;
  const auto at = [&](std::int64_t y, std::int64_t x) { return y < 0 || x < 0 ? 0 : sums[y * pitch + x]; };
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      if (at(y, x) - at(y - 1, x) - at(y, x - 1) + at(y - 1, x - 1) != pixels[y * width + x]) return false;
    }
  }
  return true;
}

int main() { return report_on_gpu(build_table); }
