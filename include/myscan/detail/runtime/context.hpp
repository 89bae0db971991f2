// The context in which a call works: its stream's, as for the runtime's launches, whichever is current.
#pragma once

#include <optional>

#include <myscan/detail/runtime/process_state.hpp>
#include <myscan/detail/runtime/queries.hpp>
#include <myscan/detail/runtime/status.hpp>

MYSCAN_BEGIN_HOST_LAYER(runtime)

/// Starts CUDA, and keeps the stream's context current for as long as it lives. Of no use if `result` is then a
/// failure.
class stream_context {
 public:
  stream_context(cudaStream_t on, status& result) : stream(on) {
    // This comes first: during a capture, other questions about a stream can spoil it.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (!result.check("query the stream", cudaStreamIsCapturing(stream, &capture))) return;
    capturing = capture != cudaStreamCaptureStatusNone;

    const char* const step = "identify the CUDA context";
    cu = driver::if_started();
    if (cu == nullptr) {
      result.check(step, cudaErrorInitializationError);
    } else if (result.check(step, cu->context_of(stream, &handle)) && result.check(step, cu->context_id(handle, &id))) {
      // What a default stream means depends on the current context, which may be a green one.
      if (!runtime::is_default_stream(stream)) scope_.emplace(*cu, handle);
    }
  }

  cudaStream_t stream;
  bool capturing = false;
  const driver* cu = nullptr;
  CUcontext handle = nullptr;
  unsigned long long id = 0;  // unique for the life of the process, so it changes when the device is reset

 private:
  std::optional<context_scope> scope_;
};

/// An attribute of the current device, or 0 after a failure.
inline int device_attribute(cudaDeviceAttr attribute, status& result) {
  int device = 0;
  int value = 0;
  if (result.ok() && result.check("query the device", cudaGetDevice(&device))) {
    result.check("query the device", cudaDeviceGetAttribute(&value, attribute, device));
  }
  return value;
}

/// What the current device's memory can move in a cycle of an SM's clock, or 0 if it does not say. CUDA is slow to
/// report clocks, so a context asks once.
inline double bytes_per_cycle(const stream_context& context, status& result) {
  static process::registry<unsigned long long, double> asked;
  if (const double* const known = asked.find(context.id)) return *known;
  const double bus_bytes = runtime::device_attribute(cudaDevAttrGlobalMemoryBusWidth, result) / 8.0;
  const double transfers = 2.0 * runtime::device_attribute(cudaDevAttrMemoryClockRate, result);
  const int cycles = runtime::device_attribute(cudaDevAttrClockRate, result);
  return result.ok() ? asked.add(context.id, cycles > 0 ? bus_bytes * transfers / cycles : 0.0) : 0;
}

MYSCAN_END_HOST_LAYER
