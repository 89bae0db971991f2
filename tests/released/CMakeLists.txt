# Every CMake target of release 0.1.0. Like the program, this is added to at each release and never edited.
add_executable(released 0_1_0.cu main.cpp)
target_link_libraries(released PRIVATE myscan::myscan myscan::reroute)
if(MPI_FOUND)
  target_link_libraries(released PRIVATE myscan::mpi)
  target_compile_definitions(released PRIVATE WITH_MPI)
endif()
target_compile_definitions(released PRIVATE NVTX_DISABLE CCCL_DISABLE_NVTX)

# Release 0.2.0.
target_sources(released PRIVATE 0_2_0.cu)
target_link_libraries(released PRIVATE myscan::reroute_cub)
