// myscan::DeviceSegmentedScan beside host loops and, with CCCL 3.5, beside cub::DeviceSegmentedScan.
#include "../tests/support/listed.cuh"
#include "forms.cuh"

#if CUB_VERSION >= 300500
#  include <cub/device/device_segmented_scan.cuh>
#endif

using namespace test;

namespace {

using byte = unsigned char;

struct arguments {
  index_t count;
  int* begins = nullptr;
  int* ends = nullptr;
  int* targets = nullptr;
  byte* narrow = nullptr;  // its sums show CUB's accumulator, which is wider
  unsigned* in = nullptr;
  unsigned* out = nullptr;
};

constexpr int members = 5;
constexpr unsigned init = 0x30007;

/// `offsets` are the begins, the ends and any targets.
template <class Scan, class... Offsets>
cudaError_t call(int member, const arguments& a, const way& w, Offsets... offsets) {
  const compose_halves op;
  switch (member) {
    case 0:
      return CALL(w, Scan::InclusiveSegmentedSum, a.narrow, a.out, offsets..., a.count);
    case 1:
      return CALL(w, Scan::ExclusiveSegmentedSum, a.narrow, a.out, offsets..., a.count);
    case 2:
      return CALL(w, Scan::InclusiveSegmentedScan, a.in, a.out, offsets..., a.count, op);
    case 3:
      return CALL(w, Scan::InclusiveSegmentedScanInit, a.in, a.out, offsets..., a.count, op, init);
    default:
      return CALL(w, Scan::ExclusiveSegmentedScan, a.in, a.out, offsets..., a.count, op, init);
  }
}

/// Odd forms have separate targets.
template <class Scan>
form_call bound(int form, arguments a) {
  return [=](const way& w) {
    return form % 2 == 0 ? call<Scan>(form / 2, a, w, a.begins, a.ends)
                         : call<Scan>(form / 2, a, w, a.begins, a.ends, a.targets);
  };
}

std::vector<unsigned> loop_results(int member, const segment_list<>& list) {
  const bool exclusive = member == 1 || member == 4;
  if (member < 2) {
    const auto items = tabulate(list.room, [](index_t i) -> unsigned { return accumulator_profile::item(i); });
    return model_scan(items, list.lines(), 1, std::plus<>{}, std::optional(0U), exclusive, false).out;
  }
  return model_scan(tabulate(list.room, ordered_profile::item), list.lines(), 1, compose_halves{},
                    member == 2 ? std::nullopt : std::optional(init), exclusive, false)
      .out;
}

}  // namespace

TEST_CASE("every form of DeviceSegmentedScan gives CUB's results, directly and from a graph") {
  require_gpu();
  rng random(72);
  int turn = 0;
  for (const auto& [size, mean] :
       {std::pair{0, 1}, {1, 1}, {1000, 9}, {100'003, 2}, {300'000, 40}, {300'000, 40}, {2'000'001, 50'000}}) {
    const segment_list list(random, random_offsets(random, size, mean), all_placings[turn++ % 3]);
    const gpu_array<int> begins(list.begins);
    const gpu_array<int> ends(list.ends);
    const gpu_array<int> targets(list.targets);
    const gpu_array<byte> narrow(tabulate(list.room, accumulator_profile::item));
    const gpu_array<unsigned> in(tabulate(list.room, ordered_profile::item));
    const std::vector<unsigned> blank(list.room, 77);
    for (int form = 0; form < 2 * members; ++form) {
      const std::vector<unsigned> expected = list.written(blank, loop_results(form / 2, list), form % 2 == 1);
      const auto require_results = [&](const std::function<void(const arguments&)>& run) {
        const gpu_array<unsigned> out(blank);
        run({list.count(), begins.begin(), ends.begin(), targets.begin(), narrow.begin(), in.begin(), out.begin()});
        REQUIRE_SAME(out.read(), expected);
      };
      for (const bool in_one_call : ways_to_call) {
        CAPTURE(size, mean, form, in_one_call);
#if CUB_VERSION >= 300500
        require_results([&](const arguments& a) { run_cub(bound<cub::DeviceSegmentedScan>(form, a), in_one_call); });
#endif
        for (const bool captured : {false, list.count() > 0}) {
          CAPTURE(captured);
          require_results([&](const arguments& a) {
            const form_call ours = bound<myscan::DeviceSegmentedScan>(form, a);
            run_myscan(ours, in_one_call, bytes_for(ours), captured ? require_only_myscan : nullptr);
          });
        }
      }
    }
  }
}

TEST_CASE(
    "DeviceSegmentedScan asks for storage that grows with the segments, and refuses too little or a negative count") {
  char storage = 0;
  for (int form = 0; form < 2 * members; ++form) {
    const auto with_count = [&](index_t count) { return bound<myscan::DeviceSegmentedScan>(form, {count}); };
    std::size_t previous = 1;
    for (index_t count = 0; count < index_t{1} << 34; count += count / 5 + 1) {
      const std::size_t bytes = bytes_for(with_count(count));
      REQUIRE((bytes >= previous && bytes <= 40'000 + (form % 2 == 0 ? 18U : 26U) * static_cast<std::size_t>(count)));
      // The summaries of the shares, which the bound above counts per segment, stop growing.
      REQUIRE(bytes <= 272'000 + (form % 2 == 0 ? 17U : 25U) * static_cast<std::size_t>(count));
      previous = bytes;
    }
    std::size_t bytes = bytes_for(with_count(5000)) - 1;
    REQUIRE(with_count(5000)({&storage, bytes}) == cudaErrorInvalidValue);
    REQUIRE(with_count(-1)({&storage, bytes}) == cudaErrorInvalidValue);
  }
}
