// Makes CUB's scans, selections, partitions and run lengths use myscan's kernels, in code that is not edited.
//
// Link the CMake target myscan::reroute_cub, or pass `-include myscan/compat/reroute_cub.hpp` ahead of all other
// headers, for every CUDA file of a program or for none. docs/limits.md has the limits.
#pragma once

#ifdef __CUDACC__

#  ifdef MYSCAN_FOR_EACH_THRUST_SCAN
#    error "<myscan/compat/reroute_cub.hpp> must come before every other header of myscan, Thrust or CUB."
#  endif
#  ifndef MYSCAN_REROUTE_CUB
#    define MYSCAN_REROUTE_CUB
#  endif

// Members cannot be overloaded from outside a class, so CUB's own classes get other names.
#  define DeviceScan UpstreamDeviceScan
#  define DeviceSegmentedScan UpstreamDeviceSegmentedScan
#  define DeviceSelect UpstreamDeviceSelect
#  define DevicePartition UpstreamDevicePartition
#  define DeviceRunLengthEncode UpstreamDeviceRunLengthEncode
#  include <cub/device/device_partition.cuh>
#  include <cub/device/device_run_length_encode.cuh>
#  include <cub/device/device_scan.cuh>
#  include <cub/device/device_select.cuh>
#  if CCCL_VERSION >= 3003000
#    include <cub/device/device_segmented_scan.cuh>
#  endif
// Thrust's selections keep those classes, which they call from device code too, and with no flags.
#  if CCCL_VERSION >= 3005000
#    include <thrust/copy.h>
#    include <thrust/unique.h>
#  endif
#  undef DeviceScan
#  undef DeviceSegmentedScan
#  undef DeviceSelect
#  undef DevicePartition
#  undef DeviceRunLengthEncode

#  include <myscan/compat/cub.hpp>

CUB_NAMESPACE_BEGIN
struct DeviceScan : ::myscan::DeviceScan {};
#  if CCCL_VERSION >= 3003000
struct DeviceSegmentedScan : ::myscan::DeviceSegmentedScan {};
#  endif

// These keep CUB's other members. So they do `UniqueByKey` and the three-way `If`: ours trail near a million items.
struct DeviceSelect : UpstreamDeviceSelect, ::myscan::DeviceSelect {
  using ::myscan::DeviceSelect::Flagged, ::myscan::DeviceSelect::FlaggedIf, ::myscan::DeviceSelect::If;
  using ::myscan::DeviceSelect::Unique;
  using UpstreamDeviceSelect::UniqueByKey;
};
struct DevicePartition : UpstreamDevicePartition, ::myscan::DevicePartition {
  using ::myscan::DevicePartition::Flagged, ::myscan::DevicePartition::If;

  // Each hides the overload of ours that has its signature.
  template <class In, class Out, class SecondOut, class Rest, class Counts, class Test, class SecondTest, class Size,
            class Env = cudaStream_t>
  CUB_RUNTIME_FUNCTION static cudaError_t If(void* storage, std::size_t& bytes, In in, Out out, SecondOut second_out,
                                             Rest rest, Counts counts, Size size, Test test, SecondTest second_test,
                                             const Env& env = {}) {
    if constexpr (::cuda::std::is_integral_v<Env>) {  // a literal 0 for the stream
      return UpstreamDevicePartition::If(storage, bytes, in, out, second_out, rest, counts, size, test, second_test);
    } else {
      return UpstreamDevicePartition::If(storage, bytes, in, out, second_out, rest, counts, size, test, second_test,
                                         env);
    }
  }

  template <class In, class Out, class SecondOut, class Rest, class Counts, class Test, class SecondTest, class Size,
            class Env = ::myscan::detail::api::default_environment, ::myscan::detail::api::if_single_call<Env, Out> = 0>
  [[nodiscard]] CUB_RUNTIME_FUNCTION static cudaError_t If(In in, Out out, SecondOut second_out, Rest rest,
                                                           Counts counts, Size size, Test test, SecondTest second_test,
                                                           const Env& env = {}) {
    return UpstreamDevicePartition::If(in, out, second_out, rest, counts, size, test, second_test, env);
  }
};
struct DeviceRunLengthEncode : UpstreamDeviceRunLengthEncode, ::myscan::DeviceRunLengthEncode {
  using ::myscan::DeviceRunLengthEncode::Encode;
};
CUB_NAMESPACE_END

#endif
