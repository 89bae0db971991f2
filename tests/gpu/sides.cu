// Which side runs a scan, and how a scan on the host keeps its place among a stream's work.
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "../support/hold.cuh"

void sum_without_nvcc(cudaStream_t on, int* data, int size);

using namespace test;

namespace {

constexpr int size = 100'000;

struct fill_ones {
  int* data;
  __device__ void operator()(index_t i) const { data[i] = 1; }
};

struct allocate_in_kernel {
  int** slot;
  __device__ void operator()(index_t /*i*/) const { *slot = static_cast<int*>(malloc(size * sizeof(int))); }
};

template <class Policy, class It>
void sum(const Policy& policy, It first) {
  thrust::inclusive_scan(policy, first, first + size, first);
}

/// Enqueues work that fills `data` with ones, after long enough for the host to get ahead.
void fill_late(cudaStream_t on, std::vector<int>& data) {
  const cudaHostFn_t fill = [](void* target) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::fill_n(static_cast<int*>(target), size, 1);
  };
  std::fill(data.begin(), data.end(), 0);
  check(cudaLaunchHostFunc(on, fill, data.data()));
}

struct pinned_vector : std::vector<int> {
  pinned_vector() : std::vector<int>(::size, 1) { check(cudaHostRegister(data(), ::size * sizeof(int), 0)); }
  ~pinned_vector() { cudaHostUnregister(data()); }
  pinned_vector(const pinned_vector&) = delete;
  pinned_vector& operator=(const pinned_vector&) = delete;
};

}  // namespace

TEST_CASE("memory that a graph allocates is scanned on the GPU, in the capture and after the launch") {
  require_gpu();
  const stream s;
  const gpu_array<int> out(size);
  int* data = nullptr;
  const graph g(s, [&] {
    check(cudaMallocAsync(&data, size * sizeof(int), s));
    for_each_index(s, size, fill_ones{data});
    thrust::inclusive_scan(myscan::par_nosync.on(s), data, data + size, out.begin());
    sum(myscan::par_nosync.on(s), data);
    thrust::inclusive_scan(myscan::par_nosync.on(s), data, data + size, data, ::cuda::maximum<>{});
  });
  g.launch(s);
  thrust::inclusive_scan(myscan::par.on(s), data, data + 3, out.begin());
  REQUIRE(out.read(0, 4) == std::vector{1, 3, 6, 4});
  REQUIRE(out.read().back() == size);
  check(cudaFree(data));
}

// CTest starts a process for each test, so the first scan here is made before CUDA is loaded.
TEST_CASE("a scan on the host does not keep later ones from the GPU") {
  std::vector<int> data(size, 1);
  sum(myscan::par, data.data());
  require_gpu();
  const gpu_array<int> device(std::vector<int>(size, 1));
  sum(myscan::par, device.begin());
  REQUIRE_SAME(device.read(), data);
}

TEST_CASE("a scan on the host follows the earlier work of its stream") {
  require_gpu();
  const stream s;
  std::vector<int> data(size);
  const auto require_order = [](cudaStream_t on, std::vector<int>& items, const std::function<void()>& scan) {
    fill_late(on, items);
    scan();
    check(cudaDeviceSynchronize());
    REQUIRE(items.back() == size);
  };
  require_order(s, data, [&] { sum(myscan::par.on(s), data.begin()); });
  require_order(s, data, [&] { sum(myscan::par_nosync.on(s), data.data()); });
  require_order(s, data, [&] { myscan::scan(thrust::cuda::par.on(s), data.begin(), data.end(), data.begin()); });
  require_order(s, data, [&] {
    data.back() = myscan::offsets(myscan::par.on(s), data.begin(), data.end() - 1, data.begin()) + 1;
  });
  require_order(nullptr, data, [&] { sum(myscan::par.on(cudaStreamLegacy), data.begin()); });
  require_order(nullptr, data, [&] { sum(myscan::par, data.data()); });
  require_order(nullptr, data, [&] { std::async(std::launch::async, [&] { sum(myscan::par, data.data()); }).get(); });
  require_order(s, data, [&] { sum_without_nvcc(s, data.data(), size); });
  const gpu_array<int> device(size);
  REQUIRE_THROWS_AS(sum_without_nvcc(s, device.begin(), size), std::invalid_argument);
  pinned_vector pinned;
  require_order(nullptr, pinned, [&] { sum(myscan::par, pinned.begin()); });
}

