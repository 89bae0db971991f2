// Maxima and minima of integers on the GPU.
#include "scans.hpp"

MYSCAN_ENTRY(maximum, int32, int32)
MYSCAN_ENTRY(maximum, int64, int64)
MYSCAN_ENTRY(maximum, uint64, uint64)
MYSCAN_ENTRY(minimum, int32, int32)
MYSCAN_ENTRY(minimum, int64, int64)
MYSCAN_ENTRY(minimum, uint64, uint64)
