// Stand-ins for CUB's scans, selections, partitions, and reductions by key or by segment, on myscan's kernels.
#pragma once

#include <myscan/compat/device_partition.hpp>
#include <myscan/compat/device_reduce.hpp>
#include <myscan/compat/device_scan.hpp>
#include <myscan/compat/device_segmented_reduce.hpp>
#include <myscan/compat/device_segmented_scan.hpp>
#include <myscan/compat/device_select.hpp>
