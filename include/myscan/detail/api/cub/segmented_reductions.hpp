// CUB's segmented reductions, with CUB's accumulator types.
#pragma once

#include <cuda/std/limits>

#include <myscan/detail/api/cub/call.hpp>
#include <myscan/detail/backend/functions.hpp>
#include <myscan/detail/select/dispatch_by_segment.hpp>

MYSCAN_BEGIN_HOST_LAYER(api)

/// CUB counts the indices of an `ArgIndexInputIterator` from the start of each segment.
template <class In>
using normalize_t = decltype(cstd::declval<In&>().normalize());

/// The inits of a minimum and a maximum.
template <class In, class T = value_t<In>>
struct limits_of {
#if CCCL_VERSION < 3000000
  static T highest() { return CUB_NS_QUALIFIER::Traits<T>::Max(); }
  static T lowest() { return CUB_NS_QUALIFIER::Traits<T>::Lowest(); }
#else
  static_assert(cstd::numeric_limits<T>::is_specialized, "Min and Max need cuda::std::numeric_limits for the items.");
  static T highest() { return cstd::numeric_limits<T>::max(); }
  static T lowest() { return cstd::numeric_limits<T>::lowest(); }
#endif
};

template <class Begins, class Ends>
auto segments_between(Begins begins, Ends ends, index_t count) {
  static_assert(cstd::is_integral_v<value_t<Begins>> && cstd::is_integral_v<value_t<Ends>>,
                "The offsets of segments must be given by iterators over integers.");
  using offset = cstd::common_type_t<value_t<Begins>, value_t<Ends>>;
  return listed_segments<offset, Begins, Ends, none>{begins, ends, {}, count};
}

template <class Call, class In, class Out, class Segments, class Op, class Init>
cudaError_t cub_reduce_segments(const Call& call, [[maybe_unused]] In in, [[maybe_unused]] Out out,
                                [[maybe_unused]] index_t count, [[maybe_unused]] Segments segments,
                                [[maybe_unused]] Op op, [[maybe_unused]] Init init) {
  using acc = backend::op_result_t<Op, Init, value_t<In>>;
  if constexpr (device::fits_tiles<acc> && device::fits_tiles<value_t<In>> && !is_valid<normalize_t, In>) {
    if constexpr (cstd::is_same_v<Segments, row_segments>) {
      const bool countable = count <= 0 || segments.length <= cstd::numeric_limits<index_t>::max() / count;
      if (segments.length < 0 || !countable) return cudaErrorInvalidValue;
    }
    return call.execute([&](launch::queue& q) {
      if (count > 0)
        launch::enqueue_totals(q, detail::as_input_of<acc>(in), out, op, init_value<Init>(init), segments, count);
    });
  } else {
    return call.pass_on();
  }
}

MYSCAN_END_HOST_LAYER
