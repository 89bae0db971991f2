// What a call may ask of CUDA before it knows that it will use the GPU. None of it starts CUDA or disturbs a capture.
#pragma once

#include <sys/syscall.h>

#include <cerrno>
#include <cstdint>

#include <myscan/detail/runtime/driver.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

// `syscall`: <unistd.h> would bring names such as `read` and `sync` into the user's code.
__attribute__((visibility("default"))) long system_call(long number, ...) __asm__("syscall");

/// Whether the process has memory that it can read at `address`. The request moves no waiter, and only compares a word.
inline bool host_can_read(const void* address) {
  constexpr long compare_and_requeue = 4 | 128;  // FUTEX_CMP_REQUEUE_PRIVATE
  const std::uintptr_t word = reinterpret_cast<std::uintptr_t>(address) / sizeof(int) * sizeof(int);
  const int earlier = errno;
  const bool faults =
      runtime::system_call(SYS_futex, word, compare_and_requeue, 0L, 0L, word, 0L) < 0 && errno == EFAULT;
  errno = earlier;
  return !faults;
}

enum class memory_kind {
  pageable,  // ordinary host memory
  device,
  shared,  // pinned or managed, which suit the host and the GPU
};

inline memory_kind kind_of_memory(const driver* cu, const void* address) {
  if (cu == nullptr || address == nullptr) return memory_kind::pageable;
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* values[] = {&type, &managed};
  // An error comes up again at the launch, which reports it.
  if (cu->pointer_attributes(2, names, values, reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS) {
    return memory_kind::shared;
  }
  // The driver knows neither what a kernel got from malloc, nor the allocations of a graph before its launch.
  if (type == 0) return runtime::host_can_read(address) ? memory_kind::pageable : memory_kind::device;
  return type == CU_MEMORYTYPE_DEVICE && managed == 0 ? memory_kind::device : memory_kind::shared;
}

/// A number that no other allocation of the process ever has, or 0 if there is none at `address`.
inline unsigned long long allocation_id(const driver& cu, const void* address) {
  unsigned long long id = 0;
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* value = &id;
  cu.pointer_attributes(1, &name, &value, reinterpret_cast<CUdeviceptr>(address));
  return id;
}

/// The address that an array at `address` cannot reach past. Mappings and registered ranges give none, since several
/// may make up one array.
inline std::uintptr_t end_of_allocation(const driver* cu, const void* address) {
  unsigned from_malloc = 0;
  unsigned managed = 0;
  CUmemoryPool pool = nullptr;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* values[] = {&from_malloc, &managed, static_cast<void*>(&pool), &start, &bytes};
  const bool answered =
      cu != nullptr && cu->pointer_attributes(5, names, values, reinterpret_cast<CUdeviceptr>(address)) == CUDA_SUCCESS;
  return answered && (from_malloc != 0 || managed != 0 || pool != nullptr) ? start + bytes : UINTPTR_MAX;
}

/// Names the default stream, since what null means differs from file to file.
inline CUstream explicit_stream(CUstream stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return stream != nullptr ? stream : CU_STREAM_PER_THREAD;
#else
  return stream != nullptr ? stream : CU_STREAM_LEGACY;
#endif
}

inline bool is_default_stream(CUstream stream) { return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD; }

inline bool is_capturing(const driver* cu, CUstream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  return cu != nullptr && cu->is_capturing(stream, &capture) == CUDA_SUCCESS &&
         capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// Waits for the work on a stream that is not being captured, if it can have any.
inline CUresult wait_for(const driver& cu, CUstream stream) {
  // In a thread with no context, the runtime takes a default stream to be the first device's.
  CUcontext current = nullptr;
  CUcontext primary = nullptr;
  unsigned flags = 0;
  int active = 0;
  cu.current_context(&current);
  if (current == nullptr && runtime::is_default_stream(stream)) cu.primary_context_state(0, &flags, &active);
  if (active != 0) cu.retain_primary_context(&primary, 0);

  CUresult result = CUDA_SUCCESS;
  {
    const context_scope scope(cu, primary);
    const relaxed_capture_mode relaxed(cu);
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    // This fails if there is no live context, or for the legacy stream while a stream that it orders is captured.
    if (cu.is_capturing(stream, &capture) == CUDA_SUCCESS) result = cu.synchronize(stream);
  }
  if (primary != nullptr) cu.release_primary_context(0);
  return result == CUDA_ERROR_NOT_PERMITTED ? CUDA_SUCCESS : result;  // a stream's host function cannot wait
}

MYSCAN_END_HOST_LAYER
