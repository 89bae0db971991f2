// Linear recurrences on the GPU.
#include "scans.hpp"

MYSCAN_ENTRIES(recurrence)
