// The scratch memory that myscan keeps between calls.
#pragma once

#include <myscan/detail/base/config.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/runtime/workspace_cache.hpp>
#endif

MYSCAN_BEGIN_NAMESPACE

#if MYSCAN_HAS_KERNELS

/// The bytes of device memory cached for the current device.
inline std::size_t workspace_bytes() {
  runtime_detail::status result;
  auto* const cache = runtime_detail::workspace_cache::current_if_used(result);
  result.throw_on_error();
  return cache != nullptr ? cache->bytes() : 0;
}

/// Frees the memory cached for the current device, after waiting for the scans that use it. Later scans allocate again.
inline void release_workspaces() {
  runtime_detail::status result;
  if (auto* const cache = runtime_detail::workspace_cache::current_if_used(result)) cache->release(result);
  result.throw_on_error();
}

#elif !MYSCAN_CUDA_SYSTEM

inline std::size_t workspace_bytes() { return 0; }
inline void release_workspaces() {}

#endif

MYSCAN_END_NAMESPACE
