// Columns on the host, beside the loop over rows that a programmer would write.
#include <chrono>

#include <myscan/myscan.hpp>

#include "registry.hpp"

namespace bench {
namespace {

double microseconds_of(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

template <class T>
void loop_over_rows(const T* in, T* out, index_t size, index_t length, index_t stride) {
  for (index_t top = 0; top < size; top += length * stride) {
    for (index_t i = top; i < top + stride; ++i) out[i] = in[i];
    for (index_t row = top + stride; row < top + length * stride; row += stride) {
      for (index_t i = row; i < row + stride; ++i) out[i] = static_cast<T>(out[i - stride] + in[i]);
    }
  }
}

template <class T>
void measure_type(const std::string& type, std::vector<measurement>& results) {
  const std::pair<index_t, index_t> shapes[] = {{2048, 2048}, {24, 65'536}, {32, 1024},
                                                {65'536, 64}, {1 << 20, 3}, {4, 4}};
  for (const auto& shape : shapes) {
    const index_t length = shape.first;
    const index_t stride = shape.second;
    const index_t size = (1 << 22) / (length * stride) * length * stride;
    std::vector<T> in(size);
    std::generate(in.begin(), in.end(),
                  [x = 1U]() mutable { return static_cast<T>((x = x * 1664525 + 1013904223) >> 24); });
    std::vector<T> expected(size);
    std::vector<T> found(size);
    std::vector<double> loop;
    std::vector<double> ours;
    for (int turn = 0; turn < 15; ++turn) {  // they take turns, since the speed of a CPU drifts
      loop.push_back(microseconds_of([&] { loop_over_rows(in.data(), expected.data(), size, length, stride); }));
      ours.push_back(microseconds_of(
          [&] { myscan::scan(myscan::par, in.begin(), in.end(), found.begin(), myscan::along(length, stride)); }));
    }
    const std::string name = "host/" + type + "/" + std::to_string(length) + "x" + std::to_string(stride);
    if (found != expected) throw std::runtime_error(name + ": wrong results");
    results.push_back({name, "myscan", size, median(ours.begin(), ours.end()),
                       2.0 * sizeof(T) * static_cast<double>(size), median(loop.begin(), loop.end())});
  }
}

}  // namespace

std::vector<measurement> measure_host_columns(const arena& /*memory*/) {
  std::vector<measurement> results;
  measure_type<std::uint8_t>("u8", results);
  measure_type<float>("f32", results);
  measure_type<std::int64_t>("i64", results);
  return results;
}

}  // namespace bench
