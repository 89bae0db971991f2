// Scans within rows: the ragged rows of a sparse matrix, and the equal rows of a dense one.
#include <thrust/device_vector.h>
#include <thrust/iterator/discard_iterator.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

using floats = thrust::host_vector<float>;

bool scan_ragged_rows() {
  const thrust::device_vector<int> counts{2, 0, 3};
  thrust::device_vector<std::int64_t> offsets(counts.size() + 1);
  const std::int64_t size = myscan::offsets(myscan::par, counts.begin(), counts.end(), offsets.begin());

  const thrust::device_vector<float> values(size, 0.5F);
  thrust::device_vector<float> totals(counts.size());
  myscan::scan(myscan::par, values.begin(), values.end(), thrust::make_discard_iterator(),
               myscan::by_offsets(offsets.begin(), offsets.end()), myscan::total_to(totals.begin()));

  return thrust::host_vector<std::int64_t>(offsets) == thrust::host_vector<std::int64_t>{0, 2, 2, 5} &&
         floats(totals) == floats{1, 0, 1.5F};
}

bool scan_equal_rows() {
  constexpr int width = 3;
  thrust::device_vector<float> matrix{1, 2, 3, 4, 5, 6};
  thrust::device_vector<float> row_sums(matrix.size() / width);
  myscan::scan(myscan::par, matrix.begin(), matrix.end(), matrix.begin(), myscan::along(width),
               myscan::total_to(row_sums.begin()));

  return floats(matrix) == floats{1, 3, 6, 4, 9, 15} && floats(row_sums) == floats{6, 15};
}

int main() {
  return report_on_gpu([] { return scan_ragged_rows() && scan_equal_rows(); });
}
