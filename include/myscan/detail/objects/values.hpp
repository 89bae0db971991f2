// Values that move only by their own copy operations, and may be large.
//
// The driver reserves a kernel's stack for every thread that the GPU can hold, so these functions make no copy that
// they can avoid.
#pragma once

#include <myscan/detail/device/io/items.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::objects {

/// Whether variables of a type are kept on the stack and in shared memory. Others are kept in scratch
/// memory, and their code is compiled once: inlined copies of it make compilation crawl.
template <class T>
inline constexpr bool stays_on_chip = order::stays_on_chip(sizeof(T), alignof(T));

template <class F>
__device__ __noinline__ void call_apart(F f) {
  f();
}

template <bool Inlined, class F>
MYSCAN_DEVICE void call(F f) {
  if constexpr (Inlined) {
    f();
  } else {
    objects::call_apart(f);
  }
}

/// The compiler would load all of such a value before it stored any, and so put a copy on the stack.
template <class T>
inline constexpr bool copied_in_a_loop = is_plain_data<T> && !stays_on_chip<T>;

template <class T>
__device__ __noinline__ void copy_in_a_loop(T* target, const T& value) {
  using unit = byte_vector<detail::smaller<int>(alignof(T), max_vector_bytes)>;
#pragma unroll schedule::object_copy_batch
  for (int i = 0; i < static_cast<int>(sizeof(T) / sizeof(unit)); ++i) {
    reinterpret_cast<unit*>(target)[i] = reinterpret_cast<const unit*>(__builtin_addressof(value))[i];
  }
}

template <class T>
MYSCAN_DEVICE void construct(T* place, const T& value) {
  if constexpr (copied_in_a_loop<T>) {
    objects::copy_in_a_loop(place, value);
  } else {
    objects::call<stays_on_chip<T>>([&] { ::new (static_cast<void*>(place)) T(value); });
  }
}

template <class T>
MYSCAN_DEVICE void assign(T& target, const T& value) {
  if constexpr (copied_in_a_loop<T>) {
    objects::copy_in_a_loop(__builtin_addressof(target), value);
  } else {
    objects::call<stays_on_chip<T>>([&] { target = value; });
  }
}

/// The operator may change its operands, so nothing may read them afterwards. `result` is one of them.
template <class T, class Op>
MYSCAN_DEVICE void combine_into(T& result, Op& op, T& left, T& right) {
  objects::call<stays_on_chip<T>>([&] { result = static_cast<T>(op(left, right)); });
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

/// The scratch memory that stands in for a thread's stack and shared memory.
template <class T>
struct spare_memory {
  static constexpr int thread_values = stays_on_chip<T> ? 0 : 3;  // two variables and a slot
  T* values;

  MYSCAN_DEVICE T* at(int thread, int number) const {
    return values + (index_t{blockIdx.x} * order::object_threads(sizeof(T)) + thread) * thread_values + number;
  }
};

/// The first or second variable of a thread's, which `make(place)` constructs.
template <class T>
class variable {
 public:
  template <class Make>
  MYSCAN_DEVICE variable(spare_memory<T> spare, int number, Make make)
      : spare_(spare.at(static_cast<int>(threadIdx.x), number)) {
    make(place());
  }
  MYSCAN_DEVICE ~variable() { place()->~T(); }
  variable(const variable&) = delete;
  variable& operator=(const variable&) = delete;

  MYSCAN_DEVICE T& operator*() { return *place(); }

 private:
  /// A stored pointer to the bytes would keep them out of registers.
  MYSCAN_DEVICE T* place() { return stays_on_chip<T> ? reinterpret_cast<T*>(bytes_) : spare_; }

  T* spare_;
  alignas(T) char bytes_[stays_on_chip<T> ? sizeof(T) : 1];
};

}  // namespace detail::device::objects
MYSCAN_END_NAMESPACE
