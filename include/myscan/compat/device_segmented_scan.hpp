// cub::DeviceSegmentedScan's interface on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/scans.hpp>

MYSCAN_BEGIN_NAMESPACE

/// The members of `cub::DeviceSegmentedScan` in CCCL 3.5, under the same rules as `DeviceScan`.
///
/// Each of `count` segments is the items from `begins[s]` up to `ends[s]`, or none if that is backwards. Its results go
/// to the same positions of `out`, or from `targets[s]` on. Segments may come in any order, and what lies between them
/// is not written. Their results must not overlap each other, nor any input but their own items, in place.
/// Scratch memory depends on `count`, and not on the number of items.
class DeviceSegmentedScan {
  using plus = ::cuda::std::plus<>;
  using none = detail::none;
  using given = detail::api::given_storage;
  using default_env = detail::api::default_environment;
  static constexpr auto inclusive = detail::scan_kind::inclusive;
  static constexpr auto exclusive = detail::scan_kind::exclusive;

  // Overloads differ in where their integers are.
  template <class It>
  using if_iterator = std::enable_if_t<!std::is_integral_v<It>, int>;
  template <class Env, class... Its>
  using if_iterators = detail::api::if_environment<Env, !(std::is_integral_v<Its> || ...)>;

 public:
  // In two phases.

