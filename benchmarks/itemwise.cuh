// Adds a case of myscan's alone, which fills and verifies its arrays item by item.
#pragma once

#include "data.cuh"

namespace bench {
namespace {  // NOLINT(google-build-namespaces): as in data.cuh

template <class Case>
struct fill_or_verify {
  Case c;
  bool verifies;

  __device__ void operator()(unsigned i) const { c(i, verifies); }
};

/// `case_for(arena)` gives the case, and `run(case)` solves it. An item takes `room` bytes of an array.
template <class CaseFor, class Run>
void add_case(const std::string& name, int room, double moved_bytes, index_t granularity, CaseFor case_for, Run run) {
  const auto pass = [=](bool verifies) {
    return [=](const arena& a) {
      for_each_index(a, a.size, fill_or_verify<decltype(case_for(a))>{case_for(a), verifies});
    };
  };
  workloads().push_back({name, room, moved_bytes, pass(false),
                         [=](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * room, a.stream)); },
                         pass(true), granularity});
  runners().push_back({name, "myscan", [=](const arena& a) { run(case_for(a)); }});
}

}  // namespace
}  // namespace bench
