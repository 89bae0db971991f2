// A program's own iterators and function objects that look like Thrust's or the standard ones, and are not.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/functional.h>
#include <thrust/iterator/iterator_adaptor.h>

#include <functional>

#include "gpu.cuh"

namespace test {

/// Its operators are not what the specialisations below do.
template <int Kind>
struct grade {
  int value;
  __host__ __device__ bool operator==(const grade& other) const { return value == other.value; }
  __host__ __device__ grade operator+(const grade& other) const { return {value + other.value}; }
};

template <class T>
struct same_quarter {
  __host__ __device__ bool operator()(const T& a, const T& b) const { return a.value / 4 == b.value / 4; }
};

}  // namespace test

template <>
struct std::equal_to<test::grade<0>> : test::same_quarter<test::grade<0>> {};

template <>
struct std::plus<test::grade<0>> {
  using result_type = test::grade<0>;
  __host__ __device__ result_type operator()(const result_type& a, const result_type& b) const {
    return {a.value + b.value < 255 ? a.value + b.value : 255};
  }
};

#if THRUST_VERSION < 300000
template <>
struct thrust::equal_to<test::grade<1>> : test::same_quarter<test::grade<1>> {};
#else
template <>
struct cuda::std::equal_to<test::grade<1>> : test::same_quarter<test::grade<1>> {};
#endif

namespace test {

/// Has a `value()`, and a counting iterator as its base, as a constant iterator does.
struct squares : thrust::iterator_adaptor<squares, thrust::counting_iterator<int>, int, thrust::use_default,
                                          thrust::use_default, int> {
  [[nodiscard]] __host__ __device__ int value() const { return *base() * *base(); }
  [[nodiscard]] __host__ __device__ int dereference() const { return value(); }
};

/// Inherits the members of a pointer, but visits every second item.
struct every_second : thrust::device_ptr<int> {
  __host__ __device__ explicit every_second(int* first) : thrust::device_ptr<int>(first) {}
  __host__ __device__ every_second operator+(index_t count) const { return every_second(get() + 2 * count); }
  __host__ __device__ index_t operator-(const every_second& other) const { return (get() - other.get()) / 2; }
  __host__ __device__ every_second& operator++() { return *this = *this + 1; }
  __host__ __device__ int& operator*() const { return *get(); }
  __host__ __device__ int& operator[](index_t i) const { return get()[2 * i]; }
};

/// Has the members of Thrust's references, but adds what it is given.
struct adding_reference : thrust::device_reference<int> {
  __host__ __device__ explicit adding_reference(int* place)
      : thrust::device_reference<int>(thrust::device_ptr<int>(place)), place(place) {}
  __host__ __device__ void operator=(int value) const {
    *place += value;
  }  // NOLINT(misc-unconventional-assign-operator)
  int* place;
};

struct adding_output : thrust::iterator_adaptor<adding_output, int*, int, thrust::device_system_tag,
                                                thrust::use_default, adding_reference> {
  __host__ __device__ explicit adding_output(int* first) : iterator_adaptor(first) {}
  [[nodiscard]] __host__ __device__ adding_reference dereference() const { return adding_reference(base()); }
};

}  // namespace test
