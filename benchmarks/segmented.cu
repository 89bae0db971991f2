// The segmented cases' data and checks, and myscan's way to do them.
#include <myscan/compat/cub.hpp>

#include "segmented.cuh"

namespace bench {
namespace {

constexpr unsigned untouched = 0xA5A5A5A5;

struct write_input {
  arena a;
  segmented_case c;
  __device__ void operator()(index_t i) const {
    as<float>(a.in)[i] = random_item<float>(i);
    if (i < c.count(a)) c.write(a, i);
  }
};

/// A result is its item plus the result before it, or starts a segment, or lies in a gap.
struct verify_item {
  arena a;
  segmented_case c;
  __device__ void operator()(index_t i) const {
    const index_t room = min(segment_at(i, c.mean == 0 ? 8 : c.mean), c.count(a) - 1);
    const float before = i == c.start(a, room) ? 0 : as<float>(a.out)[i - 1];
    const bool right = i < c.end(a, room) ? as<float>(a.out)[i] == before + random_item<float>(i)
                                          : as<unsigned>(a.out)[i] == untouched;
    if (!right) atomicAdd(a.wrong, 1);
  }
};

bool register_all() {
  for_each_segmented_case([](const std::string& name, segmented_case c) {
    workloads().push_back(
        {name, sizeof(float), c.moved_bytes(), [=](const arena& a) { for_each_index(a, a.size, write_input{a, c}); },
         [](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * sizeof(float), a.stream)); },
         [=](const arena& a) { for_each_index(a, a.size, verify_item{a, c}); }});
  });
  return register_segmented_peer<myscan::DeviceSegmentedScan>("myscan");
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
