// The shared cases on myscan, and how to fill and check each of them.
#include <myscan/compat/cub.hpp>
#include <myscan/myscan.hpp>

#include "cases.cuh"

namespace bench {
namespace {

template <class Case>
struct write_item {
  Case c;
  arena a;
  __device__ void operator()(index_t i) const { c.write(a, i); }
};

/// If each result follows from the one before it, all are right.
template <class Case>
struct verify_item {
  Case c;
  arena a;
  bool exclusive;

  __device__ void operator()(index_t i) const {
    using result = typename Case::result;
    result expected = exclusive ? result{} : result(c.item(i));
    if (!c.is_head(i)) {
      const result previous = c.found(a, i - 1);
      expected = static_cast<result>(typename Case::op{}(previous, result(c.item(exclusive ? i - 1 : i))));
    }
    const result found = c.found(a, i);
    if (!(found == expected)) atomicAdd(a.wrong, 1);
  }
};

bool register_workloads() {
  for_each_case([](const std::string& name, auto c, bool exclusive) {
    using type = decltype(c);
    constexpr int bytes = sizeof(typename type::result);
    const step fill = [=](const arena& a) { for_each_index(a, a.size, write_item<type>{c, a}); };
    const step poison = [](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, (a.size + 1) * bytes, a.stream)); };
    const step verify = [=](const arena& a) { for_each_index(a, a.size, verify_item<type>{c, a, exclusive}); };
    workloads().push_back(
        {name, type::widest, type::moved_bytes, fill, c.in_place ? fill : poison, verify, 1, c.in_place});
  });
  return true;
}

const bool registered =
    register_workloads() &&
    register_peer("myscan",
                  [](auto c, auto kind, const arena& a) { run_thrust(myscan::par_nosync.on(a.stream), c, kind, a); }) &&
    register_peer("myscan yielding",
                  [](auto c, auto kind, const arena& a) {
                    run_thrust(myscan::par_nosync.yielding().on(a.stream), c, kind, a);
                  }) &&
    register_peer("myscan::DeviceScan",
                  [](auto c, auto kind, const arena& a) { run_two_phase<myscan::DeviceScan>(c, kind, a); });

}  // namespace
}  // namespace bench
