// Maxima and minima of floats on the GPU.
#include "scans.hpp"

MYSCAN_FLOAT_ENTRIES(maximum)
MYSCAN_FLOAT_ENTRIES(minimum)
