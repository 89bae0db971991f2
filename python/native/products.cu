// Products on the GPU, and sums of exponentials.
#include "scans.hpp"

MYSCAN_ENTRIES(product)
MYSCAN_ENTRY(absorbing_product, float32, float32)
MYSCAN_ENTRY(absorbing_product, float64, float64)
MYSCAN_FLOAT_ENTRIES(log_sum_exp)
