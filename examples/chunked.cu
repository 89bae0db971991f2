// Scans an array that is larger than its device buffers. Chunks take turns on three streams, so one is uploaded and
// one downloaded while another is scanned. The running total never leaves the GPU.
#include <thrust/device_vector.h>

#include <algorithm>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool scan_in_chunks() {
  using item = std::int64_t;
  constexpr item size = 10'000'019;
  constexpr item chunk = 1 << 20;
  constexpr int lanes = 3;

  item* host = nullptr;
  check(cudaMallocHost(&host, size * sizeof(item)));
  for (item i = 0; i < size; ++i) host[i] = 2 * i + 1;

  thrust::device_vector<item> buffers(lanes * chunk);
  thrust::device_vector<item> carry(1, 0);
  cudaStream_t streams[lanes];
  for (cudaStream_t& stream : streams) check(cudaStreamCreate(&stream));
  cudaEvent_t carried = nullptr;
  check(cudaEventCreateWithFlags(&carried, cudaEventDisableTiming));

  for (item start = 0; start < size; start += chunk) {
    const item count = std::min(chunk, size - start);
    cudaStream_t stream = streams[start / chunk % lanes];
    item* const buffer = buffers.data().get() + start / chunk % lanes * chunk;

    check(cudaMemcpyAsync(buffer, host + start, count * sizeof(item), cudaMemcpyDefault, stream));
    check(cudaStreamWaitEvent(stream, carried));
    myscan::scan(myscan::par_nosync.on(stream), buffer, buffer + count, buffer, myscan::init_from(carry.begin()),
                 myscan::total_to(carry.begin()));
    check(cudaEventRecord(carried, stream));
    check(cudaMemcpyAsync(host + start, buffer, count * sizeof(item), cudaMemcpyDefault, stream));
  }
  check(cudaDeviceSynchronize());

  // Odd numbers add up to squares.
  bool right = carry[0] == size * size;
  for (item i = 0; i < size; ++i) right &= host[i] == (i + 1) * (i + 1);
  for (cudaStream_t stream : streams) check(cudaStreamDestroy(stream));
  check(cudaEventDestroy(carried));
  check(cudaFreeHost(host));
  return right;
}

int main() { return report_on_gpu(scan_in_chunks); }
