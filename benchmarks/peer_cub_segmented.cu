// The segmented cases on cub::DeviceSegmentedScan, which came with CCCL 3.3.
#include <cub/version.cuh>

#if CUB_VERSION >= 300300
#  include <cub/device/device_segmented_scan.cuh>

#  include "segmented.cuh"

namespace bench {
namespace {

const bool registered = register_segmented_peer<cub::DeviceSegmentedScan>("CUB " + std::to_string(CUB_MAJOR_VERSION) +
                                                                          "." + std::to_string(CUB_MINOR_VERSION));

}  // namespace
}  // namespace bench
#endif
