// Makes cub::DeviceScan and cub::DeviceSegmentedScan run myscan's kernels, in code that is not edited.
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
#  include <cub/device/device_scan.cuh>
#  if CCCL_VERSION >= 3003000
#    include <cub/device/device_segmented_scan.cuh>
#  endif
#  undef DeviceScan
#  undef DeviceSegmentedScan

#  include <myscan/compat/cub.hpp>

CUB_NAMESPACE_BEGIN
struct DeviceScan : ::myscan::DeviceScan {};
#  if CCCL_VERSION >= 3003000
struct DeviceSegmentedScan : ::myscan::DeviceSegmentedScan {};
#  endif
CUB_NAMESPACE_END

#endif
