// The shared cases on stock Thrust, which allocates its scratch memory in every call.
#include <thrust/execution_policy.h>

#include "cases.cuh"

namespace bench {
namespace {

const bool registered = register_peer(
    "Thrust", [](auto c, auto kind, const arena& a) { run_thrust(thrust::cuda::par_nosync.on(a.stream), c, kind, a); });

}  // namespace
}  // namespace bench
