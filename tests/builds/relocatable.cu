// What only relocatable device code can do, beside the test that every build runs.
#include "every_kernel.cu"  // NOLINT(bugprone-suspicious-include)

extern __device__ unsigned add_elsewhere(unsigned a, unsigned b);

namespace {

struct compose_elsewhere {
  __host__ __device__ affine operator()(affine a, affine b) const {
    NV_IF_TARGET(NV_IS_DEVICE, (return {a.scale * b.scale, add_elsewhere(a.shift * b.scale, b.shift)};),
                 (return compose{}(a, b);))
  }
};

}  // namespace

TEST_CASE("an operator may call a function with many registers in another file") {
  require_gpu();
  check_options<gpu_array, cut::columns, false, false, start::none, false, affine, compose_elsewhere>(
      {1000, 300'000, 300'000});
  const std::vector<affine> items = tabulate(long_size<affine>() / 2, affine::at);
  const gpu_array<affine> data(items);
  myscan::scan(myscan::par, data.begin(), data.end(), data.begin(), myscan::op(compose_elsewhere{}),
               myscan::along(static_cast<index_t>(items.size()), 1));
  REQUIRE_SAME(data.read(), loop_scan(items, compose{}));
}
