// What the benchmark's files share. It names no CCCL type, so they may be built against different versions.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using index_t = std::int64_t;

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

/// The memory of one measurement.
struct arena {
  char* in;
  char* aux;  // keys, flags or offsets
  char* out;
  char* storage;  // for the two-phase interfaces, allocated beforehand
  std::size_t storage_bytes;
  unsigned long long* wrong;
  cudaStream_t stream;
  index_t size;
};

/// Throws if the kernels that verify have found a wrong result.
inline void require_right(const arena& a, const std::string& workload, const std::string& peer) {
  unsigned long long wrong = 0;
  check(cudaMemcpy(&wrong, a.wrong, sizeof wrong, cudaMemcpyDeviceToHost));
  if (wrong != 0) throw std::runtime_error(workload + ": " + std::to_string(wrong) + " wrong results from " + peer);
}

/// Reorders the times. Of an even number, it gives the upper of the middle two.
template <class Iterator>
double median(Iterator first, Iterator last) {
  const Iterator middle = first + (last - first) / 2;
  std::nth_element(first, middle, last);
  return *middle;
}

/// Hands out pieces of one block, allocated beforehand, as a good pool would. They must come back in reverse order.
struct fixed_allocator {
  using value_type = char;
  char* block;
  [[nodiscard]] char* allocate(std::size_t bytes) { return std::exchange(block, block + (bytes + 255) / 256 * 256); }
  void deallocate(char* piece, std::size_t /*bytes*/) { block = piece; }
};

using step = std::function<void(const arena&)>;

struct workload {
  std::string name;
  int value_bytes;     // of the wider of input and output, or of keys that are far wider
  double moved_bytes;  // per item: what must be read and written
  step fill;           // writes the input
  step reset;          // undoes a run, so that a result is never one left over
  step verify;         // adds the number of wrong results to `wrong`
  index_t granularity = 1;
  bool in_place = false;  // then it needs a reset before each call
};

/// What a peer throws if it has no call for a case.
struct not_offered : std::exception {};

struct runner {
  std::string workload;
  std::string peer;
  step run;
};

inline std::vector<workload>& workloads() {
  static std::vector<workload> all;
  return all;
}

inline std::vector<runner>& runners() {
  static std::vector<runner> all;
  return all;
}

struct measurement {
  std::string workload;
  std::string peer;
  index_t size;
  double microseconds;
  double bytes;
  double baseline_microseconds;  // a copy of as many bytes, or what a wall time is compared with
};

/// Wall times of whole calls, beside an empty kernel and a synchronize.
std::vector<measurement> measure_calls(const arena& memory);

/// Wall times of a scan beside another kernel and of a kernel beside a scan, against those of each alone.
std::vector<measurement> measure_sharing(const arena& memory);

/// Wall times of the host fallback on columns, beside a loop over rows.
std::vector<measurement> measure_host_columns(const arena& memory);

}  // namespace bench