  template <class In, class Out, class Begins, class Ends>
  static cudaError_t InclusiveSegmentedSum(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                           std::int64_t count, cudaStream_t stream = nullptr) {
    return InclusiveSegmentedSum(in, out, begins, ends, none{}, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Targets, if_iterator<Targets> = 0>
  static cudaError_t InclusiveSegmentedSum(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                           Targets targets, std::int64_t count, cudaStream_t stream = nullptr) {
    return InclusiveSegmentedSum(in, out, begins, ends, targets, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Op>
  static cudaError_t InclusiveSegmentedScan(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                            std::int64_t count, Op op, cudaStream_t stream = nullptr) {
    return InclusiveSegmentedScan(in, out, begins, ends, none{}, count, op, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, if_iterator<Targets> = 0>
  static cudaError_t InclusiveSegmentedScan(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                            Targets targets, std::int64_t count, Op op, cudaStream_t stream = nullptr) {
    return InclusiveSegmentedScan(in, out, begins, ends, targets, count, op, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Op, class Init>
  static cudaError_t InclusiveSegmentedScanInit(void* storage, std::size_t& bytes, In in, Out out, Begins begins,
                                                Ends ends, std::int64_t count, Op op, Init init,
                                                cudaStream_t stream = nullptr) {
    return InclusiveSegmentedScanInit(in, out, begins, ends, none{}, count, op, init, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, class Init,
            if_iterator<Targets> = 0>
  static cudaError_t InclusiveSegmentedScanInit(void* storage, std::size_t& bytes, In in, Out out, Begins begins,
                                                Ends ends, Targets targets, std::int64_t count, Op op, Init init,
                                                cudaStream_t stream = nullptr) {
    return InclusiveSegmentedScanInit(in, out, begins, ends, targets, count, op, init, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends>
  static cudaError_t ExclusiveSegmentedSum(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                           std::int64_t count, cudaStream_t stream = nullptr) {
    return ExclusiveSegmentedSum(in, out, begins, ends, none{}, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Targets, if_iterator<Targets> = 0>
  static cudaError_t ExclusiveSegmentedSum(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                           Targets targets, std::int64_t count, cudaStream_t stream = nullptr) {
    return ExclusiveSegmentedSum(in, out, begins, ends, targets, count, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Op, class Init>
  static cudaError_t ExclusiveSegmentedScan(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                            std::int64_t count, Op op, Init init, cudaStream_t stream = nullptr) {
    return ExclusiveSegmentedScan(in, out, begins, ends, none{}, count, op, init, given{storage, bytes, stream});
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, class Init,
            if_iterator<Targets> = 0>
  static cudaError_t ExclusiveSegmentedScan(void* storage, std::size_t& bytes, In in, Out out, Begins begins, Ends ends,
                                            Targets targets, std::int64_t count, Op op, Init init,
                                            cudaStream_t stream = nullptr) {
    return ExclusiveSegmentedScan(in, out, begins, ends, targets, count, op, init, given{storage, bytes, stream});
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Begins, class Ends, class Env = default_env, if_iterators<Env, Out> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedSum(In in, Out out, Begins begins, Ends ends, std::int64_t count,
                                                         const Env& env = {}) {
    return InclusiveSegmentedSum(in, out, begins, ends, none{}, count, env);
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Env = default_env,
            if_iterators<Env, Out, Targets> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedSum(In in, Out out, Begins begins, Ends ends, Targets targets,
                                                         std::int64_t count, const Env& env = {}) {
    return detail::api::cub_segmented_scan<inclusive>("myscan::DeviceSegmentedScan::InclusiveSegmentedSum", env, in,
                                                      out, begins, ends, targets, count, plus{}, none{});
  }

  template <class In, class Out, class Begins, class Ends, class Op, class Env = default_env,
            if_iterators<Env, Out> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedScan(In in, Out out, Begins begins, Ends ends, std::int64_t count,
                                                          Op op, const Env& env = {}) {
    return InclusiveSegmentedScan(in, out, begins, ends, none{}, count, op, env);
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, class Env = default_env,
            if_iterators<Env, Out, Targets> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedScan(In in, Out out, Begins begins, Ends ends, Targets targets,
                                                          std::int64_t count, Op op, const Env& env = {}) {
    return detail::api::cub_segmented_scan<inclusive>("myscan::DeviceSegmentedScan::InclusiveSegmentedScan", env, in,
                                                      out, begins, ends, targets, count, op, none{});
  }

  template <class In, class Out, class Begins, class Ends, class Op, class Init, class Env = default_env,
            if_iterators<Env, Out> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedScanInit(In in, Out out, Begins begins, Ends ends,
                                                              std::int64_t count, Op op, Init init,
                                                              const Env& env = {}) {
    return InclusiveSegmentedScanInit(in, out, begins, ends, none{}, count, op, init, env);
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, class Init, class Env = default_env,
            if_iterators<Env, Out, Targets> = 0>
  [[nodiscard]] static cudaError_t InclusiveSegmentedScanInit(In in, Out out, Begins begins, Ends ends, Targets targets,
                                                              std::int64_t count, Op op, Init init,
                                                              const Env& env = {}) {
    return detail::api::cub_segmented_scan<inclusive>("myscan::DeviceSegmentedScan::InclusiveSegmentedScanInit", env,
                                                      in, out, begins, ends, targets, count, op, init);
  }

  template <class In, class Out, class Begins, class Ends, class Env = default_env, if_iterators<Env, Out> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSegmentedSum(In in, Out out, Begins begins, Ends ends, std::int64_t count,
                                                         const Env& env = {}) {
    return ExclusiveSegmentedSum(in, out, begins, ends, none{}, count, env);
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Env = default_env,
            if_iterators<Env, Out, Targets> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSegmentedSum(In in, Out out, Begins begins, Ends ends, Targets targets,
                                                         std::int64_t count, const Env& env = {}) {
    return detail::api::cub_segmented_scan<exclusive>("myscan::DeviceSegmentedScan::ExclusiveSegmentedSum", env, in,
                                                      out, begins, ends, targets, count, plus{}, detail::value_t<In>{});
  }

  template <class In, class Out, class Begins, class Ends, class Op, class Init, class Env = default_env,
            if_iterators<Env, Out> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSegmentedScan(In in, Out out, Begins begins, Ends ends, std::int64_t count,
                                                          Op op, Init init, const Env& env = {}) {
    return ExclusiveSegmentedScan(in, out, begins, ends, none{}, count, op, init, env);
  }

  template <class In, class Out, class Begins, class Ends, class Targets, class Op, class Init, class Env = default_env,
            if_iterators<Env, Out, Targets> = 0>
  [[nodiscard]] static cudaError_t ExclusiveSegmentedScan(In in, Out out, Begins begins, Ends ends, Targets targets,
                                                          std::int64_t count, Op op, Init init, const Env& env = {}) {
    return detail::api::cub_segmented_scan<exclusive>("myscan::DeviceSegmentedScan::ExclusiveSegmentedScan", env, in,
                                                      out, begins, ends, targets, count, op, init);
  }
};

MYSCAN_END_NAMESPACE
