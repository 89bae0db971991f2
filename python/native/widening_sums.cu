// The usual promotions, which would otherwise cost a pass to convert the items.
#include "scans.hpp"

MYSCAN_ENTRY(sum, bool, int64)
MYSCAN_ENTRY(sum, uint8, int64)
MYSCAN_ENTRY(sum, int32, int64)
MYSCAN_ENTRY(sum, float16, float32)
MYSCAN_ENTRY(sum, bfloat16, float32)
