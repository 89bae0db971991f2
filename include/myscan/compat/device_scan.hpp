// cub::DeviceScan's interface on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/scans.hpp>

MYSCAN_BEGIN_NAMESPACE

/// The members of `cub::DeviceScan` in CCCL 3.5, with the same arguments and accumulator types, for host code to call.
/// They enqueue the scan, and throw nothing. A negative count gives `cudaErrorInvalidValue`. An `init` is a value, or a
/// `cub::FutureValue` or `cuda::args::deferred` that is read on the device.
///
/// In two phases, a call with a null `storage` only sets `bytes`, and the next allocates nothing. The storage may be
/// dirty, misaligned, or sized for a longer input of the same types. Too little gives `cudaErrorInvalidValue`, and
/// nothing is written.
///
/// In one call, `env` may give a stream, and a memory resource to use in place of the workspace cache.
class DeviceScan {
  using equal_to = ::cuda::std::equal_to<>;
  using plus = ::cuda::std::plus<>;
  using none = detail::none;
  using given = detail::api::given_storage;
  using default_env = detail::api::default_environment;
  static constexpr auto inclusive = detail::scan_kind::inclusive;
  static constexpr auto exclusive = detail::scan_kind::exclusive;

  // The second argument of a call in two phases is an integer, and so is the last of one that is not in place.
  template <class Env, class Second, class Count>
  using if_output = detail::api::if_environment<Env, !std::is_integral_v<Second> && std::is_integral_v<Count>>;
  template <class Env, class Count>
  using if_in_place = detail::api::if_environment<Env, std::is_integral_v<Count> && !std::is_integral_v<Env>>;

 public:
  // In two phases.

  template <class In, class Out, class Count>
  static cudaError_t InclusiveSum(void* storage, std::size_t& bytes, In in, Out out, Count count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveSum(in, out, count, given{storage, bytes, stream});
  }

