// A barrier in shared memory that some warps arrive at and others wait for. Needs sm_80.
#pragma once

#include <cuda/ptx>
#include <nv/target>

#include <myscan/detail/base/tuning.hpp>

MYSCAN_BEGIN_NAMESPACE
namespace detail::device {

class mbarrier {
 public:
  MYSCAN_DEVICE void init([[maybe_unused]] unsigned arrivals) {
    NV_IF_TARGET(NV_PROVIDES_SM_80, (::cuda::ptx::mbarrier_init(&state_, arrivals);))
  }

  MYSCAN_DEVICE void arrive() { NV_IF_TARGET(NV_PROVIDES_SM_80, (::cuda::ptx::mbarrier_arrive(&state_);)) }

  /// Arrives once a bulk copy from global to shared memory is complete. Needs sm_90, and multiples of 16 bytes.
  MYSCAN_DEVICE void arrive_after_copy([[maybe_unused]] void* to, [[maybe_unused]] const void* from,
                                       [[maybe_unused]] unsigned bytes) {
    namespace ptx = ::cuda::ptx;
#if __cccl_ptx_isa >= 860
    [[maybe_unused]] constexpr ptx::space_shared_t target_space{};
#else
    [[maybe_unused]] constexpr ptx::space_cluster_t target_space{};  // the only form there; slow on sm_120
#endif
    NV_IF_TARGET(NV_PROVIDES_SM_90, (ptx::fence_proxy_async(ptx::space_shared); ptx::mbarrier_arrive_expect_tx(
                                         ptx::sem_release, ptx::scope_cta, ptx::space_shared, &state_, bytes);
                                     ptx::cp_async_bulk(target_space, ptx::space_global, to, from, bytes, &state_);))
  }

  /// Waits for the end of the latest phase with this parity. On a fresh barrier, parity 1 has ended.
  MYSCAN_DEVICE void wait(unsigned parity) {
    while (!has_ended(parity)) {
      // From sm_90 the test itself suspends the thread.
      NV_IF_TARGET(NV_PROVIDES_SM_90, (), (NV_IF_TARGET(NV_PROVIDES_SM_80, (__nanosleep(schedule::barrier_pause_ns);))))
    }
  }

 private:
  MYSCAN_DEVICE bool has_ended([[maybe_unused]] unsigned parity) {
    static_cast<void>(&state_);  // which nothing else uses in the host's pass
    NV_DISPATCH_TARGET(NV_PROVIDES_SM_90, (return ::cuda::ptx::mbarrier_try_wait_parity(&state_, parity);),
                       NV_PROVIDES_SM_80, (return ::cuda::ptx::mbarrier_test_wait_parity(&state_, parity);),
                       NV_ANY_TARGET, (return true;))
  }

  cstd::uint64_t state_;
};

}  // namespace detail::device
MYSCAN_END_NAMESPACE
