// Numbers the particles of cells that are spread over MPI ranks, and times that beside a local scan.
// usage: mpirun -n RANKS global_ids [CELLS_PER_RANK]
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <myscan/mpi.hpp>

#include "example.hpp"

template <class F>
double best_microseconds(F f) {
  std::vector<double> times(10);
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    f();
    time = (MPI_Wtime() - start) * 1e6;
  }
  return *std::min_element(times.begin(), times.end());
}

template <class Vector>
bool number_particles(std::int64_t cells, std::int64_t rank, std::int64_t ranks) {
  const Vector counts(cells, 3);
  Vector first_ids(cells);
  Vector total(1);

  const double local = best_microseconds(
      [&] { myscan::scan(myscan::par, counts.begin(), counts.end(), first_ids.begin(), myscan::exclusive); });
  const double global = best_microseconds([&] {
    myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, counts.begin(), counts.end(), first_ids.begin(), myscan::exclusive,
                      myscan::total_to(total.begin()));
  });

  if (rank == 0) std::printf("across ranks: %.0f us, local scan: %.0f us\n", global, local);
  return first_ids.back() == 3 * ((rank + 1) * cells - 1) && total[0] == 3 * ranks * cells;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int status = report([&] {
    const std::int64_t cells = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1'000'000;
    if (cells <= 0) throw std::invalid_argument("usage: global_ids [CELLS_PER_RANK], a positive number");
    if (!have_gpu()) return number_particles<std::vector<std::int64_t>>(cells, rank, ranks);
    int gpus = 0;
    check(cudaGetDeviceCount(&gpus));
    check(cudaSetDevice(rank % gpus));
    return number_particles<thrust::device_vector<std::int64_t>>(cells, rank, ranks);
  });
  MPI_Finalize();
  return status;
}