  template <class It, class Count>
  static cudaError_t InclusiveSum(void* storage, std::size_t& bytes, It data, Count count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveSum(data, data, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Op, class Count>
  static cudaError_t InclusiveScan(void* storage, std::size_t& bytes, In in, Out out, Op op, Count count,
                                   cudaStream_t stream = nullptr) {
    return InclusiveScan(in, out, op, count, given{storage, bytes, stream});
  }

  template <class It, class Op, class Count>
  static cudaError_t InclusiveScan(void* storage, std::size_t& bytes, It data, Op op, Count count,
                                   cudaStream_t stream = nullptr) {
    return InclusiveScan(data, data, op, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Op, class Init, class Count>
  static cudaError_t InclusiveScanInit(void* storage, std::size_t& bytes, In in, Out out, Op op, Init init, Count count,
                                       cudaStream_t stream = nullptr) {
    return InclusiveScanInit(in, out, op, init, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Count>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& bytes, In in, Out out, Count count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveSum(in, out, count, given{storage, bytes, stream});
  }

  template <class It, class Count>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& bytes, It data, Count count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveSum(data, data, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Op, class Init, class Count>
  static cudaError_t ExclusiveScan(void* storage, std::size_t& bytes, In in, Out out, Op op, Init init, Count count,
                                   cudaStream_t stream = nullptr) {
    return ExclusiveScan(in, out, op, init, count, given{storage, bytes, stream});
  }

  template <class It, class Op, class Init, class Count>
  static cudaError_t ExclusiveScan(void* storage, std::size_t& bytes, It data, Op op, Init init, Count count,
                                   cudaStream_t stream = nullptr) {
    return ExclusiveScan(data, data, op, init, count, given{storage, bytes, stream});
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t InclusiveSumByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Count count,
                                       Same same = Same(), cudaStream_t stream = nullptr) {
    return InclusiveSumByKey(keys, in, out, count, same, given{storage, bytes, stream});
  }

  template <class Keys, class In, class Out, class Op, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t InclusiveScanByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Op op,
                                        Count count, Same same = Same(), cudaStream_t stream = nullptr) {
    return InclusiveScanByKey(keys, in, out, op, count, same, given{storage, bytes, stream});
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t ExclusiveSumByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Count count,
                                       Same same = Same(), cudaStream_t stream = nullptr) {
    return ExclusiveSumByKey(keys, in, out, count, same, given{storage, bytes, stream});
  }

  template <class Keys, class In, class Out, class Op, class Init, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t ExclusiveScanByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Op op, Init init,
                                        Count count, Same same = Same(), cudaStream_t stream = nullptr) {
    return ExclusiveScanByKey(keys, in, out, op, init, count, same, given{storage, bytes, stream});
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Count, class Env = default_env, if_output<Env, Out, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveSum(In in, Out out, Count count, const Env& env = {}) {
    return detail::api::cub_scan<inclusive>("myscan::DeviceScan::InclusiveSum", env, in, out, plus{}, none{}, count);
  }

  template <class It, class Count, class Env = default_env, if_in_place<Env, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveSum(It data, Count count, const Env& env = {}) {
    return InclusiveSum(data, data, count, env);
  }

  template <class In, class Out, class Op, class Count, class Env = default_env, if_output<Env, Out, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveScan(In in, Out out, Op op, Count count, const Env& env = {}) {
    return detail::api::cub_scan<inclusive>("myscan::DeviceScan::InclusiveScan", env, in, out, op, none{}, count);
  }

  template <class It, class Op, class Count, class Env = default_env, if_in_place<Env, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveScan(It data, Op op, Count count, const Env& env = {}) {
    return InclusiveScan(data, data, op, count, env);
  }

  template <class In, class Out, class Op, class Init, class Count, class Env = default_env,
            if_output<Env, Out, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveScanInit(In in, Out out, Op op, Init init, Count count,
                                                     const Env& env = {}) {
    return detail::api::cub_scan<inclusive>("myscan::DeviceScan::InclusiveScanInit", env, in, out, op, init, count);
  }

  template <class In, class Out, class Count, class Env = default_env, if_output<Env, Out, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSum(In in, Out out, Count count, const Env& env = {}) {
    return detail::api::cub_scan<exclusive>("myscan::DeviceScan::ExclusiveSum", env, in, out, plus{},
                                            detail::value_t<In>{}, count);
  }

  template <class It, class Count, class Env = default_env, if_in_place<Env, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSum(It data, Count count, const Env& env = {}) {
    return ExclusiveSum(data, data, count, env);
  }

  template <class In, class Out, class Op, class Init, class Count, class Env = default_env,
            if_output<Env, Out, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveScan(In in, Out out, Op op, Init init, Count count, const Env& env = {}) {
    return detail::api::cub_scan<exclusive>("myscan::DeviceScan::ExclusiveScan", env, in, out, op, init, count);
  }

  template <class It, class Op, class Init, class Count, class Env = default_env, if_in_place<Env, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveScan(It data, Op op, Init init, Count count, const Env& env = {}) {
    return ExclusiveScan(data, data, op, init, count, env);
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t,
            class Env = default_env, if_output<Env, In, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveSumByKey(Keys keys, In in, Out out, Count count, Same same = Same(),
                                                     const Env& env = {}) {
    return detail::api::cub_scan<inclusive>("myscan::DeviceScan::InclusiveSumByKey", env, in, out, plus{}, none{},
                                            count, detail::key_segments<Keys, Same>(keys, same));
  }

  template <class Keys, class In, class Out, class Op, class Same = equal_to, class Count = std::uint32_t,
            class Env = default_env, if_output<Env, In, Count> = 0>
  [[nodiscard]] static cudaError_t InclusiveScanByKey(Keys keys, In in, Out out, Op op, Count count, Same same = Same(),
                                                      const Env& env = {}) {
    return detail::api::cub_scan<inclusive>("myscan::DeviceScan::InclusiveScanByKey", env, in, out, op, none{}, count,
                                            detail::key_segments<Keys, Same>(keys, same));
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t,
            class Env = default_env, if_output<Env, In, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSumByKey(Keys keys, In in, Out out, Count count, Same same = Same(),
                                                     const Env& env = {}) {
    return detail::api::cub_scan<exclusive>("myscan::DeviceScan::ExclusiveSumByKey", env, in, out, plus{},
                                            detail::value_t<In>{}, count, detail::key_segments<Keys, Same>(keys, same));
  }

  template <class Keys, class In, class Out, class Op, class Init, class Same = equal_to, class Count = std::uint32_t,
            class Env = default_env, if_output<Env, In, Count> = 0>
  [[nodiscard]] static cudaError_t ExclusiveScanByKey(Keys keys, In in, Out out, Op op, Init init, Count count,
                                                      Same same = Same(), const Env& env = {}) {
    return detail::api::cub_scan<exclusive>("myscan::DeviceScan::ExclusiveScanByKey", env, in, out, op, init, count,
                                            detail::key_segments<Keys, Same>(keys, same));
  }
};

MYSCAN_END_NAMESPACE
