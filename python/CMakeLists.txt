# The two libraries of the Python package. pyproject.toml runs this.
cmake_minimum_required(VERSION 3.24)
project(myscan_python LANGUAGES CXX)
add_subdirectory(.. myscan)

function(add_scans name)
  list(TRANSFORM ARGN PREPEND native/)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE myscan::myscan)
  # Later versions of CCCL deprecate an iterator whose replacement the earlier ones lack.
  target_compile_definitions(${name} PRIVATE CCCL_IGNORE_DEPRECATED_API)
  # Each keeps its own copy of the CUDA runtime, whichever one a framework has loaded.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden CUDA_STANDARD 17)
  install(TARGETS ${name} DESTINATION myscan)
endfunction()

add_scans(myscan_cpu host.cpp)
target_compile_definitions(myscan_cpu PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(myscan_cpu PRIVATE -fwrapv)
find_path(MYSCAN_CCCL thrust/version.h PATH_SUFFIXES nvidia/cu13/include/cccl NO_CMAKE_SYSTEM_PATH)
if(MYSCAN_CCCL)
  target_include_directories(myscan_cpu SYSTEM PRIVATE ${MYSCAN_CCCL})
endif()

option(MYSCAN_CUDA "Build the scans for the GPU, if there is an nvcc" ON)
if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc)
endif()
if(NOT MYSCAN_CUDA OR NOT (CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
  message(STATUS "myscan: building for the CPU alone")
  return()
endif()

# With no GPU either, nvcc's default runs on all that it supports.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE gpus ERROR_QUIET)
if(gpus MATCHES "^[0-9]+\\." AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  string(REPLACE "." "" gpus "${gpus}")
  string(REGEX MATCHALL "[0-9]+" CMAKE_CUDA_ARCHITECTURES "${gpus}")
  list(REMOVE_DUPLICATES CMAKE_CUDA_ARCHITECTURES)
endif()
enable_language(CUDA)
add_scans(myscan_cuda float_extremes.cu integer_extremes.cu products.cu recurrences.cu segmented_sums.cu sums.cu
          widening_sums.cu)
