// The programs' calls on myscan.
#include <myscan/myscan.hpp>

#include "programs.cuh"

namespace bench {
namespace {

const bool registered = register_program_peer("myscan", [](const arena& a) {
  const auto policy = myscan::par_nosync.on(a.stream);
  return thrust_calls<decltype(policy)>{policy, a.size};
});

}  // namespace
}  // namespace bench
