// A user's program for the public interface of every release so far. Each release adds a file and a line below.
// Nothing here is ever edited: if a change breaks this program, the change is wrong.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>

#ifdef WITH_MPI
#  include <mpi.h>
#endif

/// Each returns the number of expectations that failed.
int use_0_1_0(bool gpu);
int use_0_2_0(bool gpu);

int main(int argc, char** argv) {
  const bool gpu = argc > 1 && std::strcmp(argv[1], "gpu") == 0;
  int gpus = 0;
  if (gpu && (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0)) {
    std::puts("SKIPPED: there is no GPU");
    return 0;
  }
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  int failures = 0;
  failures += use_0_1_0(gpu);
  failures += use_0_2_0(gpu);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return failures == 0 ? 0 : 1;
}
