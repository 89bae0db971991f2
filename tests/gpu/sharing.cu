// Calls beside other kernels: they finish beside resident ones, and let urgent ones in.
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "../support/hold.cuh"
#include "../support/selections.hpp"
#include "../support/workload.cuh"

using namespace test;

namespace {

template <int Words>
struct word_row {
  unsigned words[Words];

  __host__ __device__ word_row operator+(word_row other) const {
    for (int i = 0; i < Words; ++i) other.words[i] += words[i];
    return other;
  }
  __host__ __device__ bool operator==(const word_row& other) const { return words[0] == other.words[0]; }
};

struct write_sparse_words {
  unsigned* words;
  __device__ void operator()(index_t i) const { words[i] = noise(i) % 8 == 0 ? noise(i + 1) % 7 : 0; }
};

constexpr index_t digest_words = 16384;

struct add_to_digest {
  const unsigned* words;
  unsigned* digest;
  __device__ void operator()(index_t i) const {
    atomicAdd(digest + i % digest_words, words[i] * static_cast<unsigned>(noise(i) | 1));
  }
};

/// Arrays that calls take as any type, and a stream for them.
class neighbourhood {
 public:
  static constexpr index_t most_bytes = index_t{48} << 20;  // several waves of tiles

  stream on;
  index_t bytes = most_bytes;

  template <class T>
  [[nodiscard]] T* array(int number) const {
    return reinterpret_cast<T*>(words_.begin() + number * array_words);
  }
  template <class T>
  [[nodiscard]] index_t size() const {
    return bytes / index_t{sizeof(T)};
  }
  [[nodiscard]] auto policy() const { return myscan::par.on(on); }

  /// Calls one of CUB's forms, with enough storage.
  void with_storage(const std::function<cudaError_t(void*, std::size_t&)>& call) const {
    auto room = static_cast<std::size_t>(storage_.end() - storage_.begin());
    check(call(storage_.begin(), room));
  }

  /// Of all the arrays, which start with the same contents for each call.
  [[nodiscard]] std::vector<unsigned> digest_after(const std::function<void()>& call) const {
    check(cudaMemsetAsync(digest_.begin(), 0, digest_words * sizeof(unsigned), on));
    for (int i = 0; i < 4; ++i) for_each_index(on, size<unsigned>(), write_sparse_words{array<unsigned>(i)});
    call();
    for (int i = 0; i < 4; ++i)
      for_each_index(on, size<unsigned>(), add_to_digest{array<unsigned>(i), digest_.begin()});
    check(cudaStreamSynchronize(on));
    return digest_.read();
  }

 private:
  static constexpr index_t array_words = most_bytes / 4;

  gpu_array<unsigned> words_{4 * array_words};
  gpu_array<unsigned> digest_{digest_words};
  gpu_array<char> storage_{index_t{8} << 20};
};

/// Requires `call` to finish, with the results that it has alone, beside each kind of kernel with a block on every
/// SM.
void require_good_neighbour(neighbourhood& n, const std::string& name, const std::function<void()>& call) {
  const stream held;
  for (const index_t length : {index_t{4096}, index_t{1} << 20, neighbourhood::most_bytes}) {
    n.bytes = length;
    const std::vector<unsigned> alone = n.digest_after(call);  // loads the kernels
    for (const int threads : {32, 256, 512}) {
      for (const int kib : {8, 20, 47}) {
        CAPTURE(name, length, threads, kib);
        occupier others(held, device_attribute(cudaDevAttrMultiProcessorCount), threads, kib * 1024);
        const std::vector<unsigned> beside = n.digest_after(call);
        REQUIRE(others.release());
        REQUIRE_SAME(beside, alone);
      }
    }
  }
}

template <class T>
void require_polite_scans(neighbourhood& n) {
  T* const in = n.array<T>(0);
  T* const out = n.array<T>(1);
  const std::string type = " of " + std::to_string(sizeof(T)) + " bytes";
  require_good_neighbour(n, "scan" + type, [&] { thrust::inclusive_scan(n.policy(), in, in + n.size<T>(), out); });
  require_good_neighbour(n, "scan by key" + type, [&] {
    const char* const keys = n.array<char>(2);
    thrust::inclusive_scan_by_key(n.policy(), keys, keys + n.size<T>(), in, out);
  });
}

/// Offsets that are `length` apart.
auto multiples_of(index_t length) {
  return thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0), workload::times{length});
}

/// An input that is slow to read until an urgent kernel has run, and whose last item notices if none has.
struct dawdling_input {
  index_t size;
  volatile int* begun;
  volatile unsigned* urgent_ran;
  unsigned* faults;

  __device__ int operator()(index_t i) const {
    if (i == 0) *begun = 1;
    for (int pause = 0; i % 1024 == 0 && pause < 20 && *urgent_ran == 0; ++pause) __nanosleep(1'000'000);
    if (i == size - 1 && *urgent_ran == 0) atomicAdd(faults, 1);
    return 1;
  }
};

__global__ void urgent_kernel(unsigned* ran) { *ran = 1; }

}  // namespace

TEST_CASE("scans of every size of type finish beside resident kernels", "[holds]") {
  require_gpu();
  neighbourhood n;
  require_polite_scans<std::uint8_t>(n);
  require_polite_scans<std::uint16_t>(n);
  require_polite_scans<float>(n);
  require_polite_scans<double>(n);
  require_polite_scans<word_row<4>>(n);
  require_polite_scans<word_row<12>>(n);
  require_polite_scans<word_row<16>>(n);
  require_polite_scans<word_row<32>>(n);
  require_polite_scans<word_row<64>>(n);
  require_polite_scans<word_row<72>>(n);
}

