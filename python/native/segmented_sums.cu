// Sums of segments on the GPU.
#include "scans.hpp"

MYSCAN_ENTRIES(segmented_sum)
