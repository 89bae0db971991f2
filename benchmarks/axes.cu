// Sums along an axis over a grid of shapes. Columns are timed beside a kernel with one thread for each.
#include <myscan/myscan.hpp>

#include "itemwise.cuh"
#include "values.cuh"

namespace bench {
namespace {

constexpr unsigned longest_for_a_thread = 2048;  // longer columns are so few that their threads would take seconds
constexpr unsigned row_lengths[] = {2,    3,    7,    16,   32,   33,   100,    201,    512,
                                    1001, 1024, 2048, 4096, 5001, 8192, 16'384, 50'257, 1 << 20};

/// A length of 0 stands for the whole array. Items are numbered in the order of the scan.
template <class T, bool Reverse>
struct axis {
  unsigned length;
  unsigned stride;

  [[nodiscard]] __host__ __device__ unsigned rows(const arena& a) const {
    return length > 0 ? length : static_cast<unsigned>(a.size) / stride;
  }
  [[nodiscard]] __device__ T item(unsigned i) const { return random_item<T>(i / stride + index_t{i % stride} * 77777); }
  [[nodiscard]] __device__ T& at(char* memory, const arena& a, index_t i) const {
    return as<T>(memory)[Reverse ? a.size - 1 - i : i];
  }
};

template <class T, bool Reverse>
struct axis_sum {
  arena a;
  axis<T, Reverse> along;

  __device__ void operator()(unsigned i, bool verifies) const {
    T expected = along.item(i);
    if (!verifies) {
      along.at(a.in, a, i) = expected;
      return;
    }
    if (i / along.stride % along.rows(a) > 0) expected = along.at(a.out, a, i - along.stride) + expected;
    if (!(along.at(a.out, a, i) == expected)) atomicAdd(a.wrong, 1);
  }
};

template <class T>
__global__ void column_per_thread_kernel(const T* __restrict__ in, T* __restrict__ out, axis<T, false> along,
                                         unsigned count) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= count) return;
  unsigned i = column / along.stride * along.length * along.stride + column % along.stride;
  T sum = out[i] = in[i];
#pragma unroll 8
  for (unsigned row = 1; row < along.length; ++row) {
    i += along.stride;
    out[i] = sum = sum + in[i];
  }
}

template <class T, bool Reverse>
void add_shape(const std::string& name, axis<T, Reverse> along) {
  const auto scan = [=](const arena& a, auto... options) {
    myscan::scan(myscan::par_nosync.on(a.stream), as<T>(a.in), as<T>(a.in) + a.size, as<T>(a.out),
                 myscan::along(along.rows(a), along.stride), options...);
  };
  add_case(
      name, sizeof(T), 2 * sizeof(T), index_t{std::max(along.length, 1U)} * along.stride,
      [=](const arena& a) { return axis_sum<T, Reverse>{a, along}; },
      [=](const axis_sum<T, Reverse>& c) {
        if constexpr (Reverse) {
          scan(c.a, myscan::reverse);
        } else {
          scan(c.a);
        }
      });
  if constexpr (!Reverse) {
    if (along.length == 0 || along.length > longest_for_a_thread || along.stride == 1) return;
    runners().push_back({name, "thread per column", [=](const arena& a) {
                           const auto count = static_cast<unsigned>(a.size / along.length);
                           column_per_thread_kernel<<<count / 256 + 1, 256, 0, a.stream>>>(as<T>(a.in), as<T>(a.out),
                                                                                           along, count);
                         }});
  }
}

struct verify_total {
  arena a;
  unsigned length;

  __device__ void operator()(index_t row) const {
    if (as<float>(a.aux)[row] != as<float>(a.out)[(row + 1) * length - 1]) atomicAdd(a.wrong, 1);
  }
};

void add_rows_with_totals(unsigned length) {
  const std::string name = "rows/f32-total_to/" + std::to_string(length);
  add_shape<float, false>(name, {length, 1});
  workload& w = workloads().back();
  w.moved_bytes += static_cast<double>(sizeof(float)) / length;
  w.verify = [=, items = w.verify](const arena& a) {
    items(a);
    for_each_index(a, a.size / length, verify_total{a, length});
  };
  runners().back().run = [=](const arena& a) {
    myscan::scan(myscan::par_nosync.on(a.stream), as<float>(a.in), as<float>(a.in) + a.size, as<float>(a.out),
                 myscan::along(length), myscan::total_to(as<float>(a.aux)));
  };
}

template <class T, bool Reverse = false>
void add_type(const std::string& type) {
  const auto text = [](unsigned length) { return length > 0 ? std::to_string(length) : "whole"; };
  for (const unsigned length : row_lengths) add_shape<T, Reverse>("rows/" + type + "/" + text(length), {length, 1});
  for (const unsigned stride : {2, 3, 4, 8, 17, 33, 64, 257, 1000, 4096}) {
    for (const unsigned length : {2, 3, 7, 16, 100, 300, 2048, 0}) {
      add_shape<T, Reverse>("columns/" + type + "/" + text(length) + "x" + text(stride), {length, stride});
    }
  }
}

bool register_all() {
  for (const unsigned length : {32, 1024, 65536, 1 << 24}) {
    add_shape<float, false>("axis/rows-of-" + std::to_string(length), {length, 1});
  }
  for (const unsigned width : {16384, 64}) {
    const unsigned height = (1U << 28) / width;
    add_shape<float, false>("axis/columns-" + std::to_string(height) + "x" + std::to_string(width), {height, width});
  }
  add_type<std::uint8_t>("u8");
  add_type<__half>("half");
  add_type<float>("f32");
  add_type<float, true>("f32-reverse");
  for (const unsigned length : row_lengths) add_rows_with_totals(length);
  add_type<double>("f64");
  add_type<lanes<double, 2>>("16-bytes");
  add_type<lanes<double, 3>>("24-bytes");
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
