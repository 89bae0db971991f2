// Sums that myscan::scan takes in another type than that of their items.
#include <cuda_fp8.h>

#include <myscan/myscan.hpp>

#include "data.cuh"

namespace bench {
namespace {

template <class In>
struct write_item {
  arena a;
  __device__ void operator()(index_t i) const { as<In>(a.in)[i] = In(small_step(i)); }
};

template <class Out>
struct verify_item {
  arena a;
  __device__ void operator()(index_t i) const {
    const Out* out = as<Out>(a.out);
    const float expected = small_step(i) + (i == 0 ? 0 : static_cast<float>(out[i - 1]));
    if (static_cast<float>(out[i]) != expected) atomicAdd(a.wrong, 1);
  }
};

template <class In, class Out, class... Options>
void add(const std::string& name, Options... options) {
  constexpr int wider = std::max(sizeof(In), sizeof(Out));
  constexpr double moved_bytes = sizeof(In) + sizeof(Out);
  workloads().push_back({"accumulator/" + name, wider, moved_bytes,
                         [](const arena& a) { for_each_index(a, a.size, write_item<In>{a}); },
                         [](const arena& a) { check(cudaMemsetAsync(a.out, 0xA5, a.size * sizeof(Out), a.stream)); },
                         [](const arena& a) { for_each_index(a, a.size, verify_item<Out>{a}); }});
  runners().push_back({"accumulator/" + name, "myscan", [=](const arena& a) {
                         myscan::scan(myscan::par_nosync.on(a.stream), as<In>(a.in), as<In>(a.in) + a.size,
                                      as<Out>(a.out), options...);
                       }});
}

bool register_all() {
  add<__half, __half>("half");
  add<__half, float>("half-to-f32");
  add<own_bfloat16, own_bfloat16>("class");
  add<own_bfloat16, float>("class-to-f32");
  add<__nv_fp8_e4m3, __nv_fp8_e4m3>("fp8");
  add<__nv_fp8_e4m3, float>("fp8-to-f32");
  add<float, float>("f32-as-f64", myscan::accumulate_as<double>);
  add<double, double>("f64-as-f32", myscan::accumulate_as<float>);
  return true;
}

const bool registered = register_all();

}  // namespace
}  // namespace bench
