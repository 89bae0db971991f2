// myscan::DeviceScan beside cub::DeviceScan.
#include <cub/device/device_scan.cuh>

#include <myscan/compat/cub.hpp>

#include "forms.cuh"

using namespace test;

namespace {

using byte = unsigned char;

struct arguments {
  int count;
  int* keys = nullptr;
  byte* narrow = nullptr;    // its sums show CUB's accumulator, which is wider
  unsigned* data = nullptr;  // the output, and the input of the in-place forms
  unsigned* init = nullptr;
};

constexpr int forms = CUB_VERSION >= 300500 ? 16 : 15;

template <class Scan>
cudaError_t call(int form, const arguments& a, const way& w) {
  const compose_halves op;
  const ::cuda::std::plus<> plus;
  const cub::FutureValue<unsigned> future(a.init);
  const unsigned init = 0x30007;
  switch (form) {
    case 0:
      return CALL(w, Scan::InclusiveSum, a.narrow, a.data, a.count);
    case 1:
      return CALL(w, Scan::InclusiveSum, a.data, a.count);
    case 2:
      return CALL(w, Scan::InclusiveScan, a.narrow, a.data, plus, a.count);
    case 3:
      return CALL(w, Scan::InclusiveScan, a.data, op, a.count);
    case 4:
      return CALL(w, Scan::InclusiveScanInit, a.data, a.data, op, init, a.count);
    case 5:
      return CALL(w, Scan::ExclusiveSum, a.narrow, a.data, a.count);
    case 6:
      return CALL(w, Scan::ExclusiveSum, a.data, a.count);
    case 7:
      return CALL(w, Scan::ExclusiveScan, a.narrow, a.data, plus, byte{5}, a.count);
    case 8:
      return CALL(w, Scan::ExclusiveScan, a.data, op, init, a.count);
    case 9:
      return CALL(w, Scan::ExclusiveScan, a.data, a.data, op, future, a.count);
    case 10:
      return CALL(w, Scan::ExclusiveScan, a.data, op, future, a.count);
    case 11:
      return CALL(w, Scan::InclusiveSumByKey, a.keys, a.narrow, a.data, a.count, {});
    case 12:
      return CALL(w, Scan::InclusiveScanByKey, a.keys, a.data, a.data, op, a.count, rises{});
    case 13:
      return CALL(w, Scan::ExclusiveSumByKey, a.keys, a.narrow, a.data, a.count, {});
#if CUB_VERSION >= 300500
    case 15:
      return CALL(w, Scan::InclusiveScanInit, a.data, a.data, op, ::cuda::args::deferred{a.init}, a.count);
#endif
    default:
      return CALL(w, Scan::ExclusiveScanByKey, a.keys, a.data, a.data, op, init, a.count, rises{});
  }
}

template <class Scan>
form_call bound(int form, arguments a) {
  return [=](const way& w) { return call<Scan>(form, a, w); };
}

}  // namespace

TEST_CASE("every form of DeviceScan gives CUB's results, directly and from a graph, in dirty and misaligned storage") {
  require_gpu();
  rng random(71);
  for (const int count : {0, 1, 1000, 100'003, 9'000'001}) {
    const std::vector<unsigned> items = tabulate(count, ordered_profile::item);
    const gpu_array<int> keys(keys_for(random_offsets(random, count, 1 + count / 500)));
    const gpu_array<byte> narrow(tabulate(count, accumulator_profile::item));
    const gpu_array<unsigned> init(std::vector{0x50009U});
    for (int form = 0; form < forms; ++form) {
      for (const bool in_one_call : ways_to_call) {
        const gpu_array<unsigned> theirs(items);
        run_cub(bound<cub::DeviceScan>(form, {count, keys.begin(), narrow.begin(), theirs.begin(), init.begin()}),
                in_one_call);
        const std::vector<unsigned> expected = theirs.read();
        for (const bool captured : {false, count > 0}) {
          CAPTURE(count, form, in_one_call, captured);
          const gpu_array<unsigned> ours(items);
          const std::function inspect = [](const graph& g) { REQUIRE(g.is_one_myscan_kernel()); };
          run_myscan(bound<myscan::DeviceScan>(form, {count, keys.begin(), narrow.begin(), ours.begin(), init.begin()}),
                     in_one_call, bytes_for(bound<myscan::DeviceScan>(form, {form % 3 == 0 ? 2 * count : count})),
                     captured ? inspect : nullptr);
          REQUIRE_SAME(ours.read(), expected);
        }
      }
    }
  }
}

TEST_CASE("DeviceScan asks for storage that is never empty and never shrinks as the input grows") {
  for (int form = 0; form < forms; ++form) {
    std::size_t previous = 1;
    for (int count = 0; count < INT_MAX / 2; count += count / 3 + 1) {
      const std::size_t bytes = bytes_for(bound<myscan::DeviceScan>(form, {count}));
      REQUIRE(bytes >= previous);
      previous = bytes;
    }
  }
}

TEST_CASE("DeviceScan refuses too little storage, or a negative count, before it touches anything") {
  char storage = 0;
  for (int form = 0; form < forms; ++form) {
    std::size_t bytes = bytes_for(bound<myscan::DeviceScan>(form, {1'000'000})) - 1;
    REQUIRE(call<myscan::DeviceScan>(form, {1'000'000}, {&storage, bytes}) == cudaErrorInvalidValue);
    for (const bool in_one_call : ways_to_call) {
      REQUIRE(call<myscan::DeviceScan>(form, {-1}, {&storage, bytes, nullptr, in_one_call}) == cudaErrorInvalidValue);
    }
  }
}
