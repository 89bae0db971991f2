cmake_minimum_required(VERSION 3.24)

file(STRINGS include/myscan/version.hpp version_lines REGEX "^#define MYSCAN_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(myscan VERSION ${version} DESCRIPTION "Reproducible GPU scans at copy speed" LANGUAGES CXX)

include(GNUInstallDirs)

add_library(myscan INTERFACE)
add_library(myscan::myscan ALIAS myscan)
target_include_directories(myscan INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(myscan INTERFACE cxx_std_17)
target_link_libraries(myscan INTERFACE ${CMAKE_DL_LIBS})

add_library(myscan_reroute INTERFACE)
add_library(myscan::reroute ALIAS myscan_reroute)
set_target_properties(myscan_reroute PROPERTIES EXPORT_NAME reroute)
target_link_libraries(myscan_reroute INTERFACE myscan)
target_compile_options(myscan_reroute INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-include myscan/compat/reroute.hpp>")

add_library(myscan_reroute_cub INTERFACE)
add_library(myscan::reroute_cub ALIAS myscan_reroute_cub)
set_target_properties(myscan_reroute_cub PROPERTIES EXPORT_NAME reroute_cub)
target_link_libraries(myscan_reroute_cub INTERFACE myscan)
target_compile_options(myscan_reroute_cub INTERFACE
                       "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-DMYSCAN_REROUTE_CUB -include myscan/compat/reroute_cub.hpp>")

add_library(myscan_mpi INTERFACE)
add_library(myscan::mpi ALIAS myscan_mpi)
set_target_properties(myscan_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(myscan_mpi INTERFACE myscan)

include(cmake/myscan-dependencies.cmake)
myscan_add_dependencies(myscan myscan_mpi)

option(MYSCAN_INSTALL "Install myscan's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(MYSCAN_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(MYSCAN_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(MYSCAN_BUILD_BENCHMARKS "Build the benchmark" OFF)
if(NOT (BUILD_TESTING OR MYSCAN_BUILD_EXAMPLES OR MYSCAN_BUILD_BENCHMARKS))
  return()
endif()

include(cmake/development.cmake)
enable_language(CUDA)
if(BUILD_TESTING)
  enable_testing()
  include(cmake/testing.cmake)
  add_subdirectory(tests)
  add_subdirectory(compat)
endif()
if(MYSCAN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(MYSCAN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
