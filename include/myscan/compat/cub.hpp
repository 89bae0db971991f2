// cub::DeviceScan's interface on myscan's kernels.
#pragma once

#include <myscan/detail/base/config.hpp>

#if !MYSCAN_HAS_KERNELS
#  error "<myscan/compat/cub.hpp> needs nvcc, and CUDA as Thrust's device system."
#endif

#include <cub/util_type.cuh>

#include <myscan/detail/front/start.hpp>
#include <myscan/detail/front/two_phase.hpp>

MYSCAN_BEGIN_NAMESPACE

/// The members of `cub::DeviceScan` in CCCL 3.0, with the same arguments and accumulator types, for host code to call.
///
/// With a null `storage`, a call only sets `bytes`. Otherwise it enqueues the scan on `stream`, allocates nothing and
/// throws nothing. The storage may be dirty, misaligned, or sized for a longer input of the same types. Too little of
/// it, or a negative count, gives `cudaErrorInvalidValue`, and nothing is written.
class DeviceScan {
  using plus = ::cuda::std::plus<>;
  using equal_to = ::cuda::std::equal_to<>;
  using none = detail::none;

  template <class In, class Op, class Init = detail::value_t<In>>
  using inclusive = detail::scan_mode<detail::value_t<In>, detail::front::op_result_t<Op, Init, detail::value_t<In>>,
                                      detail::scan_kind::inclusive>;
  template <class In, class Op, class Init>
  using exclusive = detail::scan_mode<detail::value_t<In>, detail::front::op_result_t<Op, Init, detail::value_t<In>>,
                                      detail::scan_kind::exclusive>;

  template <class T>
  static auto start(T value) {
    return detail::front::start_t<T>(value);
  }
  template <class T, class It>
  static auto start(CUB_NS_QUALIFIER::FutureValue<T, It> value) {
    return detail::init_value<T, decltype(value)>(value);
  }
  template <class Init>
  using start_t = typename decltype(start(std::declval<Init>()))::value_type;

 public:
  template <class In, class Out, class Count>
  static cudaError_t InclusiveSum(void* storage, std::size_t& bytes, In in, Out out, Count count,
                                  cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<inclusive<In, plus>>("myscan::DeviceScan::InclusiveSum", storage, bytes, in,
                                                             out, plus{}, none{}, none{}, count, stream);
  }

  template <class It, class Count>
  static cudaError_t InclusiveSum(void* storage, std::size_t& bytes, It data, Count count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveSum(storage, bytes, data, data, count, stream);
  }

  template <class In, class Out, class Op, class Count>
  static cudaError_t InclusiveScan(void* storage, std::size_t& bytes, In in, Out out, Op op, Count count,
                                   cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<inclusive<In, Op>>("myscan::DeviceScan::InclusiveScan", storage, bytes, in, out,
                                                           op, none{}, none{}, count, stream);
  }

  template <class It, class Op, class Count>
  static cudaError_t InclusiveScan(void* storage, std::size_t& bytes, It data, Op op, Count count,
                                   cudaStream_t stream = nullptr) {
    return InclusiveScan(storage, bytes, data, data, op, count, stream);
  }

  template <class In, class Out, class Op, class Init, class Count>
  static cudaError_t InclusiveScanInit(void* storage, std::size_t& bytes, In in, Out out, Op op, Init init, Count count,
                                       cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<inclusive<In, Op, start_t<Init>>>(
        "myscan::DeviceScan::InclusiveScanInit", storage, bytes, in, out, op, start(init), none{}, count, stream);
  }

  template <class In, class Out, class Count>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& bytes, In in, Out out, Count count,
                                  cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<exclusive<In, plus, detail::value_t<In>>>(
        "myscan::DeviceScan::ExclusiveSum", storage, bytes, in, out, plus{}, start(detail::value_t<In>{}), none{},
        count, stream);
  }

  template <class It, class Count>
  static cudaError_t ExclusiveSum(void* storage, std::size_t& bytes, It data, Count count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveSum(storage, bytes, data, data, count, stream);
  }

  /// `init` is a value, or a `cub::FutureValue` that is read on the device.
  template <class In, class Out, class Op, class Init, class Count>
  static cudaError_t ExclusiveScan(void* storage, std::size_t& bytes, In in, Out out, Op op, Init init, Count count,
                                   cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<exclusive<In, Op, start_t<Init>>>(
        "myscan::DeviceScan::ExclusiveScan", storage, bytes, in, out, op, start(init), none{}, count, stream);
  }

  template <class It, class Op, class Init, class Count>
  static cudaError_t ExclusiveScan(void* storage, std::size_t& bytes, It data, Op op, Init init, Count count,
                                   cudaStream_t stream = nullptr) {
    return ExclusiveScan(storage, bytes, data, data, op, init, count, stream);
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t InclusiveSumByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Count count,
                                       Same same = Same(), cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<inclusive<In, plus>>(
        "myscan::DeviceScan::InclusiveSumByKey", storage, bytes, in, out, plus{}, none{},
        detail::key_segments<Keys, Same>{keys, same}, count, stream);
  }

  template <class Keys, class In, class Out, class Op, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t InclusiveScanByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Op op,
                                        Count count, Same same = Same(), cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<inclusive<In, Op>>("myscan::DeviceScan::InclusiveScanByKey", storage, bytes, in,
                                                           out, op, none{},
                                                           detail::key_segments<Keys, Same>{keys, same}, count, stream);
  }

  template <class Keys, class In, class Out, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t ExclusiveSumByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Count count,
                                       Same same = Same(), cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<exclusive<In, plus, detail::value_t<In>>>(
        "myscan::DeviceScan::ExclusiveSumByKey", storage, bytes, in, out, plus{}, start(detail::value_t<In>{}),
        detail::key_segments<Keys, Same>{keys, same}, count, stream);
  }

  template <class Keys, class In, class Out, class Op, class Init, class Same = equal_to, class Count = std::uint32_t>
  static cudaError_t ExclusiveScanByKey(void* storage, std::size_t& bytes, Keys keys, In in, Out out, Op op, Init init,
                                        Count count, Same same = Same(), cudaStream_t stream = nullptr) {
    return detail::front::run_two_phase<exclusive<In, Op, start_t<Init>>>(
        "myscan::DeviceScan::ExclusiveScanByKey", storage, bytes, in, out, op, start(init),
        detail::key_segments<Keys, Same>{keys, same}, count, stream);
  }
};

MYSCAN_END_NAMESPACE
