// The data of the cases in programs.cuh, and the functions that read it.
#pragma once

#include <thrust/tuple.h>

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

struct frame_data {
  int run = 8;            // the mean length of a run of equal keys
  int table_size = 0;     // if there is a table, it replaces the columns in `aux`, and the ids are random places in it
  bool in_place = false;  // whether the outputs start as copies of `a` and `x`
};

/// The columns of a data frame. A row takes 16 bytes of each buffer.
struct frame {
  static constexpr int row_bytes = 16;

  std::int64_t* b;      // keys
  int* a;               // the same keys
  int* ids;             // the same again, in the `order`
  float* x;             // small whole numbers
  int* order;           // a permutation of the rows
  int* ends;            // row i's string ends at `text[ends[i + 1]]`
  std::uint8_t* bytes;  // the keys' low bytes
  char* text;           // two letters a row, on average
  int* table;           // sorted, with about every second number
  char* outputs;
  index_t size;

  explicit frame(const arena& memory)
      : b(as<std::int64_t>(memory.in)),
        a(as<int>(memory.in) + 2 * memory.size),
        ids(a + memory.size),
        x(as<float>(memory.aux)),
        order(as<int>(memory.aux) + memory.size),
        ends(order + memory.size),
        bytes(as<std::uint8_t>(memory.aux) + 12 * memory.size + 256),
        text(memory.aux + 13 * memory.size + 256),
        table(as<int>(memory.aux)),
        outputs(memory.out),
        size(memory.size) {}

  template <class T>
  [[nodiscard]] T* out() const {
    return as<T>(outputs);
  }
  template <class T>
  [[nodiscard]] T* second() const {
    return as<T>(outputs + 8 * size);
  }
};

struct is_odd {
  __host__ __device__ bool operator()(int x) const { return (x & 1) != 0; }
};

struct looks_up {
  const int* table;
  __device__ bool operator()(int i) const { return is_odd{}(table[i]); }
  __device__ bool operator()(int i, int j) const { return is_odd{}(table[i]) == is_odd{}(table[j]); }
};

struct is_in {
  const int* sorted;
  int size;

  __device__ bool operator()(int x) const {
    int low = 0;
    for (int high = size; low < high;) {
      const int middle = (low + high) / 2;
      if (sorted[middle] < 2 * x) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < size && sorted[low] == 2 * x;
  }
};

template <int Columns>
struct columns_pass {
  frame f;
  __host__ __device__ bool operator()(int i) const {
    return (f.a[i] & 15) < 14 && (Columns < 2 || (f.b[i] & 31) < 16) && (Columns < 3 || f.x[i] > 0);
  }
};

struct valid_and_passes {
  frame f;
  __device__ bool operator()(int i) const { return (f.order[i / 32] >> i % 32 & 1) != 0 && f.x[i] > 0; }
};

struct has_comma {
  frame f;
  __device__ bool operator()(int i) const {
    for (int at = f.ends[i]; at < f.ends[i + 1]; ++at) {
      if (f.text[at] == ',') return true;
    }
    return false;
  }
};

struct valid_value {
  frame f;
  __host__ __device__ int operator()(int i) const {
    return (f.order[i / 32] >> i % 32 & 1) != 0 && f.x[i] > 0 ? f.a[i] & 7 : 0;
  }
};

struct count_commas {
  frame f;
  __host__ __device__ int operator()(int i) const {
    int count = 0;
    for (int at = f.ends[i]; at < f.ends[i + 1]; ++at) count += f.text[at] == ',' ? 1 : 0;
    return count;
  }
};

/// A sum modulo 256, which a lookup leaves as it is.
struct adds_by_table {
  const int* table;
  __device__ int operator()(int a, int b) const { return table[(a + b) & 255] / 2; }
};

struct ends_field {
  __host__ __device__ bool operator()(thrust::tuple<char, std::uint8_t> letter_and_state) const {
    const char letter = thrust::get<0>(letter_and_state);
    return (thrust::get<1>(letter_and_state) & 3) == 0 && (letter == ',' || letter == '"');
  }
};

struct same_row {
  frame f;
  __device__ bool operator()(int i, int j) const { return f.a[i] == f.a[j] && f.b[i] == f.b[j]; }
};

/// Of equal rows it takes the first.
struct larger_row {
  const float* x;
  __device__ int operator()(int i, int j) const { return x[j] > x[i] ? j : i; }
};

struct divides_by {
  int width;
  __host__ __device__ int operator()(int i) const { return i / width; }
};

struct degree {
  const int* ends;
  __host__ __device__ int operator()(int vertex) const { return ends[vertex + 1] - ends[vertex]; }
};

/// The next state for each of so many `States`, side by side.
template <int States>
using transition = std::conditional_t<States == 4, std::uint8_t, std::uint32_t>;

template <int States>
struct transitions {
  __host__ __device__ transition<States> operator()(char letter) const {
    if (letter == '"') return States == 4 ? 0x4B : 0x0123'4567;
    return letter == ',' ? (States == 4 ? 0xB4 : 0x6754'3201) : (States == 4 ? 0xE4 : 0x7654'3210);
  }
};

template <int States>
struct follows {
  __device__ transition<States> operator()(transition<States> first, transition<States> then) const {
    constexpr unsigned bits = States / 2;
    unsigned both = 0;
    for (unsigned state = 0; state < States; ++state) {
      both |= (then >> (first >> state * bits & (States - 1)) * bits & (States - 1)) << state * bits;
    }
    return static_cast<transition<States>>(both);
  }
};

}  // namespace
}  // namespace bench
