// The members of cub::DeviceReduce and cub::DeviceRunLengthEncode that are scans inside, on myscan's kernels.
#pragma once

#include <myscan/detail/api/cub/selections.hpp>

MYSCAN_BEGIN_NAMESPACE

/// Under the same rules as `DeviceSelect`: writes a key and the total of each run of equal keys, and how many there
/// are.
struct DeviceReduce {
  // In two phases.

  template <class Keys, class KeysOut, class In, class Out, class Count, class Op, class Size>
  static cudaError_t ReduceByKey(void* storage, std::size_t& bytes, Keys keys, KeysOut keys_out, In in, Out out,
                                 Count count, Op op, Size size, cudaStream_t stream = nullptr) {
    return ReduceByKey(keys, keys_out, in, out, count, op, size, detail::api::given_storage{storage, bytes, stream});
  }

  // In one call, from CCCL 3.5 on.

  template <class Keys, class KeysOut, class In, class Out, class Count, class Op, class Size,
            class Env = detail::api::default_environment, detail::api::if_single_call<Env, KeysOut> = 0>
  [[nodiscard]] static cudaError_t ReduceByKey(Keys keys, KeysOut keys_out, In in, Out out, Count count, Op op,
                                               Size size, const Env& env = {}) {
    using acc = detail::backend::op_result_t<Op, detail::value_t<In>, detail::value_t<In>>;
    return detail::api::cub_reduce_runs(
        MYSCAN_CUB_CALL(DeviceReduce, ReduceByKey, keys, keys_out, in, out, count, op, size), keys, size, keys_out,
        count, out, detail::as_input_of<acc>(in), op);
  }
};

/// The same, with the length of each run for its total.
struct DeviceRunLengthEncode {
  // In two phases.

  template <class In, class Out, class Lengths, class Count, class Size>
  static cudaError_t Encode(void* storage, std::size_t& bytes, In in, Out out, Lengths lengths, Count count, Size size,
                            cudaStream_t stream = nullptr) {
    return Encode(in, out, lengths, count, size, detail::api::given_storage{storage, bytes, stream});
  }

  // In one call, from CCCL 3.5 on.

  template <class In, class Out, class Lengths, class Count, class Size, class Env = detail::api::default_environment,
            detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] static cudaError_t Encode(In in, Out out, Lengths lengths, Count count, Size size,
                                          const Env& env = {}) {
    using length = std::common_type_t<int, std::conditional_t<std::is_signed_v<Size>, Size, std::int64_t>>;
    return detail::api::cub_reduce_runs(MYSCAN_CUB_CALL(DeviceRunLengthEncode, Encode, in, out, lengths, count, size),
                                        in, size, out, count, lengths, detail::ones<length>{}, ::cuda::std::plus<>{});
  }
};

MYSCAN_END_NAMESPACE
