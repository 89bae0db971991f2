// Sums on the GPU.
#include "scans.hpp"

MYSCAN_ENTRIES(sum)
MYSCAN_ENTRY(sum, int32, int32)
