// cub::DeviceSelect's interface on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/selections.hpp>

MYSCAN_BEGIN_NAMESPACE

/// The members of `cub::DeviceSelect` in CCCL 3.5, under the same rules as `DeviceScan`. Each keeps some of `size`
/// items, in their order, and writes how many to `count`.
///
/// `If` keeps the items that pass a test, `Flagged` those whose flag is true, and `FlaggedIf` those whose flag passes a
/// test. `Unique` and `UniqueByKey` keep the first of each run. A call with heavy types goes on to CUB.
class DeviceSelect {
  template <class Argument, class In>
  static constexpr bool compares = detail::api::compares<Argument, In>;

 public:
  // In two phases.

  template <class In, class Out, class Count, class Test, class Env = cudaStream_t>
  static cudaError_t If(void* storage, std::size_t& bytes, In in, Out out, Count count, std::int64_t size, Test test,
                        const Env& env = {}) {
    return If(in, out, count, size, test, detail::api::in_storage(storage, bytes, env));
  }

  template <class It, class Count, class Test, class Env = cudaStream_t>
  static cudaError_t If(void* storage, std::size_t& bytes, It data, Count count, std::int64_t size, Test test,
                        const Env& env = {}) {
    return If(data, count, size, test, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Flags, class Out, class Count, class Env = cudaStream_t>
  static cudaError_t Flagged(void* storage, std::size_t& bytes, In in, Flags flags, Out out, Count count,
                             std::int64_t size, const Env& env = {}) {
    return Flagged(in, flags, out, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class It, class Flags, class Count, class Env = cudaStream_t>
  static cudaError_t Flagged(void* storage, std::size_t& bytes, It data, Flags flags, Count count, std::int64_t size,
                             const Env& env = {}) {
    return Flagged(data, flags, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Flags, class Out, class Count, class Test, class Env = cudaStream_t>
  static cudaError_t FlaggedIf(void* storage, std::size_t& bytes, In in, Flags flags, Out out, Count count,
                               std::int64_t size, Test test, const Env& env = {}) {
    return FlaggedIf(in, flags, out, count, size, test, detail::api::in_storage(storage, bytes, env));
  }

  template <class It, class Flags, class Count, class Test, class Env = cudaStream_t>
  static cudaError_t FlaggedIf(void* storage, std::size_t& bytes, It data, Flags flags, Count count, std::int64_t size,
                               Test test, const Env& env = {}) {
    return FlaggedIf(data, flags, count, size, test, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Out, class Count, class Env = cudaStream_t, std::enable_if_t<!compares<Env, In>, int> = 0>
  static cudaError_t Unique(void* storage, std::size_t& bytes, In in, Out out, Count count, std::int64_t size,
                            const Env& env = {}) {
    return Unique(in, out, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class In, class Out, class Count, class Same, class Env = cudaStream_t,
            std::enable_if_t<compares<Same, In>, int> = 0>
  static cudaError_t Unique(void* storage, std::size_t& bytes, In in, Out out, Count count, std::int64_t size,
                            Same same, const Env& env = {}) {
    return Unique(in, out, count, size, same, detail::api::in_storage(storage, bytes, env));
  }

  template <class It, class Count, class Env = cudaStream_t, std::enable_if_t<!compares<Env, It>, int> = 0>
  static cudaError_t Unique(void* storage, std::size_t& bytes, It data, Count count, std::int64_t size,
                            const Env& env = {}) {
    return Unique(data, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class It, class Count, class Same, class Env = cudaStream_t, std::enable_if_t<compares<Same, It>, int> = 0>
  static cudaError_t Unique(void* storage, std::size_t& bytes, It data, Count count, std::int64_t size, Same same,
                            const Env& env = {}) {
    return Unique(data, count, size, same, detail::api::in_storage(storage, bytes, env));
  }

  template <class Keys, class In, class KeysOut, class Out, class Count, class Size, class Env = cudaStream_t,
            std::enable_if_t<!compares<Env, Keys>, int> = 0>
  static cudaError_t UniqueByKey(void* storage, std::size_t& bytes, Keys keys, In in, KeysOut keys_out, Out out,
                                 Count count, Size size, const Env& env = {}) {
    return UniqueByKey(keys, in, keys_out, out, count, size, detail::api::in_storage(storage, bytes, env));
  }

  template <class Keys, class In, class KeysOut, class Out, class Count, class Size, class Same,
            class Env = cudaStream_t, std::enable_if_t<compares<Same, Keys>, int> = 0>
  static cudaError_t UniqueByKey(void* storage, std::size_t& bytes, Keys keys, In in, KeysOut keys_out, Out out,
                                 Count count, Size size, Same same, const Env& env = {}) {
    return UniqueByKey(keys, in, keys_out, out, count, size, same, detail::api::in_storage(storage, bytes, env));
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Count, class Test, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t If(In in, Out out, Count count, std::int64_t size, Test test, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, If, in, out, count, size, test), in, size,
                                   detail::api::passing(test), out, count);
  }

  template <class It, class Count, class Test, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Count> = 0>
  [[nodiscard]] static cudaError_t If(It data, Count count, std::int64_t size, Test test, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, If, data, count, size, test), data, size,
                                   detail::api::passing(test), data, count);
  }

  template <class In, class Flags, class Out, class Count, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Flags> = 0>
  [[nodiscard]] static cudaError_t Flagged(In in, Flags flags, Out out, Count count, std::int64_t size,
                                           const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Flagged, in, flags, out, count, size), in, size,
                                   detail::api::passing(::cuda::std::identity{}, flags), out, count);
  }

  template <class It, class Flags, class Count, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Flags> = 0>
  [[nodiscard]] static cudaError_t Flagged(It data, Flags flags, Count count, std::int64_t size, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Flagged, data, flags, count, size), data, size,
                                   detail::api::passing(::cuda::std::identity{}, flags), data, count);
  }

  template <class In, class Flags, class Out, class Count, class Test, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Flags> = 0>
  [[nodiscard]] static cudaError_t FlaggedIf(In in, Flags flags, Out out, Count count, std::int64_t size, Test test,
                                             const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, FlaggedIf, in, flags, out, count, size, test), in,
                                   size, detail::api::passing(test, flags), out, count);
  }

  template <class It, class Flags, class Count, class Test, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Flags> = 0>
  [[nodiscard]] static cudaError_t FlaggedIf(It data, Flags flags, Count count, std::int64_t size, Test test,
                                             const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, FlaggedIf, data, flags, count, size, test), data, size,
                                   detail::api::passing(test, flags), data, count);
  }

  template <class In, class Out, class Count, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, !compares<Env, In>> = 0>
  [[nodiscard]] static cudaError_t Unique(In in, Out out, Count count, std::int64_t size, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Unique, in, out, count, size), in, size,
                                   detail::api::runs_of(), out, count);
  }

  template <class In, class Out, class Count, class Same, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out, compares<Same, In>> = 0>
  [[nodiscard]] static cudaError_t Unique(In in, Out out, Count count, std::int64_t size, Same same,
                                          const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Unique, in, out, count, size, same), in, size,
                                   detail::api::runs_of(same), out, count);
  }

  template <class It, class Count, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Count, !compares<Env, It>> = 0>
  [[nodiscard]] static cudaError_t Unique(It data, Count count, std::int64_t size, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Unique, data, count, size), data, size,
                                   detail::api::runs_of(), data, count);
  }

  template <class It, class Count, class Same, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Count, compares<Same, It>> = 0>
  [[nodiscard]] static cudaError_t Unique(It data, Count count, std::int64_t size, Same same, const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, Unique, data, count, size, same), data, size,
                                   detail::api::runs_of(same), data, count);
  }

  template <class Keys, class In, class KeysOut, class Out, class Count, class Size,
            class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, In, !compares<Env, Keys>> = 0>
  [[nodiscard]] static cudaError_t UniqueByKey(Keys keys, In in, KeysOut keys_out, Out out, Count count, Size size,
                                               const Env& env = {}) {
    return detail::api::cub_select(MYSCAN_CUB_CALL(DeviceSelect, UniqueByKey, keys, in, keys_out, out, count, size),
                                   keys, size, detail::api::runs_of(), keys_out, count, out, in);
  }

  template <class Keys, class In, class KeysOut, class Out, class Count, class Size, class Same,
            class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, In, compares<Same, Keys>> = 0>
  [[nodiscard]] static cudaError_t UniqueByKey(Keys keys, In in, KeysOut keys_out, Out out, Count count, Size size,
                                               Same same, const Env& env = {}) {
    return detail::api::cub_select(
        MYSCAN_CUB_CALL(DeviceSelect, UniqueByKey, keys, in, keys_out, out, count, size, same), keys, size,
        detail::api::runs_of(same), keys_out, count, out, in);
  }
};

MYSCAN_END_NAMESPACE
