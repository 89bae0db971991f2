// The scratch memory that myscan keeps between calls.
#pragma once

#include <myscan/detail/base/config.hpp>

#if MYSCAN_HAS_KERNELS
#  include <myscan/detail/runtime/exceptions.hpp>
#  include <myscan/detail/runtime/workspace_cache.hpp>
#endif

MYSCAN_BEGIN_NAMESPACE

#if MYSCAN_HAS_KERNELS

/// The bytes of device memory cached for the current device, in all its contexts.
inline std::size_t workspace_bytes() {
  detail::runtime::status result;
  const std::size_t bytes = detail::runtime::workspace_bytes(result);
  detail::runtime::throw_on_error(result);
  return bytes;
}

/// Frees the memory cached for the current device, after waiting for the scans that use it. Later scans allocate again.
inline void release_workspaces() {
  detail::runtime::status result;
  detail::runtime::release_workspaces(result);
  detail::runtime::throw_on_error(result);
}

#elif !MYSCAN_CUDA_SYSTEM

inline std::size_t workspace_bytes() { return 0; }
inline void release_workspaces() {}

#endif

MYSCAN_END_NAMESPACE
