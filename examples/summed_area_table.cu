// A summed-area table: a scan along the rows of an image, and then one along its columns.
#include <thrust/device_vector.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool build_table() {
  constexpr std::int64_t height = 1080;
  constexpr std::int64_t width = 1920;
  thrust::host_vector<std::uint8_t> pixels(height * width);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * i % 251);
  const thrust::device_vector<std::uint8_t> image = pixels;

  thrust::device_vector<std::uint32_t> table(height * width);
  myscan::scan(myscan::par, image.begin(), image.end(), table.begin(), myscan::along(width));
  myscan::scan(myscan::par, table.begin(), table.end(), table.begin(), myscan::along(height, width));

  // Four corners give the sum of any rectangle, so also each single pixel.
  const thrust::host_vector<std::uint32_t> sums = table;
  const auto at = [&](std::int64_t y, std::int64_t x) { return y < 0 || x < 0 ? 0 : sums[y * width + x]; };
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      if (at(y, x) - at(y - 1, x) - at(y, x - 1) + at(y - 1, x - 1) != pixels[y * width + x]) return false;
    }
  }
  return true;
}

int main() { return report_on_gpu(build_table); }
