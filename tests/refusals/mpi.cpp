// Options that have no meaning across ranks. See check.cmake.
#include <myscan/mpi.hpp>

void refused(std::vector<int>& v) {
  const auto scan = [&](auto... options) {
    myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, v.begin(), v.end(), v.begin(), options...);
  };

  // REFUSAL: takes segments by_keys or by_flags
  scan(myscan::along(2));
  // REFUSAL: takes segments by_keys or by_flags
  scan(myscan::by_offsets(v.begin(), v.end()));
  // REFUSAL: has no totals or count for segments
  scan(myscan::by_keys(v.begin()), myscan::total_to(v.begin()));
  // REFUSAL: has no totals or count for segments
  scan(myscan::by_flags(v.begin()), myscan::count_to(v.begin()));
  // REFUSAL: takes its start value from myscan::init
  scan(myscan::init_from(v.begin()));
  // REFUSAL: writes its output in parts
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, v.begin(), v.end(), std::back_inserter(v));
  // REFUSAL: A stream is not an execution policy
  myscan::mpi::scan(cudaStream_t{}, MPI_COMM_WORLD, v.begin(), v.end(), v.begin());
}
