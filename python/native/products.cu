// Products on the GPU, and sums of exponentials.
#include "scans.hpp"

MYSCAN_ENTRIES(product)
MYSCAN_WIDE_FLOAT_ENTRIES(absorbing_product)
MYSCAN_FLOAT_ENTRIES(log_sum_exp)
