// The recurrence h[t] = a[t] * h[t - 1] + b[t] over a batch of sequences, which arrive a chunk at a time.
#include <thrust/device_vector.h>

#include <cmath>

#include <myscan/myscan.hpp>

#include "example.hpp"

constexpr int batch = 4;
constexpr int steps = 1000;  // of a chunk
constexpr int channels = 64;

bool solve() {
  constexpr int size = batch * steps * channels;
  thrust::device_vector<double> state(batch * channels, 1.0);
  thrust::host_vector<double> expected = state;
  for (int chunk = 0; chunk < 3; ++chunk) {
    thrust::host_vector<double> factors(size);
    thrust::host_vector<double> terms(size);
    for (int i = 0; i < size; ++i) {
      factors[i] = 0.999 + 0.001 * std::cos(i + chunk);
      terms[i] = std::sin(i + chunk);
    }
    const thrust::device_vector<double> a = factors;
    thrust::device_vector<double> b = terms;

    // The data is [batch][steps][channels], and the state [batch][channels].
    myscan::linear_recurrence(myscan::par, a.begin(), a.end(), b.begin(), b.begin(), myscan::along(steps, channels),
                              myscan::init_each(state.begin()), myscan::total_to(state.begin()));

    const thrust::host_vector<double> found = b;
    for (int i = 0; i < size; ++i) {
      double& h = expected[i / (steps * channels) * channels + i % channels];
      h = factors[i] * h + terms[i];
      if (!(std::abs(found[i] - h) < 1e-9)) return false;
    }
  }
  return true;
}

int main() { return report_on_gpu(solve); }
