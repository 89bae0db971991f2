// The scans for the CPU.
#include "scans.hpp"

MYSCAN_ENTRIES(sum)
MYSCAN_ENTRIES(product)
MYSCAN_ENTRY(absorbing_product, float32, float32)
MYSCAN_ENTRY(absorbing_product, float64, float64)
MYSCAN_ENTRIES(segmented_sum)
MYSCAN_ENTRIES(recurrence)
MYSCAN_ENTRY(absorbing_recurrence, float32, float32)
MYSCAN_ENTRY(absorbing_recurrence, float64, float64)
MYSCAN_ENTRIES(maximum)
MYSCAN_ENTRIES(minimum)
MYSCAN_ENTRY(maximum, uint64, uint64)
MYSCAN_ENTRY(minimum, uint64, uint64)
MYSCAN_FLOAT_ENTRIES(log_sum_exp)
