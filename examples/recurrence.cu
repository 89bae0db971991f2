// The linear recurrence x[i] = a[i] * x[i - 1] + b[i], as a scan with an operator that is not commutative.
#include <thrust/device_vector.h>

#include <cmath>

#include <myscan/myscan.hpp>

#include "example.hpp"

struct step {
  double a, b;
};

struct then {
  __host__ __device__ step operator()(step first, step second) const {
    return {second.a * first.a, second.a * first.b + second.b};
  }
};

bool solve() {
  thrust::host_vector<step> given(1'000'000);
  for (int i = 0; i < 1'000'000; ++i) given[i] = {0.9 + 0.1 * std::cos(i), std::sin(i)};
  thrust::device_vector<step> steps = given;

  // With x[-1] = 0, x[i] is the b of the first i + 1 steps taken together.
  thrust::inclusive_scan(myscan::par, steps.begin(), steps.end(), steps.begin(), then{});

  const thrust::host_vector<step> solved = steps;
  double x = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    x = given[i].a * x + given[i].b;
    if (!(std::abs(solved[i].b - x) < 1e-9)) return false;
  }
  return true;
}

int main() { return report_on_gpu(solve); }
