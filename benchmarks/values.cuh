// Large values and costly operators. Each type makes its own random items, and says when two results agree.
#pragma once

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces)

__device__ inline float uniform(index_t i) { return static_cast<float>(noise(i) >> 40) / (1 << 24); }

template <class T>
__device__ bool is_near(T a, T b) {
  return fabs(a - b) <= (sizeof(T) == 4 ? 1e-4F : 1e-10F) * (1 + fabs(a));
}

/// Added lane by lane.
template <class T, int Lanes>
struct lanes {
  T at[Lanes];

  __device__ static lanes random(index_t i) {
    lanes r;
    for (int k = 0; k < Lanes; ++k) r.at[k] = random_item<T>(i + index_t{k} * 777);
    return r;
  }
  __host__ __device__ lanes operator+(const lanes& right) const {
    lanes r;
    for (int k = 0; k < Lanes; ++k) r.at[k] = at[k] + right.at[k];
    return r;
  }
  __device__ bool operator==(const lanes& other) const {
    bool same = true;
    for (int k = 0; k < Lanes; ++k) same &= at[k] == other.at[k];
    return same;
  }
};

/// The random ones permute and change signs, so their products are exact and do not commute.
template <class T, int N>
struct matrix {
  lanes<T, N * N> cells;

  __device__ static matrix random(index_t i) {
    const auto bits = static_cast<unsigned>(noise(i));
    matrix m;
    for (int cell = 0; cell < N * N; ++cell) {
      const unsigned row = cell / N;
      const unsigned column = ((bits >> 8) + ((bits & 128) != 0 ? row : N - row)) % N;
      m.cells.at[cell] = cell % N != column ? 0 : ((bits >> row & 1) != 0 ? 1 : -1);
    }
    return m;
  }
  __host__ __device__ matrix operator*(const matrix& right) const {
    matrix m;
    for (int row = 0; row < N; ++row) {
      for (int column = 0; column < N; ++column) {
        T sum = cells.at[row * N] * right.cells.at[column];
        for (int k = 1; k < N; ++k) sum += cells.at[row * N + k] * right.cells.at[k * N + column];
        m.cells.at[row * N + column] = sum;
      }
    }
    return m;
  }
  __device__ bool operator==(const matrix& other) const { return cells == other.cells; }
};

/// Has a copy constructor and an assignment of its own, as the matrices of Eigen do.
template <class T>
struct own_copies {
  T value;

  own_copies() = default;
  __host__ __device__ explicit own_copies(const T& v) : value(v) {}
  // NOLINTBEGIN(modernize-use-equals-default,bugprone-unhandled-self-assignment)
  __host__ __device__ own_copies(const own_copies& other) : value(other.value) {}
  __host__ __device__ own_copies& operator=(const own_copies& other) {
    value = other.value;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,bugprone-unhandled-self-assignment)

  __device__ static own_copies random(index_t i) { return own_copies(T::random(i)); }
  __host__ __device__ own_copies operator*(const own_copies& right) const { return own_copies(value * right.value); }
  __device__ bool operator==(const own_copies& other) const { return value == other.value; }
};

template <class T>
struct own_destructor {
  T value;
  __host__ __device__ ~own_destructor() {}  // NOLINT(modernize-use-equals-default)

  __device__ static own_destructor random(index_t i) { return {random_item<T>(i)}; }
  __host__ __device__ own_destructor operator+(const own_destructor& right) const { return {value + right.value}; }
  __device__ bool operator==(const own_destructor& other) const { return value == other.value; }
};

/// The state of an online softmax.
struct softmax {
  float largest;
  float sum;

  __device__ static softmax random(index_t i) { return {8 * uniform(i), 1}; }
  __host__ __device__ softmax operator+(const softmax& right) const {
    const float both = fmaxf(largest, right.largest);
    return {both, sum * expf(largest - both) + right.sum * expf(right.largest - both)};
  }
  __device__ bool operator==(const softmax& other) const { return largest == other.largest && is_near(sum, other.sum); }
};

/// Welford's mean and variance.
struct moments {
  float count;
  float mean;
  float squares;

  __device__ static moments random(index_t i) { return {1, uniform(i), 0}; }
  __host__ __device__ moments operator+(const moments& right) const {
    const float both = count + right.count;
    const float step = right.mean - mean;
    return {both, mean + step * right.count / both, squares + right.squares + step * step * count * right.count / both};
  }
  __device__ bool operator==(const moments& other) const {
    return is_near(count, other.count) && is_near(mean, other.mean) && is_near(squares, other.squares);
  }
};

/// A number that is kept as its logarithm.
template <class T>
struct logarithm {
  T value;

  __device__ static logarithm random(index_t i) { return {8 * uniform(i)}; }
  __host__ __device__ logarithm operator+(const logarithm& right) const {
    return {fmax(value, right.value) + log1p(exp(-fabs(value - right.value)))};
  }
  __device__ bool operator==(const logarithm& other) const { return is_near(value, other.value); }
};

}  // namespace
}  // namespace bench
