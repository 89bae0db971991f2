// Values that move only by their own copy operations, and may be large.
//
// The driver reserves a kernel's stack for every thread that the GPU can hold, so these functions make no copy that
// they can avoid. Each is compiled once: inlined copies of large types make compilation crawl.
#pragma once

#include <myscan/detail/device/warp/warp_io.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// The compiler would load all of such a value before it stored any, and so put a copy on the stack.
template <class T>
inline constexpr bool copied_in_a_loop = is_plain_data<T> && sizeof(T) > schedule::largest_stack_type;

template <class T>
__device__ __noinline__ void copy_in_a_loop(T* target, const T& value) {
  using unit = packet<detail::smaller<int>(alignof(T), 16)>;
#pragma unroll 8
  for (int i = 0; i < static_cast<int>(sizeof(T) / sizeof(unit)); ++i) {
    reinterpret_cast<unit*>(target)[i] = reinterpret_cast<const unit*>(__builtin_addressof(value))[i];
  }
}

template <class T>
__device__ __noinline__ void construct(T* place, const T& value) {
  if constexpr (copied_in_a_loop<T>) {
    objects::copy_in_a_loop(place, value);
  } else {
    ::new (static_cast<void*>(place)) T(value);
  }
}

template <class T>
__device__ __noinline__ void assign(T& target, const T& value) {
  if constexpr (copied_in_a_loop<T>) {
    objects::copy_in_a_loop(__builtin_addressof(target), value);
  } else {
    target = value;
  }
}

/// The operator may change its operands, so nothing may read them afterwards. `result` is one of them.
template <class T, class Op>
__device__ __noinline__ void join_into(T& result, Op& op, T& left, T& right) {
  result = static_cast<T>(op(left, right));
}

/// Constructs item `i` of an input whose value type is `Value`.
template <class Value, class T, class It>
MYSCAN_DEVICE void construct_item(T* place, It& in, int i) {
  if constexpr (points_to<It, T>) {
    objects::construct(place, in[i]);
  } else {
    ::new (static_cast<void*>(place)) T(device::read_as<T, Value>(in, i));
  }
}

template <class It, class T>
MYSCAN_DEVICE void write(It& out, index_t i, T& value) {
  if constexpr (points_to<It, T> && copied_in_a_loop<T>) {
    objects::copy_in_a_loop(out + i, value);
  } else {
    device::write_at(out, i, value);
  }
}

/// Scratch memory that stands in for the stack: this many values for each thread.
template <class T>
inline constexpr int spare_values = sizeof(T) > schedule::largest_stack_type ? 2 : 0;

/// A variable of a thread's, which `make(place)` constructs: on the stack, or if it is large in its `spare` memory.
template <class T>
class variable {
 public:
  template <class Make>
  MYSCAN_DEVICE variable(T* spare, index_t thread, int number, Make make)
      : place_(spare_values<T> > 0 ? spare + thread * spare_values<T> + number : reinterpret_cast<T*>(bytes_)) {
    make(place_);
  }
  MYSCAN_DEVICE ~variable() { place_->~T(); }
  variable(const variable&) = delete;
  variable& operator=(const variable&) = delete;

  MYSCAN_DEVICE T& operator*() const { return *place_; }

 private:
  T* place_;
  alignas(T) char bytes_[spare_values<T> > 0 ? 1 : sizeof(T)];
};

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
