// The segmented cases' data and checks, and myscan's way to do them.
#include <myscan/compat/cub.hpp>
#include <myscan/myscan.hpp>

#include "segmented.cuh"

namespace bench {
namespace {

constexpr unsigned char untouched = 0xA5;

template <class T>
struct write_input {
  arena a;
  segmented_case c;
  __device__ void operator()(index_t i) const {
    as<T>(a.in)[i] = random_item<T>(i);
    if (i < c.count(a)) c.write(a, i);
  }
};

/// A result is its item plus the result before it, or starts a segment, or lies in a gap.
template <class T>
struct verify_item {
  arena a;
  segmented_case c;
  __device__ void operator()(index_t i) const {
    const index_t room = min(segment_at(i, c.mean == 0 ? 8 : c.mean), c.count(a) - 1);
    const T before = i == c.start(a, room) ? 0 : as<T>(a.out)[i - 1];
    const bool right = i < c.end(a, room) ? as<T>(a.out)[i] == static_cast<T>(before + random_item<T>(i))
                                          : as<unsigned char>(a.out)[i * sizeof(T)] == untouched;
    if (!right) atomicAdd(a.wrong, 1);
  }
};

bool register_all() {
  for_each_segmented_case([](const std::string& name, segmented_case c, auto value) {
    using T = decltype(value);
    workloads().push_back({name, sizeof(T), c.moved_bytes(sizeof(T)),
                           [=](const arena& a) { for_each_index(a, a.size, write_input<T>{a, c}); },
                           [](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * sizeof(T), a.stream)); },
                           [=](const arena& a) { for_each_index(a, a.size, verify_item<T>{a, c}); }});
    if (c.place != placing::packed) return;
    runners().push_back({name, "myscan::by_offsets", [=](const arena& a) {
                           myscan::scan(myscan::par_nosync.on(a.stream), as<T>(a.in), as<T>(a.in) + a.size,
                                        as<T>(a.out), myscan::by_offsets(c.begins(a), c.begins(a) + c.count(a) + 1));
                         }});
  });
  return register_segmented_peer<myscan::DeviceSegmentedScan>("myscan");
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
