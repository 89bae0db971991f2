// myscan::DeviceScan beside cub::DeviceScan.
#include <cub/device/device_scan.cuh>

#include <myscan/compat/cub.hpp>

#include "conformance.cuh"

using namespace test;

namespace {

using byte = unsigned char;

struct arguments {
  void* storage;
  std::size_t& bytes;
  int* keys;
  byte* narrow;    // its sums show CUB's accumulator, which is wider
  unsigned* data;  // the output, and the input of the in-place forms
  unsigned* init;
  int count;
  cudaStream_t stream;
};

constexpr int forms = 15;

template <class Scan>
cudaError_t call(int form, const arguments& a) {
  const compose_halves op;
  const ::cuda::std::plus<> plus;
  const cub::FutureValue<unsigned> future(a.init);
  const unsigned init = 0x30007;
  switch (form) {
    case 0:
      return Scan::InclusiveSum(a.storage, a.bytes, a.narrow, a.data, a.count, a.stream);
    case 1:
      return Scan::InclusiveSum(a.storage, a.bytes, a.data, a.count, a.stream);
    case 2:
      return Scan::InclusiveScan(a.storage, a.bytes, a.narrow, a.data, plus, a.count, a.stream);
    case 3:
      return Scan::InclusiveScan(a.storage, a.bytes, a.data, op, a.count, a.stream);
    case 4:
      return Scan::InclusiveScanInit(a.storage, a.bytes, a.data, a.data, op, init, a.count, a.stream);
    case 5:
      return Scan::ExclusiveSum(a.storage, a.bytes, a.narrow, a.data, a.count, a.stream);
    case 6:
      return Scan::ExclusiveSum(a.storage, a.bytes, a.data, a.count, a.stream);
    case 7:
      return Scan::ExclusiveScan(a.storage, a.bytes, a.narrow, a.data, plus, byte{5}, a.count, a.stream);
    case 8:
      return Scan::ExclusiveScan(a.storage, a.bytes, a.data, op, init, a.count, a.stream);
    case 9:
      return Scan::ExclusiveScan(a.storage, a.bytes, a.data, a.data, op, future, a.count, a.stream);
    case 10:
      return Scan::ExclusiveScan(a.storage, a.bytes, a.data, op, future, a.count, a.stream);
    case 11:
      return Scan::InclusiveSumByKey(a.storage, a.bytes, a.keys, a.narrow, a.data, a.count, {}, a.stream);
    case 12:
      return Scan::InclusiveScanByKey(a.storage, a.bytes, a.keys, a.data, a.data, op, a.count, rises{}, a.stream);
    case 13:
      return Scan::ExclusiveSumByKey(a.storage, a.bytes, a.keys, a.narrow, a.data, a.count, {}, a.stream);
    default:
      return Scan::ExclusiveScanByKey(a.storage, a.bytes, a.keys, a.data, a.data, op, init, a.count, rises{}, a.stream);
  }
}

template <class Scan>
std::size_t bytes_for(int form, int count) {
  std::size_t bytes = 0;
  check(call<Scan>(form, {nullptr, bytes, nullptr, nullptr, nullptr, nullptr, count, nullptr}));
  return bytes;
}

}  // namespace

TEST_CASE("every form of DeviceScan gives CUB's results, directly and from a graph, in dirty and misaligned storage") {
  require_gpu();
  rng random(71);
  const stream s;
  for (const int count : {0, 1, 1000, 100'003, 17'000'001}) {
    const std::vector<unsigned> items = tabulate(count, ordered_profile::item);
    const gpu_array<int> keys(keys_for(random_offsets(random, count, 1 + count / 500)));
    const gpu_array<byte> narrow(tabulate(count, accumulator_profile::item));
    const gpu_array<unsigned> init(std::vector{0x50009U});
    for (int form = 0; form < forms; ++form) {
      CAPTURE(count, form);
      const gpu_array<unsigned> theirs(items);
      const gpu_array<unsigned> ours(items);
      std::size_t bytes = bytes_for<cub::DeviceScan>(form, count);
      const gpu_array<char> their_storage(static_cast<index_t>(bytes));
      check(call<cub::DeviceScan>(
          form, {their_storage.begin(), bytes, keys.begin(), narrow.begin(), theirs.begin(), init.begin(), count, s}));

      recording_allocator dirty;
      bytes = bytes_for<myscan::DeviceScan>(form, form % 3 == 0 ? 2 * count : count);
      const arguments a{dirty.allocate(bytes), bytes,        keys.begin(), narrow.begin(),
                        ours.begin(),          init.begin(), count,        s};
      if (form % 2 == 0 || count == 0) {
        check(call<myscan::DeviceScan>(form, a));
      } else {
        const graph g(s, [&] { check(call<myscan::DeviceScan>(form, a)); });
        REQUIRE(g.is_one_myscan_kernel());
        REQUIRE(g.nodes(cudaGraphNodeTypeMemAlloc).empty());
        g.launch(s);
      }
      check(cudaStreamSynchronize(s));
      dirty.deallocate(static_cast<char*>(a.storage), bytes);
      REQUIRE_SAME(ours.read(), theirs.read());
    }
  }
}

TEST_CASE("DeviceScan asks for storage that is never empty and never shrinks as the input grows") {
  for (int form = 0; form < forms; ++form) {
    std::size_t previous = 1;
    for (int count = 0; count < INT_MAX / 2; count += count / 3 + 1) {
      const std::size_t bytes = bytes_for<myscan::DeviceScan>(form, count);
      REQUIRE(bytes >= previous);
      previous = bytes;
    }
  }
}

TEST_CASE("DeviceScan refuses too little storage, or a negative count, before it touches anything") {
  char storage = 0;
  for (int form = 0; form < forms; ++form) {
    std::size_t bytes = bytes_for<myscan::DeviceScan>(form, 1'000'000) - 1;
    for (const int count : {1'000'000, -1}) {
      REQUIRE(call<myscan::DeviceScan>(form, {&storage, bytes, nullptr, nullptr, nullptr, nullptr, count, nullptr}) ==
              cudaErrorInvalidValue);
    }
  }
}
