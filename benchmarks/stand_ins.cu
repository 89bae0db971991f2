// CUB's selections, partitions and reductions in two phases. Part 0 has the cases and myscan's stand-ins, and any other
// part has CUB's own, so that it can be built against a later CCCL.
#if BENCHMARK_PART == 0
#  include <myscan/compat/cub.hpp>
#else
#  include <cub/cub.cuh>
#endif

#include "segmented.cuh"
#include "selections.cuh"

namespace bench {
namespace {

#if BENCHMARK_PART == 0
namespace library = myscan;
const std::string peer = "myscan";
#else
namespace library = cub;
const std::string peer = "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
#endif

using classes = device_classes<library::DeviceSelect, library::DevicePartition, library::DeviceReduce,
                               library::DeviceRunLengthEncode>;

template <kind Kind, class Key, class Value = Key>
void add(const std::string& title, std::initializer_list<pattern> patterns) {
  for (const pattern p : patterns) {
    const selection_case<Kind, Key, Value> c{p};
    const std::string name = "cub/" + title + p.name();
    if (BENCHMARK_PART == 0) add_workload(name, c);
    runners().push_back({name, peer, [=](const arena& a) { c.template run_cub<classes>(a); }});
  }
}

/// Items are steps between small numbers, so a total is exact, and follows from the ends of its segment.
template <class T>
struct segment_sums {
  arena a;
  segmented_case c;
  bool fixed;
  bool verifies;

  __device__ void operator()(index_t i) const {
    if (!verifies) as<T>(a.in)[i] = small_step(i);
    if (i >= c.count(a)) return;
    if (!verifies) return c.write(a, i);
    const index_t begin = fixed ? i * c.mean : c.begins(a)[i];
    const index_t end = fixed ? begin + c.mean : c.ends(a)[i];
    if (as<T>(a.out)[i] != static_cast<T>(noise(end) >> 61) - static_cast<T>(noise(begin) >> 61)) atomicAdd(a.wrong, 1);
  }
};

template <class T>
void add_sum(const std::string& title, segmented_case c, bool fixed) {
  const std::string name = "cub/SegmentedSum/" + title + std::to_string(c.mean);
  const double per_segment = sizeof(T) + (fixed ? 0 : (c.place == placing::packed ? 4 : 8));
  if (BENCHMARK_PART == 0) {
    workloads().push_back(
        {name, sizeof(T), sizeof(T) * (c.place == placing::packed ? 1 : 0.875) + per_segment / c.mean,
         [=](const arena& a) { for_each_index(a, a.size, segment_sums<T>{a, c, fixed, false}); },
         [=](const arena& a) { check(cudaMemsetAsync(a.out, 0xFF, c.count(a) * sizeof(T), a.stream)); },
         [=](const arena& a) { for_each_index(a, c.count(a), segment_sums<T>{a, c, fixed, true}); },
         fixed ? c.mean : 1});
  }
  runners().push_back({name, peer, [=](const arena& a) {
                         std::size_t bytes = a.storage_bytes;
                         const auto sum = [&](auto... segments) {
                           check(library::DeviceSegmentedReduce::Sum(a.storage, bytes, as<T>(a.in), as<T>(a.out),
                                                                     c.count(a), segments..., a.stream));
                         };
                         if (!fixed) return sum(c.begins(a), c.ends(a));
#if BENCHMARK_PART == 0 || CUB_VERSION >= 300100
                         sum(static_cast<int>(c.mean));
#else
    throw not_offered{};
#endif
                       }});
}

template <class T, class Float>
void add_for(const std::string& bits) {
  const std::initializer_list<pattern> shares{{100}, {2}};
  const std::initializer_list<pattern> runs{{1000}, {8}, {1}};
  add<kind::copy_if, T>("Select.If/u" + bits, shares);
  add<kind::stencil, T, std::uint8_t>("Select.Flagged/u" + bits, shares);
  add<kind::tested_stencil, T, std::uint8_t>("Select.FlaggedIf/u" + bits, shares);
  add<kind::unique, T>("Select.Unique/u" + bits, runs);
  add<kind::unique_by_key, T>("Select.UniqueByKey/u" + bits, runs);
  add<kind::two_way, T>("Partition.If/u" + bits, shares);
  add<kind::flagged_two_way, T, std::uint8_t>("Partition.Flagged/u" + bits, shares);
  add<kind::three_way, T>("Partition.ThreeWay/u" + bits, shares);
  add<kind::encode, T, u32>("Encode/u" + bits, runs);
  add<kind::reduce, T, T>("ReduceByKey/u" + bits, runs);
  add<kind::reduce, u32, Float>("ReduceByKey/u32-f" + bits, runs);
  for (const index_t mean : {4, 32, 256, 4096, 1 << 23})
    add_sum<Float>("f" + bits + "/mean", {mean, placing::packed}, false);
  add_sum<Float>("f" + bits + "/shuffled", {256, placing::shuffled}, false);
  for (const index_t length : {32, 4096}) add_sum<Float>("f" + bits + "/length", {length, placing::packed}, true);
}

const bool registered = [] {
  add_for<u32, float>("32");
  add_for<u64, double>("64");
  add<kind::reduce, record<24>, float>("ReduceByKey/24-bytes-f32", {{1000}, {8}, {1}});
  return true;
}();

}  // namespace
}  // namespace bench
