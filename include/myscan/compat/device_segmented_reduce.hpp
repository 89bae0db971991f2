// The members of cub::DeviceSegmentedReduce that return no index, on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/segmented_reductions.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Under the same rules as `DeviceSelect`: writes the total of each of `count` segments, after the init.
///
/// A segment is the items from `begins[s]` up to `ends[s]`, or none if that is backwards. Segments may come in any
/// order, and overlap each other. Or they all have one `length`, and lie end to end. The totals must not overlap the
/// input.
class DeviceSegmentedReduce {
  template <class It>
  using if_iterator = std::enable_if_t<!std::is_integral_v<It>, int>;

 public:
  // In two phases.

  template <class In, class Out, class Begins, class Ends, class Op, class Init, if_iterator<Begins> = 0>
  static cudaError_t Reduce(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, Begins begins,
                            Ends ends, Op op, Init init, cudaStream_t stream = nullptr) {
    return Reduce(in, out, count, begins, ends, op, init, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out, class Op, class Init>
  static cudaError_t Reduce(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, int length, Op op,
                            Init init, cudaStream_t stream = nullptr) {
    return Reduce(in, out, count, length, op, init, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, if_iterator<Begins> = 0>
  static cudaError_t Sum(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Sum(in, out, count, begins, ends, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out>
  static cudaError_t Sum(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, int length,
                         cudaStream_t stream = nullptr) {
    return Sum(in, out, count, length, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, if_iterator<Begins> = 0>
  static cudaError_t Min(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Min(in, out, count, begins, ends, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out>
  static cudaError_t Min(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, int length,
                         cudaStream_t stream = nullptr) {
    return Min(in, out, count, length, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, if_iterator<Begins> = 0>
  static cudaError_t Max(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Max(in, out, count, begins, ends, detail::api::given_storage{storage, bytes, stream});
  }

  template <class In, class Out>
  static cudaError_t Max(void* storage, std::size_t& bytes, In in, Out out, std::int64_t count, int length,
                         cudaStream_t stream = nullptr) {
    return Max(in, out, count, length, detail::api::given_storage{storage, bytes, stream});
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Begins, class Ends, class Op, class Init,
            class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, !std::is_integral_v<Begins>> = 0>
  [[nodiscard]] static cudaError_t Reduce(In in, Out out, std::int64_t count, Begins begins, Ends ends, Op op,
                                          Init init, const Env& env = {}) {
    return detail::api::cub_reduce_segments(
        MYSCAN_CUB_CALL(DeviceSegmentedReduce, Reduce, in, out, count, begins, ends, op, init), in, out, count,
        detail::api::segments_between(begins, ends, count), op, init);
  }

  template <class In, class Out, class Op, class Init, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t Reduce(In in, Out out, std::int64_t count, int length, Op op, Init init,
                                          const Env& env = {}) {
    return detail::api::cub_reduce_segments(
        MYSCAN_CUB_CALL(DeviceSegmentedReduce, Reduce, in, out, count, length, op, init), in, out, count,
        detail::row_segments{length}, op, init);
  }

  template <class In, class Out, class Begins, class Ends, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, !std::is_integral_v<Begins>> = 0>
  [[nodiscard]] static cudaError_t Sum(In in, Out out, std::int64_t count, Begins begins, Ends ends,
                                       const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Sum, in, out, count, begins, ends),
                                            in, out, count, detail::api::segments_between(begins, ends, count),
                                            ::cuda::std::plus<>{}, detail::api::written_t<Out, detail::value_t<In>>{});
  }

  template <class In, class Out, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t Sum(In in, Out out, std::int64_t count, int length, const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Sum, in, out, count, length), in,
                                            out, count, detail::row_segments{length}, ::cuda::std::plus<>{},
                                            detail::api::written_t<Out, detail::value_t<In>>{});
  }

  template <class In, class Out, class Begins, class Ends, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, !std::is_integral_v<Begins>> = 0>
  [[nodiscard]] static cudaError_t Min(In in, Out out, std::int64_t count, Begins begins, Ends ends,
                                       const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Min, in, out, count, begins, ends),
                                            in, out, count, detail::api::segments_between(begins, ends, count),
                                            ::cuda::minimum<>{}, detail::api::limits_of<In>::highest());
  }

  template <class In, class Out, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t Min(In in, Out out, std::int64_t count, int length, const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Min, in, out, count, length), in,
                                            out, count, detail::row_segments{length}, ::cuda::minimum<>{},
                                            detail::api::limits_of<In>::highest());
  }

  template <class In, class Out, class Begins, class Ends, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, !std::is_integral_v<Begins>> = 0>
  [[nodiscard]] static cudaError_t Max(In in, Out out, std::int64_t count, Begins begins, Ends ends,
                                       const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Max, in, out, count, begins, ends),
                                            in, out, count, detail::api::segments_between(begins, ends, count),
                                            ::cuda::maximum<>{}, detail::api::limits_of<In>::lowest());
  }

  template <class In, class Out, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t Max(In in, Out out, std::int64_t count, int length, const Env& env = {}) {
    return detail::api::cub_reduce_segments(MYSCAN_CUB_CALL(DeviceSegmentedReduce, Max, in, out, count, length), in,
                                            out, count, detail::row_segments{length}, ::cuda::maximum<>{},
                                            detail::api::limits_of<In>::lowest());
  }
};

MYSCAN_END_NAMESPACE
