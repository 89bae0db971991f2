// Samples items by weight, by searching the running sum. An item of weight zero cannot be drawn.
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>

#include <cmath>
#include <random>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool sample() {
  std::mt19937 random(1);
  thrust::host_vector<float> given(128'000);
  for (float& weight : given) weight = random() % 2 == 0 ? 0 : std::exponential_distribution<float>()(random);
  const thrust::device_vector<float> weights = given;

  thrust::device_vector<float> cdf(weights.size());
  thrust::inclusive_scan(myscan::par, weights.begin(), weights.end(), cdf.begin());
  const float below_total = std::nextafter(static_cast<float>(cdf.back()), 0.0F);

  thrust::host_vector<float> drawn(1'000'000);
  for (float& draw : drawn) draw = std::uniform_real_distribution<float>(0, below_total)(random);
  const thrust::device_vector<float> draws = drawn;

  // The first sum above a draw is one that rose, so its item has weight.
  thrust::device_vector<int> picks(draws.size());
  thrust::upper_bound(myscan::par, cdf.begin(), cdf.end(), draws.begin(), draws.end(), picks.begin());

  // Exponential weights with a mean of 1, drawn in proportion, have a mean of 2.
  double mean = 0;
  for (const int pick : thrust::host_vector<int>(picks)) {
    if (given[pick] == 0) return false;
    mean += given[pick] / static_cast<double>(picks.size());
  }
  return std::abs(mean - 2) < 0.1;
}

int main() { return report_on_gpu(sample); }
