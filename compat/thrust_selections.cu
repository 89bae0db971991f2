// Each overload of Thrust's selections and of its reduction by key, beside thrust::cuda::par and thrust::seq.
#include "../tests/support/gpu.cuh"
#include "../tests/support/selections.hpp"

using namespace test;

TEST_CASE("selections and reductions by key conform to thrust::cuda::par and thrust::seq") {
  require_gpu();
  for (int seed = 0; seed < 16; ++seed) {
    rng random(seed);
    const selection_data data(random, seed < 2 ? seed : (seed == 2 ? 5'000'003 : any_size(random, 19)));
    int overloads = 0;
    for_each_selection([&](const std::string& name, const auto& call) {
      CAPTURE(name, seed, data.size);
      const auto stock = data.outcome_of<gpu_array>(call, thrust::cuda::par);
      data.require<gpu_array>(call, stock);

      // Of keys that are alike but differ, Thrust's reduction gives the last on the GPU and the first in a loop.
      const auto loop = data.outcome_of<host_array>(call, thrust::seq);
      const bool picks_keys = name.rfind("reduce_by_key", 0) == 0 && name.find("same") != std::string::npos;
      const auto agree = [&](const unsigned& a, unsigned b) {
        return picks_keys && (&a - loop.all.data()) / data.pitch == 2 ? same_half{}(a, b) : a == b;
      };
      REQUIRE(loop.ends == stock.ends);
      const bool unordered = name.rfind("partition(", 0) == 0;  // there a loop has another order
      REQUIRE((unordered || first_difference(loop.all, stock.all, agree) == nowhere));
      ++overloads;
    });
    REQUIRE(overloads == 27);
  }
}

TEST_CASE("a reduction by key has Thrust's accumulator, and by default its operator") {
  require_gpu();
  const gpu_array<int> keys(std::vector<int>(300, 1));
  const auto total = [&](const auto& policy, auto value, auto output) {
    const gpu_array<decltype(value)> values(std::vector(300, value));
    const gpu_array<decltype(output)> out(1);
    thrust::reduce_by_key(policy, keys.begin(), keys.end(), values.begin(), thrust::make_discard_iterator(),
                          out.begin());
    return out.read()[0];
  };
  REQUIRE(total(myscan::par, std::uint8_t{1}, 0) == total(thrust::cuda::par, std::uint8_t{1}, 0));
  REQUIRE(total(myscan::par, 1.5F, 0) == total(thrust::cuda::par, 1.5F, 0));
}