TEST_CASE("so do scans with options, recurrences and the stand-ins for CUB", "[holds]") {
  require_gpu();
  neighbourhood n;
  float* const in = n.array<float>(0);
  float* const out = n.array<float>(1);
  const auto scan = [&](auto... options) { myscan::scan(n.policy(), in, in + n.size<float>(), out, options...); };
  const auto offsets = multiples_of(256);
  const auto segments = [&] { return n.size<float>() / 256; };

  require_good_neighbour(n, "flags", [&] { scan(myscan::by_flags(n.array<char>(2)), myscan::reverse); });
  require_good_neighbour(n, "offsets", [&] {
    scan(myscan::by_offsets(offsets, offsets + segments() + 1), myscan::total_to(n.array<float>(2)));
  });
  require_good_neighbour(n, "short rows", [&] { scan(myscan::along(256, 1)); });
  require_good_neighbour(n, "short columns", [&] { scan(myscan::along(16, 64)); });
  require_good_neighbour(n, "long rows", [&] { scan(myscan::along(n.size<float>() / 2, 1)); });
  require_good_neighbour(n, "columns", [&] { scan(myscan::along(n.size<float>() / 64, 64)); });
  require_good_neighbour(n, "wide keys", [&] {
    const auto* const keys = n.array<word_row<16>>(2);
    thrust::inclusive_scan_by_key(n.policy(), keys, keys + n.size<word_row<16>>(), in, out);
  });
  require_good_neighbour(n, "widening", [&] {
    const auto* const bytes = n.array<std::uint8_t>(0);
    thrust::exclusive_scan(n.policy(), bytes, bytes + n.size<index_t>(), n.array<index_t>(1), index_t{0});
  });
  require_good_neighbour(n, "yielding", [&] {
    thrust::inclusive_scan(myscan::with(myscan::par_nosync.on(n.on).yielding()), in, in + n.size<float>(), out);
  });
  for (const index_t stride : {1, 64}) {
    require_good_neighbour(n, "recurrence", [&] {
      myscan::linear_recurrence(n.policy(), in, in + n.size<float>(), n.array<float>(2), out,
                                myscan::along(n.size<float>() / stride, stride));
    });
  }
  require_good_neighbour(n, "DeviceScan", [&] {
    n.with_storage([&](void* storage, std::size_t& bytes) {
      return myscan::DeviceScan::ExclusiveSum(storage, bytes, in, out, n.size<float>(), n.on);
    });
  });
  require_good_neighbour(n, "DeviceSegmentedScan", [&] {
    n.with_storage([&](void* storage, std::size_t& bytes) {
      return myscan::DeviceSegmentedScan::InclusiveSegmentedSum(storage, bytes, in, out, offsets, offsets + 1,
                                                                segments(), n.on);
    });
  });
}

TEST_CASE("so do selections and reductions by key", "[holds]") {
  require_gpu();
  neighbourhood n;
  const auto array = [&](int number) { return n.array<unsigned>(number); };
  for_each_selection([&](const char* name, const auto& call) {
    require_good_neighbour(n, name, [&] {
      call(returning_ends{}, n.policy(), array(0), array(0) + n.size<unsigned>(), array(1), array(2), array(3));
    });
  });
  require_good_neighbour(n, "reduction in place", [&] {
    thrust::reduce_by_key(n.policy(), array(0), array(0) + n.size<unsigned>(), array(1), array(0), array(1));
  });
  require_good_neighbour(n, "reduction of 8-byte values by wide keys", [&] {
    using key = word_row<6>;
    thrust::reduce_by_key(n.policy(), n.array<key>(0), n.array<key>(0) + n.size<key>(), n.array<double>(1),
                          n.array<key>(2), n.array<double>(3));
  });
}

TEST_CASE("a high-priority kernel runs before a long scan ends", "[holds]") {
  require_gpu();
  const stream own;
  int highest = 0;
  cudaStream_t urgent = nullptr;
  int* begun = nullptr;
  check(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
  check(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, highest));
  check(cudaMallocHost(&begun, sizeof *begun));
  const index_t size = 40 * long_size<int>();
  const gpu_array<char> storage(index_t{1} << 20);

  for (const bool listed : {false, true}) {
    CAPTURE(listed);
    const gpu_counter ran;
    const gpu_counter faults;
    const auto interrupt = [&](unsigned* flag) { urgent_kernel<<<1, 1024, 47 * 1024, urgent>>>(flag); };
    interrupt(reinterpret_cast<unsigned*>(storage.begin()));  // loads the kernel
    check(cudaDeviceSynchronize());

    *begun = 0;
    const auto in = thrust::make_transform_iterator(thrust::counting_iterator<index_t>(0),
                                                    dawdling_input{size, begun, ran.begin(), faults.begin()});
    auto bytes = static_cast<std::size_t>(storage.end() - storage.begin());
    const auto offsets = multiples_of(size);
    const thrust::discard_iterator<> discarded;
    check(listed ? myscan::DeviceSegmentedScan::InclusiveSegmentedSum(storage.begin(), bytes, in, discarded, offsets,
                                                                      offsets + 1, 1, own)
                 : myscan::DeviceScan::InclusiveSum(storage.begin(), bytes, in, discarded, size, own));
    while (*static_cast<volatile int*>(begun) == 0) std::this_thread::yield();
    interrupt(ran.begin());
    REQUIRE(ran.value() == 1);
    REQUIRE(faults.value() == 0);
  }
  check(cudaFreeHost(begun));
  check(cudaStreamDestroy(urgent));
}
