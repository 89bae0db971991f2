# Gets Catch2, and defines how a test program is added.
find_package(Catch2 3.4 QUIET)

if(NOT Catch2_FOUND)
  find_program(MYSCAN_CONDA NAMES micromamba mamba conda)
  set(prefix ${PROJECT_BINARY_DIR}/catch2)
  if(MYSCAN_CONDA AND NOT EXISTS ${prefix}/include/catch2)
    # Later builds on conda-forge need conda's own C++ library.
    message(STATUS "Getting Catch2 3.5.4 from conda-forge")
    execute_process(COMMAND ${MYSCAN_CONDA} create --yes --quiet --prefix ${prefix} --override-channels
                            --channel conda-forge --no-deps catch2=3.5.4 OUTPUT_QUIET)
  endif()
  find_package(Catch2 3.4 QUIET PATHS ${prefix} NO_DEFAULT_PATH)
endif()

if(NOT Catch2_FOUND)
  message(STATUS "Getting Catch2 3.5.4 from its repository")
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.5.4 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
  list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/extras)
endif()
include(Catch)

# The host half of a test is bookkeeping, not worth much of the optimiser's time. Device code is always optimised.
# At this level GCC suspects a variable in CUB's dispatch.
set(MYSCAN_TEST_CXX_FLAGS "-O1 -Wno-psabi")
set(MYSCAN_TEST_CUDA_FLAGS "-O1 -Xcompiler=-Wno-maybe-uninitialized")

option(MYSCAN_REQUIRE_GPU "Fail the tests that would be skipped" OFF)
if(MYSCAN_REQUIRE_GPU)
  set(MYSCAN_ON_SKIP FAIL_REGULAR_EXPRESSION "SKIPPED:")
else()
  set(MYSCAN_ON_SKIP SKIP_REGULAR_EXPRESSION "SKIPPED:")
endif()

# Most of the time of a build goes to programs that only a GPU can run.
option(MYSCAN_BUILD_GPU_TESTS "Build the tests that need a GPU, even if there is none" OFF)
if(MYSCAN_FOUND_GPU OR MYSCAN_REQUIRE_GPU OR MYSCAN_BUILD_GPU_TESTS)
  set(MYSCAN_BUILDS_ALL ON)
endif()

# The names of the internal functions, for tests/support/bystander.hpp. Those at namespace scope start a line. The ones
# left out are Thrust's hooks, which it looks up beside the arguments itself.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/myscan/detail/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(names "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REPLACE "decltype(auto)" "auto" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z_][^=(;\n]*[ &*][a-z_0-9]+\\(" found "${text}")
  list(TRANSFORM found REPLACE "^.*[ &*]([a-z_0-9]+)\\($" "FORBID(\\1)")
  list(APPEND names ${found})
endforeach()
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "clusive_scan|partition_copy|get_temporary_buffer|synchronize_stream")
list(FILTER names EXCLUDE REGEX "__|decltype|sizeof|alignas")
list(SORT names)
list(LENGTH names count)
list(JOIN names "\n" names)
set(MYSCAN_INTERNAL_NAMES ${PROJECT_BINARY_DIR}/internal_names.inc)
file(CONFIGURE OUTPUT ${MYSCAN_INTERNAL_NAMES} CONTENT "${names}\ninline constexpr int forbidden = ${count};\n")

# A file spends a third of its time on headers, and many instantiate the same kernels.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(few_cores OFF)
if(cores LESS 8)
  set(few_cores ON)
endif()
option(MYSCAN_TEST_BATCHES "Compile several test files at a time, which is quicker on few cores" ${few_cores})

# Appends to `list` the sources, or one file that includes them all. Their own names must then differ.
function(myscan_batch list name)
  set(sources ${ARGN})
  if(MYSCAN_TEST_BATCHES)
    list(TRANSFORM sources REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"  // NOLINT(bugprone-suspicious-include)\n")
    list(JOIN sources "" text)
    set(sources ${PROJECT_BINARY_DIR}/batches/${name})
    file(CONFIGURE OUTPUT ${sources} CONTENT "${text}")
  endif()
  set(${list} ${${list}} ${sources} PARENT_SCOPE)
endfunction()

function(myscan_link_for_test name)
  target_link_libraries(${name} PRIVATE myscan::myscan Threads::Threads)
  target_compile_definitions(${name} PRIVATE INTERNAL_NAMES="${MYSCAN_INTERNAL_NAMES}")
endfunction()

# Sets `properties` for a test with this label. Tests share the GPU, so each of those counts double.
macro(myscan_test_properties label)
  set(properties LABELS ${label} ${MYSCAN_ON_SKIP})
  if(MYSCAN_FOUND_GPU AND NOT "${label}" STREQUAL "host")
    list(APPEND properties PROCESSORS 2)
  endif()
endmacro()

# One command as one test.
function(myscan_add_command_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  myscan_test_properties(${label})
  set_tests_properties(${name} PROPERTIES ${properties} TIMEOUT 900)
endfunction()

function(myscan_add_skipped_test name label reason)
  myscan_add_command_test(${name} ${label} ${CMAKE_COMMAND} -E echo "SKIPPED: ${reason}")
endfunction()

# A Catch2 program. Each test case becomes a CTest test, in a process of its own. In the main one, those tagged [large] take turns, and
# those tagged [alone] get the whole GPU.
function(myscan_add_test name label)
  add_executable(${name} ${ARGN})
  myscan_link_for_test(${name})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  myscan_test_properties(${label})
  set(common TEST_PREFIX "${name}: " PROPERTIES ${properties} TIMEOUT 300)
  if(NOT name STREQUAL "gpu")
    catch_discover_tests(${name} ${common})
  else()
    catch_discover_tests(${name} TEST_SPEC "~[large]~[alone]" ${common})
    catch_discover_tests(${name} TEST_SPEC "[large]~[alone]" ${common} RESOURCE_LOCK memory COST 10)
    catch_discover_tests(${name} TEST_SPEC "[alone]" ${common} RUN_SERIAL ON)
  endif()
endfunction()

# Stands in for a program that is not built. The target `syntax` takes its files through nvcc's device front end.
add_custom_target(syntax)
function(myscan_leave_out name label)
  myscan_add_skipped_test(${name} ${label} "there is no GPU, so this program and all its tests were not built")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  myscan_link_for_test(${name})
  target_link_libraries(${name} PRIVATE Catch2::Catch2)
  set_target_properties(${name} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_COMPILER_LAUNCHER "")
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-fdevice-syntax-only>)
  add_dependencies(syntax ${name})
endfunction()

# A Catch2 program whose every test needs a GPU.
function(myscan_add_gpu_test name label)
  if(MYSCAN_BUILDS_ALL)
    myscan_add_test(${ARGV})
  else()
    myscan_leave_out(${ARGV})
  endif()
endfunction()

function(myscan_add_mpi_test name label ranks target)
  if(NOT MPI_FOUND)
    myscan_add_skipped_test(${name} ${label} "MPI was not found")
    return()
  endif()
  myscan_add_command_test(${name} ${label} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                          $<TARGET_FILE:${target}> ${ARGN})
  # Open MPI refuses to start as root, as in a container, or with more ranks than cores. All ranks are local.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  OMPI_MCA_btl=self,vader)
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 PROCESSORS ${ranks} ENVIRONMENT "${environment}")
endfunction()
