// Linear recurrences on the GPU.
#include "scans.hpp"

MYSCAN_ENTRIES(recurrence)
MYSCAN_WIDE_FLOAT_ENTRIES(absorbing_recurrence)
