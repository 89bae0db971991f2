// Indexes a file: for every byte, its line (a plain scan) and its column (a scan by key, with the lines as keys).
#include <thrust/device_vector.h>
#include <thrust/iterator/constant_iterator.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <myscan/myscan.hpp>

#include "example.hpp"

using position = std::uint32_t;

struct is_newline {
  __host__ __device__ position operator()(char c) const { return c == '\n' ? 1 : 0; }
};

template <class Policy, class Text, class Positions>
void index_lines(const Policy& policy, const Text& text, Positions& lines, Positions& columns) {
  thrust::transform_exclusive_scan(policy, text.begin(), text.end(), lines.begin(), is_newline{}, position{1},
                                   cuda::std::plus<>{});
  thrust::inclusive_scan_by_key(policy, lines.begin(), lines.end(), thrust::constant_iterator<position>(1),
                                columns.begin());
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error("cannot read " + path.string());
  std::string text;
  std::vector<char> block(1 << 20);
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    text.append(block.data(), file.gcount());
    if (text.size() >= UINT32_MAX)
      throw std::runtime_error("this example numbers bytes with 32 bits: the file is too large");
  }
  if (file.bad()) throw std::runtime_error("cannot read " + path.string());
  return text;
}

template <class F>
double best_milliseconds(F f) {
  std::vector<double> times(5);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    f();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  return *std::min_element(times.begin(), times.end());
}

bool index_file(const char* path) {
  const std::string text = read_file(path);
  std::vector<position> lines(text.size());
  std::vector<position> columns(text.size());
  double ours = 0;
  double stock = 0;

  if (have_gpu()) {
    const thrust::device_vector<char> d_text(text.begin(), text.end());
    thrust::device_vector<position> d_lines(text.size());
    thrust::device_vector<position> d_columns(text.size());
    ours = best_milliseconds([&] { index_lines(myscan::par, d_text, d_lines, d_columns); });
    thrust::copy(d_lines.begin(), d_lines.end(), lines.begin());
    thrust::copy(d_columns.begin(), d_columns.end(), columns.begin());
    stock = best_milliseconds([&] { index_lines(thrust::cuda::par, d_text, d_lines, d_columns); });
  } else {
    std::puts("There is no GPU, so this runs the sequential host fallback.");
    std::vector<position> stock_lines(text.size());
    std::vector<position> stock_columns(text.size());
    ours = best_milliseconds([&] { index_lines(myscan::par, text, lines, columns); });
    stock = best_milliseconds([&] { index_lines(thrust::host, text, stock_lines, stock_columns); });
  }

  std::printf("%s: %zu bytes in %u lines, the longest of %u bytes\n", path, text.size(),
              text.empty() ? 0 : lines.back(), text.empty() ? 0 : *std::max_element(columns.begin(), columns.end()));
  std::printf("myscan: %.3f ms, stock Thrust: %.3f ms\n", ours, stock);

  position line = 1;
  position column = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (lines[i] != line || columns[i] != column) return false;
    line += text[i] == '\n' ? 1 : 0;
    column = text[i] == '\n' ? 1 : column + 1;
  }
  return true;
}

int main(int argc, char** argv) {
  if (argc > 2) {
    std::fputs("usage: line_index [FILE]\n", stderr);
    return 2;
  }
  return report([&] { return index_file(argc == 2 ? argv[1] : DEFAULT_FILE); });
}
