#include <vector>

#include <myscan/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::vector<int> data{1, 2, 3};
  myscan::mpi::scan(myscan::par, MPI_COMM_WORLD, data.begin(), data.end(), data.begin());
  MPI_Finalize();
  return data[2] == 6 ? 0 : 1;
}
