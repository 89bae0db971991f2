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
set(MYSCAN_TEST_CXX_FLAGS -O1)
set(MYSCAN_TEST_CUDA_FLAGS "-O1 -Xcompiler=-Wno-maybe-uninitialized")

function(myscan_add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE myscan::myscan Threads::Threads)
endfunction()

# Each test case becomes a CTest test, in a process of its own.
function(myscan_add_test name)
  myscan_add_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  catch_discover_tests(${name} TEST_PREFIX "${name}: " PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 300)
endfunction()

function(myscan_add_mpi_test name ranks target)
  if(MPI_FOUND)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: MPI was not found")
  endif()
  # Open MPI refuses to start as root, as in a container, or with more ranks than cores. All ranks are local.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  OMPI_MCA_btl=self,vader)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 120 ENVIRONMENT "${environment}")
endfunction()
