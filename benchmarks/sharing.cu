// How long a scan waits for other work on the GPU, and how long other work waits for a scan.
#include <thrust/device_vector.h>
#include <thrust/fill.h>

#include <algorithm>
#include <chrono>
#include <cuda/std/chrono>

#include <myscan/myscan.hpp>

#include "data.cuh"

namespace bench {
namespace {

using action = std::function<void()>;

__global__ void resident_kernel(int microseconds) {
  using clock = ::cuda::std::chrono::system_clock;
  for (const auto end = clock::now() + ::cuda::std::chrono::microseconds(microseconds); clock::now() < end;) {
    __nanosleep(1000);
  }
}

template <class T>
struct verify_count {
  const T* data;
  unsigned long long* wrong;
  __device__ void operator()(index_t i) const {
    if (data[i] != static_cast<T>(i + 1)) atomicAdd(wrong, 1);
  }
};

/// The wall time in microseconds of what `enqueue` puts on `stream`, once `neighbour` has had time to start. Each run
/// begins with `reset`, on an idle GPU.
double time_beside(const action& reset, const action& neighbour, cudaStream_t stream, const action& enqueue) {
  using clock = std::chrono::steady_clock;
  std::vector<double> times(4);
  for (double& microseconds : times) {
    reset();
    check(cudaDeviceSynchronize());
    neighbour();
    // A sleep could outlast the neighbour.
    for (const auto end = clock::now() + std::chrono::microseconds(500); clock::now() < end;) {
    }
    const auto start = clock::now();
    enqueue();
    check(cudaStreamSynchronize(stream));
    microseconds = std::chrono::duration<double, std::micro>(clock::now() - start).count();
    check(cudaDeviceSynchronize());
  }
  return median(times.begin() + 1, times.end());  // the first run is the warm-up
}

/// A kernel that is not a scan, with a stream of its own.
struct other_kernel {
  cudaStream_t stream;
  int blocks;
  int threads;
  int shared_kib;
  int microseconds;

  void operator()() const {
    resident_kernel<<<blocks, threads, shared_kib << 10, stream>>>(microseconds);
    check(cudaGetLastError());
  }
};

enum class timed : std::uint8_t { scan, other_kernel };

/// Sums `size` ones in place beside `other`, with each peer. The baseline is the timed work alone.
template <class T>
void measure_pair(const arena& a, const std::string& name, T* data, index_t size, const other_kernel& other,
                  timed which, std::vector<measurement>& results) {
  const action reset = [&] { thrust::fill_n(thrust::cuda::par.on(a.stream), data, size, T{1}); };
  const auto record = [&](const char* peer, const auto& policy) {
    const action scan = [&] { thrust::inclusive_scan(policy, data, data + size, data); };
    const auto time = [&](const action& neighbour) {
      return which == timed::scan ? time_beside(reset, neighbour, a.stream, scan)
                                  : time_beside(reset, neighbour, other.stream, other);
    };
    const double alone = time([] {});
    const double beside = time(which == timed::scan ? action(other) : scan);
    results.push_back({name, peer, size, beside, 2.0 * sizeof(T) * static_cast<double>(size), alone});
    for_each_index(a, size, verify_count<T>{data, a.wrong});
    require_right(a, name, peer);
  };
  fixed_allocator allocator{a.storage};  // or stock Thrust would wait for the neighbour in cudaFree
  record("myscan", myscan::par_nosync(allocator).on(a.stream));
  record("myscan yielding", myscan::par_nosync(allocator).yielding().on(a.stream));
  record("Thrust", thrust::cuda::par_nosync(allocator).on(a.stream));
}

}  // namespace

std::vector<measurement> measure_sharing(const arena& a) {
  int sms = 0;
  int highest = 0;
  cudaStream_t ordinary = nullptr;
  cudaStream_t urgent = nullptr;
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  check(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
  check(cudaStreamCreateWithFlags(&ordinary, cudaStreamNonBlocking));
  check(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, highest));
  std::vector<measurement> results;

  const auto survey = [&](const std::string& type, auto* data) {
    for (const int threads : {32, 128, 256, 512}) {
      for (const int kib : {0, 1, 2, 4, 8, 16, 24, 32, 47}) {
        const std::string name =
            "sharing/" + type + "/" + std::to_string(threads) + "-threads-" + std::to_string(kib) + "-KiB";
        measure_pair(a, name, data, (16 << 20) / sizeof *data, {ordinary, sms, threads, kib, 10'000}, timed::scan,
                     results);
      }
    }
  };
  survey("u8", as<std::uint8_t>(a.out));
  survey("u32", as<unsigned>(a.out));
  survey("f32", as<float>(a.out));
  survey("f64", as<double>(a.out));

  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  const auto large = static_cast<index_t>(std::min(std::size_t{8} << 30, free_bytes / 2) / sizeof(unsigned));
  thrust::device_vector<unsigned> data(large);
  measure_pair(a, "sharing/high-priority", data.data().get(), large, {urgent, 1, 256, 32, 0}, timed::other_kernel,
               results);
  measure_pair(a, "sharing/high-priority-on-every-SM", data.data().get(), large, {urgent, sms, 256, 32, 0},
               timed::other_kernel, results);

  check(cudaStreamDestroy(ordinary));
  check(cudaStreamDestroy(urgent));
  return results;
}

}  // namespace bench
