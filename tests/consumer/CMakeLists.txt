# A user's project. tests/packaging builds it with each way to get myscan.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX CUDA)

if(FROM STREQUAL "package")
  find_package(myscan 0.1 REQUIRED)
elseif(FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(myscan GIT_REPOSITORY ${SOURCE} GIT_TAG ${REVISION})
  FetchContent_MakeAvailable(myscan)
else()
  add_subdirectory(${SOURCE} myscan)
endif()

add_executable(consumer consumer.cu host_only.cpp)
target_link_libraries(consumer PRIVATE myscan::myscan)

if(OPTIONAL_TARGETS)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_executable(unmodified unmodified.cu)
  target_link_libraries(unmodified PRIVATE myscan::reroute myscan::reroute_cub)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE myscan::mpi)
endif()
