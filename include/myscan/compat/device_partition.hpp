// cub::DevicePartition's interface on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/selections.hpp>

MYSCAN_BEGIN_NAMESPACE

/// The members of `cub::DevicePartition` in CCCL 3.5, under the same rules as `DeviceSelect`. No output may overlap the
/// input.
///
/// With one output, the items that are not kept fill it backwards from its end. With three, they stay in order: those
/// that pass the `second_test` go to `second_out`, and their number to `counts[1]`.
struct DevicePartition {
  // In two phases.

  template <class In, class Out, class Count, class Test, class Size, class Env = cudaStream_t>
  static cudaError_t If(void* storage, std::size_t& bytes, In in, Out out, Count count, Size size, Test test,
                        const Env& env = {}) {
    return If(in, out, count, size, test, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Flags, class Out, class Count, class Size, class Env = cudaStream_t>
  static cudaError_t Flagged(void* storage, std::size_t& bytes, In in, Flags flags, Out out, Count count, Size size,
                             const Env& env = {}) {
    return Flagged(in, flags, out, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Out, class SecondOut, class Rest, class Counts, class Test, class SecondTest, class Size,
            class Env = cudaStream_t>
  static cudaError_t If(void* storage, std::size_t& bytes, In in, Out out, SecondOut second_out, Rest rest,
                        Counts counts, Size size, Test test, SecondTest second_test, const Env& env = {}) {
    return If(in, out, second_out, rest, counts, size, test, second_test, detail::api::in_storage(storage, bytes, env));
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Count, class Test, class Size, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t If(In in, Out out, Count count, Size size, Test test, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DevicePartition, If, in, out, count, size, test), in, size,
                                   detail::api::with_rest(detail::api::passing(test)), out, count);
  }

  template <class In, class Flags, class Out, class Count, class Size, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Flags> = 0>
  [[nodiscard]] static cudaError_t Flagged(In in, Flags flags, Out out, Count count, Size size, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DevicePartition, Flagged, in, flags, out, count, size), in, size,
                                   detail::api::with_rest(detail::api::passing(::cuda::std::identity{}, flags)), out,
                                   count);
  }

  template <class In, class Out, class SecondOut, class Rest, class Counts, class Test, class SecondTest, class Size,
            class Env = detail::api::default_environment, detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t If(In in, Out out, SecondOut second_out, Rest rest, Counts counts, Size size,
                                      Test test, SecondTest second_test, const Env& env = {}) {
    return detail::api::cub_select(
        MYSCAN_CUB_CALL(DevicePartition, If, in, out, second_out, rest, counts, size, test, second_test), in, size,
        detail::by_two_tests<Test, SecondTest>{{}, test, second_test}, out, counts,
        detail::two_outputs<SecondOut, Rest>{second_out, rest});
  }
};

MYSCAN_END_NAMESPACE
