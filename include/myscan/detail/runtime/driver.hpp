// The CUDA driver, if the process has started it. Unlike the runtime, it can be asked without starting CUDA, and from a
// program that links neither.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include <myscan/detail/base/config.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

// The start of `dl_phdr_info`, and `dl_iterate_phdr`: <link.h> would bring thousands of macros into the user's code.
struct loaded_object {
  void* address;
  const char* path;
  const void* headers;
  unsigned short header_count;
  unsigned long long loads;  // of all objects, since the process began
};
__attribute__((visibility("default"))) int find_loaded_object(int (*test)(loaded_object*, std::size_t, void*),
                                                              void* context) __asm__("dl_iterate_phdr");

class driver {
 public:
  /// Null until something has started CUDA, and in a forked child, which cannot use it.
  static const driver* if_started() {
    const driver* const cu = if_loaded();
    CUcontext current = nullptr;
    return cu != nullptr && cu->current_context(&current) == CUDA_SUCCESS ? cu : nullptr;
  }

  decltype(&cuCtxGetCurrent) current_context;
  decltype(&cuCtxGetId) context_id;
  decltype(&cuCtxPushCurrent) push_context;
  decltype(&cuCtxPopCurrent) pop_context;
  decltype(&cuDevicePrimaryCtxGetState) primary_context_state;
  decltype(&cuDevicePrimaryCtxRetain) retain_primary_context;
  decltype(&cuDevicePrimaryCtxRelease) release_primary_context;
  decltype(&cuFuncSetAttribute)
      set_kernel_attribute;  // the runtime's would clear an error that the caller left pending
  decltype(&cuPointerGetAttributes) pointer_attributes;
  decltype(&cuStreamIsCapturing) is_capturing;
  decltype(&cuStreamSynchronize) synchronize;
  decltype(&cuThreadExchangeStreamCaptureMode) exchange_capture_mode;

  /// The context that owns a stream's memory and events. For a green context, that is the primary one.
  CUresult context_of(CUstream stream, CUcontext* context) const {
    void* green = nullptr;
    return context_or_green_ != nullptr ? context_or_green_(stream, context, &green) : context_(stream, context);
  }

 private:
  explicit driver(void* library) {
    const auto find = [&](auto& function, const char* name) {
      function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
    };
    find(current_context, "cuCtxGetCurrent");
    find(context_id, "cuCtxGetId");
    find(push_context, "cuCtxPushCurrent_v2");
    find(pop_context, "cuCtxPopCurrent_v2");
    find(primary_context_state, "cuDevicePrimaryCtxGetState");
    find(retain_primary_context, "cuDevicePrimaryCtxRetain");
    find(release_primary_context, "cuDevicePrimaryCtxRelease_v2");
    find(set_kernel_attribute, "cuFuncSetAttribute");
    find(pointer_attributes, "cuPointerGetAttributes");
    find(is_capturing, "cuStreamIsCapturing");
    find(synchronize, "cuStreamSynchronize");
    find(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
    find(context_, "cuStreamGetCtx");
    find(context_or_green_, "cuStreamGetCtx_v2");
  }

  /// A `dlopen` that fails searches the disk, which takes longer than a short scan on the host. So does a search of the
  /// loaded objects, which is therefore repeated only after a load.
  static bool may_be_loaded() {
    static std::atomic<unsigned long long> searched_at{0};
    const auto test = [](loaded_object* object, std::size_t /*size*/, void* loads) {
      if (object->loads == searched_at.load(std::memory_order_relaxed)) return -1;
      *static_cast<unsigned long long*>(loads) = object->loads;
      return std::strstr(object->path, "libcuda.so") != nullptr ? 1 : 0;
    };
    unsigned long long loads = 0;
    const int found = runtime::find_loaded_object(test, &loads);
    if (found == 0) searched_at.store(loads, std::memory_order_relaxed);
    return found > 0;
  }

  static const driver* if_loaded() {
    static std::atomic<const driver*> found{nullptr};
    if (const driver* const known = found.load(std::memory_order_acquire)) return known;

    void* const library = may_be_loaded() ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) return nullptr;
    static const driver loaded(library);
    found.store(&loaded, std::memory_order_release);
    return &loaded;
  }

  CUresult (*context_)(CUstream, CUcontext*);
  CUresult (*context_or_green_)(CUstream, CUcontext*, void**);  // since driver 555
};

/// Makes a context current for as long as this object lives, unless it is null or current already.
class context_scope {
 public:
  context_scope(const driver& cu, CUcontext context) {
    CUcontext current = nullptr;
    cu.current_context(&current);
    if (context != nullptr && context != current && cu.push_context(context) == CUDA_SUCCESS) pushed_ = &cu;
  }

  ~context_scope() {
    CUcontext popped = nullptr;
    if (pushed_ != nullptr) pushed_->pop_context(&popped);
  }

  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

 private:
  const driver* pushed_ = nullptr;
};

/// Allows allocations, event queries and waits while some other stream is being captured.
class relaxed_capture_mode {
 public:
  explicit relaxed_capture_mode(const driver& cu) : cu_(cu) { cu_.exchange_capture_mode(&mode_); }
  ~relaxed_capture_mode() { cu_.exchange_capture_mode(&mode_); }
  relaxed_capture_mode(const relaxed_capture_mode&) = delete;
  relaxed_capture_mode& operator=(const relaxed_capture_mode&) = delete;

 private:
  const driver& cu_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

MYSCAN_END_HOST_LAYER
