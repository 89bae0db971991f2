# Settings for this project's own programs. None of them reaches a consumer.
option(MYSCAN_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${CUDAToolkit_BIN_DIR} PATHS /usr/local/cuda/bin REQUIRED)
endif()

# The first GPU's architecture, or Hopper on a machine without one.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE gpus ERROR_QUIET)
set(MYSCAN_FOUND_GPU OFF)
set(architecture 90)
if(gpus MATCHES "^([0-9]+)\\.([0-9])")
  set(MYSCAN_FOUND_GPU ON)
  set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES ${architecture}-real CACHE STRING "The GPUs to build for")
endif()

find_program(MYSCAN_CCACHE ccache)
foreach(language CXX CUDA)
  if(MYSCAN_CCACHE AND NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
    set(CMAKE_${language}_COMPILER_LAUNCHER ${MYSCAN_CCACHE})
  endif()
  set(CMAKE_${language}_STANDARD 17)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
add_compile_definitions(MYSCAN_SHOW_WARNINGS)
if(MYSCAN_WARNINGS_AS_ERRORS)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX QUIET)
find_package(Threads REQUIRED)
