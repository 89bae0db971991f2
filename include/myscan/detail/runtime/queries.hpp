// What a call may ask of CUDA before it knows that it will use the GPU. None of it starts CUDA or disturbs a capture.
#pragma once

#include <myscan/detail/runtime/driver.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

enum class memory_kind {
  unknown,  // ordinary host memory, or an allocation in a graph that has not been launched
  device,
  shared,  // pinned or managed, which suit both sides
};

inline memory_kind kind_of_memory(const driver* cu, const void* address) {
  if (cu == nullptr) return memory_kind::unknown;
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* values[] = {&type, &managed};
  // An error comes up again at the launch, which reports it.
  if (cu->pointer_attributes(2, names, values, reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS) {
    return memory_kind::shared;
  }
  if (type == 0) return memory_kind::unknown;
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