TEST_CASE("a host container under a policy with no stream waits for nothing", "[holds]") {
  require_gpu();
  std::vector<int> data(size, 1);
  occupier busy(nullptr, 1);
  sum(myscan::par, data.begin());
  REQUIRE(busy.release());
  REQUIRE(data.back() == size);
}

TEST_CASE("a scan on the host leaves a capture intact, and refuses one whose work could reach its data") {
  require_gpu();
  cudaStream_t blocking = nullptr;
  check(cudaStreamCreate(&blocking));
  const stream other;
  const gpu_array<int> out(size);
  std::vector<std::vector<int>> data(3, std::vector<int>(size, 1));
  pinned_vector pinned;
  const graph g(blocking, [&] {
    sum(myscan::par.on(blocking), data[0].begin());
    sum(myscan::par, data[1].data());
    sum(myscan::par.on(other), data[2].data());
    REQUIRE_THROWS_AS(sum(myscan::par_nosync.on(blocking), pinned.begin()), thrust::system_error);
    REQUIRE_THROWS_AS(sum(myscan::par_nosync, out.begin()), thrust::system_error);
    REQUIRE_THROWS_AS(myscan::offsets(myscan::par.on(blocking), out.begin(), out.end() - 1, out.begin()),
                      thrust::system_error);
    sum(myscan::par_nosync.on(blocking), pinned.data());
  });
  for (const std::vector<int>& scanned : data) REQUIRE(scanned.back() == size);
  REQUIRE(pinned.back() == 1);
  g.launch(blocking);
  check(cudaStreamSynchronize(blocking));
  REQUIRE(pinned.back() == size);
  check(cudaStreamDestroy(blocking));
}

TEST_CASE("a stream's host function can scan host data") {
  require_gpu();
  struct work {
    cudaStream_t on;
    std::vector<int> items[2] = {std::vector<int>(size, 1), std::vector<int>(size, 1)};
  };
  const cudaHostFn_t scan = [](void* argument) {
    work& w = *static_cast<work*>(argument);
    sum(myscan::par.on(w.on), w.items[0].begin());
    sum(myscan::par, w.items[1].data());
  };
  const stream s;
  for (cudaStream_t on : {cudaStream_t{s}, cudaStream_t{nullptr}}) {
    work w{on};
    check(cudaLaunchHostFunc(on, scan, &w));
    check(cudaStreamSynchronize(on));
    REQUIRE((w.items[0].back() == size && w.items[1].back() == size));
  }
}

TEST_CASE("the child of a process that uses CUDA can scan host data") {
  require_gpu();
  const stream s;
  std::vector<int> data(size, 1);
  const pid_t child = fork();
  if (child == 0) {
    sum(myscan::par.on(s), data.data());
    _exit(data.back() == size ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE(status == 0);
}

TEST_CASE("host data can be scanned after a device reset") {
  require_gpu();
  check(cudaFree(nullptr));
  check(cudaDeviceReset());
  std::vector<int> data(size, 1);
  sum(myscan::par, data.data());
  REQUIRE(data.back() == size);
}

TEST_CASE("memory that a kernel got from malloc is device memory") {
  require_gpu();
  const gpu_array<int*> slot(1);
  for_each_index(nullptr, 1, allocate_in_kernel{slot.begin()});
  int* const heap = slot.read()[0];
  for_each_index(nullptr, size, fill_ones{heap});
  const gpu_array<int> out(size);
  sum(myscan::par, heap);
  thrust::inclusive_scan(myscan::par, heap, heap + 3, out.begin());
  REQUIRE(out.read(0, 3) == std::vector{1, 3, 6});
  REQUIRE(thrust::remove(myscan::par, heap, heap + size, 7) == heap + size - 1);

  std::vector<int> host(size);
  REQUIRE_THROWS_AS(thrust::inclusive_scan(myscan::par, host.begin(), host.end(), heap), std::invalid_argument);
  REQUIRE_THROWS_AS(sum_without_nvcc(nullptr, heap, size), std::invalid_argument);
}
