// Narrow items that cannot be copied as bytes are read and written four at a time, as a *vec4*, where that is aligned.
#pragma once

#include <myscan/detail/device/primitives/user_code.hpp>
#include <myscan/detail/iterators/views.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

inline constexpr int vec4_items = 4;

/// Whether the iterator goes through arrays, and its vec4s are aligned vectors in each.
template <class It>
MYSCAN_DEVICE bool has_aligned_vec4s(const It& it) {
  bool found = false;
  bool aligned = true;
  detail::for_each_array(it, 0, vec4_items, [&](const void* lowest, int item_bytes) {
    const int bytes = vec4_items * item_bytes;
    found = true;
    aligned &= max_vector_bytes % bytes == 0 && reinterpret_cast<cstd::uintptr_t>(lowest) % bytes == 0;
  });
  return found && aligned;
}

/// It takes a typed pointer, since the compiler does not carry the alignment of a `void*` over to the loads.
struct assume_aligned_vec4 {
  template <class T>
  MYSCAN_DEVICE void operator()([[maybe_unused]] T* lowest, int /*item_bytes*/) const {
    constexpr int bytes = vec4_items * sizeof(T);
    if constexpr (max_vector_bytes % bytes == 0) static_cast<void>(__builtin_assume_aligned(lowest, bytes));
  }
};

/// Calls `f(at, j)` for each item `at[j]` of such a vec4. The compiler is told of the alignment, so that it can merge
/// the loads.
template <class It, class Index, class F>
MYSCAN_DEVICE void for_each_in_vec4(It& it, Index vec4, F f) {
  auto at = it + index_t{vec4 * vec4_items};
  detail::for_each_array(at, 0, vec4_items, assume_aligned_vec4{});
  // The compiler would forget the alignment before it unrolled a loop.
  f(at, 0);
  f(at, 1);
  f(at, 2);
  f(at, 3);
}

/// Whether an iterator is a pointer to numbers of 1 or 2 bytes, or one of our views of such pointers. No user code sees
/// those items, so a vec4 can be read as one value.
template <class It>
inline constexpr bool views_numbers = false;
template <class T>
inline constexpr bool views_numbers<T*> = is_built_in_number<cstd::remove_const_t<T>> && sizeof(T) <= 2;
template <class It>
inline constexpr bool views_numbers<reversed_view<It>> = views_numbers<It>;
template <class Item, class A, class B>
inline constexpr bool views_numbers<paired_view<Item, A, B>> = views_numbers<A> && views_numbers<B>;

template <class T>
struct alignas(vec4_items * alignof(T)) vec4 {
  T at[vec4_items];

  MYSCAN_DEVICE vec4 reversed() const { return {{at[3], at[2], at[1], at[0]}}; }
};

/// The vec4 of such an iterator from item `first` on.
template <class It>
MYSCAN_DEVICE auto fetch_vec4(const It& it, index_t first) {
  if constexpr (cstd::is_pointer_v<It>) {
    return *reinterpret_cast<const vec4<value_t<It>>*>(it + first);
  } else if constexpr (is_instance_of<reversed_view, It>) {
    return device::fetch_vec4(it.origin, 1 - vec4_items - first).reversed();
  } else {
    const auto a = device::fetch_vec4(it.a, first);
    const auto b = device::fetch_vec4(it.b, first);
    return vec4<typename It::item>{{{a.at[0], b.at[0]}, {a.at[1], b.at[1]}, {a.at[2], b.at[2]}, {a.at[3], b.at[3]}}};
  }
}

template <class It, class T>
MYSCAN_DEVICE void put_vec4(const It& it, index_t first, const vec4<T>& items) {
  if constexpr (cstd::is_pointer_v<It>) {
    // The compiler would split the store of a struct, and not always merge it again.
    using bits = cstd::conditional_t<sizeof(T) == 1, unsigned, cstd::uint64_t>;
    *reinterpret_cast<bits*>(it + first) = device::extract<bits>(items);
  } else {
    device::put_vec4(it.origin, 1 - vec4_items - first, items.reversed());
  }
}

/// Whether items that are `T`s in shared memory are read, or written, as vec4s.
template <class In, class T>
inline constexpr bool reads_vec4s = sizeof(T) <= (views_numbers<In> ? 4 : 2);
template <class Out, class T>
inline constexpr bool writes_vec4s = views_numbers<Out> && sizeof(T) <= 4;

template <class T>
using vec4_bits = byte_vector<vec4_items * sizeof(T)>;

template <class Staged, class Value, class In, class Index>
MYSCAN_DEVICE vec4_bits<Staged> read_vec4(In& in, Index number) {
  words<Staged> items[vec4_items];
  if constexpr (views_numbers<In>) {
    const auto found = device::fetch_vec4(in, index_t{number * vec4_items});
#pragma unroll
    for (int j = 0; j < vec4_items; ++j) items[j] = words<Staged>::of(device::read_as<Staged, Value>(found.at, j));
  } else {
    using moved = decltype(in + index_t{});  // clang would look `jump_t` up for the host, where views cannot move
    device::for_each_in_vec4(
        in, number, [&](moved& at, int j) { items[j] = words<Staged>::of(device::read_as<Staged, Value>(at, j)); });
  }
  return vec4_bits<Staged>::of(items);
}

template <class Result, class Out, class Index>
MYSCAN_DEVICE void write_vec4(const Out& out, Index number, const vec4_bits<Result>& results) {
  vec4<typename array_element<Out>::type> items{};
#pragma unroll
  for (int j = 0; j < vec4_items; ++j) device::write_at(items.at, j, results.template get<Result>(j));
  device::put_vec4(out, index_t{number * vec4_items}, items);
}

/// User code is unrolled over half of the rows at most. A short scan would otherwise spend longer on fetching the code
/// of a costly function than on running it.
template <int Rows, class In, class Staged>
inline constexpr int vec4_batch =
    views_numbers<In> ? schedule::batch_size(Rows, sizeof(vec4_bits<Staged>))
                      : schedule::batch_size((Rows + 1) / 2, 2 * sizeof(vec4_bits<Staged>));

}  // namespace detail::device
MYSCAN_END_NAMESPACE
