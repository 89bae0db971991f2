// Shows scans as ranges in profilers. The switches that turn off CUB's ranges turn off these too.
#pragma once

#include <myscan/detail/base/config.hpp>

#if __has_include(<nvtx3/nvToolsExt.h>) && !defined(NVTX_DISABLE) && !defined(CCCL_DISABLE_NVTX)
#  include <nvtx3/nvToolsExt.h>
#  define MYSCAN_HAS_NVTX 1
#else
#  define MYSCAN_HAS_NVTX 0
#endif

MYSCAN_BEGIN_HOST_LAYER(runtime)

#if MYSCAN_HAS_NVTX
class nvtx_range {
 public:
  explicit nvtx_range(const char* name) {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &attributes);
  }
  ~nvtx_range() { nvtxDomainRangePop(domain()); }
  nvtx_range(const nvtx_range&) = delete;
  nvtx_range& operator=(const nvtx_range&) = delete;

 private:
  static nvtxDomainHandle_t domain() {
    static auto* const handle = nvtxDomainCreateA("myscan");
    return handle;
  }
};
#else
struct nvtx_range {
  explicit nvtx_range(const char* /*name*/) {}
};
#endif

MYSCAN_END_HOST_LAYER
