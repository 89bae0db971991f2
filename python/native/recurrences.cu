// Linear recurrences on the GPU.
#include "scans.hpp"

MYSCAN_ENTRIES(recurrence)
MYSCAN_ENTRY(absorbing_recurrence, float32, float32)
MYSCAN_ENTRY(absorbing_recurrence, float64, float64)
