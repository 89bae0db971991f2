// The scans for the CPU.
#include "scans.hpp"

MYSCAN_ENTRIES(sum)
MYSCAN_ENTRIES(product)
MYSCAN_WIDE_FLOAT_ENTRIES(absorbing_product)
MYSCAN_ENTRIES(segmented_sum)
MYSCAN_ENTRIES(recurrence)
MYSCAN_WIDE_FLOAT_ENTRIES(absorbing_recurrence)
MYSCAN_ENTRIES(maximum)
MYSCAN_ENTRIES(minimum)
MYSCAN_ENTRY(maximum, uint64, uint64)
MYSCAN_ENTRY(minimum, uint64, uint64)
MYSCAN_FLOAT_ENTRIES(log_sum_exp)
