// The row pointers of a sparse matrix from its rows' lengths, and then a running sum within each row.
#include <thrust/device_vector.h>

#include <myscan/myscan.hpp>

#include "example.hpp"

bool build_rows() {
  const thrust::device_vector<int> row_lengths{2, 0, 3};

  thrust::device_vector<std::int64_t> rows(row_lengths.size() + 1);
  const std::int64_t nonzeros = myscan::offsets(myscan::par, row_lengths.begin(), row_lengths.end(), rows.begin());

  thrust::device_vector<float> values(nonzeros, 0.5F);
  thrust::device_vector<float> row_sums(row_lengths.size());
  myscan::scan(myscan::par, values.begin(), values.end(), values.begin(), myscan::by_offsets(rows.begin(), rows.end()),
               myscan::total_to(row_sums.begin()));

  return thrust::host_vector<std::int64_t>(rows) == thrust::host_vector<std::int64_t>{0, 2, 2, 5} &&
         thrust::host_vector<float>(row_sums) == thrust::host_vector<float>{1, 0, 1.5F};
}

int main() { return report_on_gpu(build_rows); }
