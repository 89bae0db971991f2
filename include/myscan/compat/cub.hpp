// Stand-ins for cub::DeviceScan and cub::DeviceSegmentedScan, on myscan's kernels.
#pragma once

#include <myscan/compat/device_scan.hpp>
#include <myscan/compat/device_segmented_scan.hpp>
