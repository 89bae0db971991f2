// CUB's scans as problems, with CUB's accumulator types.
#pragma once

#include <myscan/detail/api/checks.hpp>
#include <myscan/detail/api/cub/storage.hpp>
#include <myscan/detail/api/start.hpp>
#include <myscan/detail/backend/enqueue.hpp>

#if CCCL_VERSION >= 3005000
#  include <cuda/argument>
#endif

MYSCAN_BEGIN_HOST_LAYER(api)

inline none cub_start(none /*init*/) { return {}; }

template <class T>
start_t<T> cub_start(T init) {
  return start_t<T>(init);
}

template <class T, class It>
auto cub_start(CUB_NS_QUALIFIER::FutureValue<T, It> init) {
  return init_value<T, decltype(init)>(init);
}

#if CCCL_VERSION >= 3005000
template <class It, class Bounds>
auto cub_start(::cuda::args::deferred<It, Bounds> init) {
  return init_iterator<It>(::cuda::args::__unwrap(init));  // libcu++ has no public way to the iterator
}
#endif

template <class Start, class Value>
struct left_operand : type_is<typename Start::value_type> {};
template <class Value>
struct left_operand<none, Value> : type_is<Value> {};

template <scan_kind Kind, class Environment, class In, class Out, class Op, class Init, class Count,
          class Segments = none>
cudaError_t cub_scan(const char* name, const Environment& environment, In first, Out out, Op op, Init init, Count count,
                     Segments segments = {}) {
  static_assert(cstd::is_integral_v<Count>, "The number of items must be an integer.");
  auto start = api::cub_start(init);
  using value = value_t<In>;
  using mode =
      scan_mode<value, backend::op_result_t<Op, typename left_operand<decltype(start), value>::type, value>, Kind>;
  const auto p = detail::make_problem<mode>(first, static_cast<index_t>(count), out, op, start, segments);
  if constexpr (is_sound<cstd::remove_const_t<decltype(p)>, true>) {
    if (p.size() >= 0) return api::execute_in(name, environment, [&](launch::queue& q) { launch::enqueue(q, p); });
  }
  return cudaErrorInvalidValue;
}

template <class It>
inline constexpr bool gives_offsets = !is_given<It> || cstd::is_integral_v<value_t<It>>;

template <scan_kind Kind, class Environment, class In, class Out, class Op, class Init, class Begins, class Ends,
          class Targets>
cudaError_t cub_segmented_scan(const char* name, const Environment& environment, In first, Out out, Begins begins,
                               Ends ends, Targets targets, index_t count, Op op, Init init) {
  constexpr bool sound = gives_offsets<Begins> && gives_offsets<Ends> && gives_offsets<Targets>;
  static_assert(sound, "The offsets of segments must be given by iterators over integers.");
  if constexpr (sound) {
    using offset = cstd::common_type_t<value_t<Begins>, value_t<Ends>>;
    const listed_segments<offset, Begins, Ends, Targets> segments{begins, ends, targets, count};
    if (count >= 0) return api::cub_scan<Kind>(name, environment, first, out, op, init, 0, segments);
  }
  return cudaErrorInvalidValue;
}

MYSCAN_END_HOST_LAYER
