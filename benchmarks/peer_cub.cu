// The shared cases on cub::DeviceScan.
#include <cub/device/device_scan.cuh>

#include "cases.cuh"

namespace bench {
namespace {

const bool registered =
    register_peer("CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION),
                  [](auto c, auto kind, const arena& a) { run_two_phase<cub::DeviceScan>(c, kind, a); });

}  // namespace
}  // namespace bench
