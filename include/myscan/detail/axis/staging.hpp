// How the items of a warp tile, and then its results, lie in shared memory.
#pragma once

#include <myscan/detail/device/io/items.hpp>
#include <myscan/detail/scan/results.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device::axis {

/// Items and results have their own types if these have one size, and else are accumulators.
template <class Job, class Value = typename Job::value_type, class Acc = typename Job::accumulator>
struct whole_items {
  using staged = cstd::conditional_t<
      moves_as_bits<Value> && sizeof(Value) == sizeof(result_type<Job>) && sizeof(Value) <= sizeof(Acc), Value, Acc>;
  using result = staged_result_t<Job, staged>;
  using bits = byte_vector<sizeof(staged)>;
  static constexpr int planes = 1;

  template <int Capacity, class In>
  MYSCAN_DEVICE static void load(char* place, In in, const line_set& all, int lane) {
    device::load_items<Capacity, Value>(shared_items<staged, 0>{place}, in, all, lane);
  }
  template <int Capacity>
  MYSCAN_DEVICE static bits fetch(const char* place) {
    return *reinterpret_cast<const bits*>(place);
  }
  MYSCAN_DEVICE static Acc item_in(const bits& fetched) {
    return device::convert<Acc>(device::extract<staged>(fetched));
  }
  MYSCAN_DEVICE static result result_of(const Acc& sum) { return device::convert<result>(sum); }
};

/// The two inputs of a recurrence lie apart, each in a *plane*, and results replace the first. All then move as bytes.
template <class Job, class Value = typename Job::value_type, class Acc = typename Job::accumulator>
struct planar_items {
  using staged = decltype(Value::a);
  using result = staged;
  struct bits {
    byte_vector<sizeof(staged)> a;
    byte_vector<sizeof(staged)> b;
  };
  static constexpr int planes = 2;

  template <int Capacity, class In>
  MYSCAN_DEVICE static void load(char* place, In in, const line_set& all, int /*lane*/) {
#pragma unroll 1
    for (int plane = 0; plane < planes; ++plane) {
      device::load_items<Capacity, staged>(shared_items<staged, 0>{place + plane * Capacity * sizeof(staged)},
                                           plane == 0 ? in.a : in.b, all, device::fresh_lane_index());
    }
  }
  template <int Capacity>
  MYSCAN_DEVICE static bits fetch(const char* place) {
    const auto* const item = reinterpret_cast<const byte_vector<sizeof(staged)>*>(place);
    return {item[0], item[Capacity]};
  }
  MYSCAN_DEVICE static Acc item_in(const bits& fetched) {
    return Acc(Value{device::extract<staged>(fetched.a), device::extract<staged>(fetched.b)});
  }
  MYSCAN_DEVICE static result result_of(const Acc& sum) { return device::convert<result>(sum.result()); }
};

/// Whether items may keep their offset from a 16-byte boundary in shared memory, so that they move as vectors. Only
/// bytes are copied to such a place, and from it.
template <class Items, class In, class Out, class Staged = typename Items::staged>
inline constexpr bool can_skew = points_to<In, Staged> && points_to<Out, typename Items::result> &&
                                 alignof(Staged) >= alignof(byte_vector<sizeof(Staged)>);

/// Whether both inputs and the output are arrays of one type.
template <class In, class Out>
inline constexpr bool has_planes = false;
template <class T, class In, class Out>
inline constexpr bool has_planes<paired_view<coefficients<T, T>, In, In>, Out> =
    (is_number<T> || is_complex<T>) && is_plain_data<T> && cstd::is_same_v<typename array_element<In>::type, const T> &&
    cstd::is_same_v<typename array_element<Out>::type, T>;

template <class Job>
using column_items = cstd::conditional_t<has_planes<decltype(Job::in), decltype(Job::out)> &&
                                             sizeof(typename Job::value_type) <= sizeof(typename Job::accumulator),
                                         planar_items<Job>, whole_items<Job>>;

}  // namespace detail::device::axis
MYSCAN_END_NAMESPACE
