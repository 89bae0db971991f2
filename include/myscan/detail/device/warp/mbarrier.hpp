// A barrier in shared memory that some warps arrive at and others wait for. Needs sm_80.
#pragma once

#include <cuda/ptx>
#include <nv/target>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::gpu {

class mbarrier {
 public:
  MYSCAN_DEVICE void init([[maybe_unused]] unsigned arrivals) {
    NV_IF_TARGET(NV_PROVIDES_SM_80, (::cuda::ptx::mbarrier_init(&state_, arrivals);))
    NV_IF_TARGET(NV_PROVIDES_SM_90, (::cuda::ptx::fence_proxy_async(::cuda::ptx::space_shared);))
  }

  MYSCAN_DEVICE void arrive() { NV_IF_TARGET(NV_PROVIDES_SM_80, (::cuda::ptx::mbarrier_arrive(&state_);)) }

  /// Arrives once a bulk copy from global to shared memory is complete. Needs sm_90, and multiples of 16 bytes.
  MYSCAN_DEVICE void arrive_after_copy([[maybe_unused]] void* to, [[maybe_unused]] const void* from,
                                       [[maybe_unused]] unsigned bytes) {
    namespace ptx = ::cuda::ptx;
    NV_IF_TARGET(NV_PROVIDES_SM_90,
                 (ptx::fence_proxy_async(ptx::space_shared);
                  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &state_, bytes);
                  ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, &state_);))
  }

  /// Waits for the end of the latest phase with this parity. On a fresh barrier, parity 1 has ended.
  MYSCAN_DEVICE void wait(unsigned parity) {
    while (!has_ended(parity)) {
      // From sm_90 the test itself suspends the thread.
      NV_IF_TARGET(NV_PROVIDES_SM_90, (), (NV_IF_TARGET(NV_PROVIDES_SM_80, (__nanosleep(40);))))
    }
  }

 private:
  MYSCAN_DEVICE bool has_ended([[maybe_unused]] unsigned parity) {
    NV_DISPATCH_TARGET(NV_PROVIDES_SM_90, (return ::cuda::ptx::mbarrier_try_wait_parity(&state_, parity);),
                       NV_PROVIDES_SM_80, (return ::cuda::ptx::mbarrier_test_wait_parity(&state_, parity);),
                       NV_ANY_TARGET, (return true;))
  }

  std::uint64_t state_;
};

}  // namespace detail::gpu
MYSCAN_END_NAMESPACE
