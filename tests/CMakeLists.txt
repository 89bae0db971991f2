set(CMAKE_CXX_FLAGS_RELEASE ${MYSCAN_TEST_CXX_FLAGS})
set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

myscan_batch(host_files host.cpp host/accumulators.cpp host/arithmetic.cpp host/axes.cpp host/options.cpp
             host/recurrences.cpp host/selections.cpp host/tensors.cpp host/three_pass.cpp)
myscan_add_test(host host ${host_files} host/containers.cpp)
myscan_add_test(host_cpp_system host host/containers.cpp)
target_compile_definitions(host_cpp_system PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
myscan_batch(nvcc_files host_nvcc.cu host/iterators.cu host/with_nvcc.cu)
myscan_add_test(host_nvcc host host/occupancy.cu host/plan.cu ${nvcc_files})

# Built even without a GPU, so that every kernel is compiled to machine code.
myscan_add_test(every_kernel gpu builds/every_kernel.cu)

myscan_batch(gpu_files gpu_1.cu gpu/accumulators.cu gpu/axes.cu gpu/monotonic.cu gpu/same_bits.cu)
myscan_batch(gpu_files gpu_2.cu gpu/objects.cu gpu/options.cu gpu/recurrences.cu gpu/segmented.cu gpu/tensors.cu)
myscan_batch(gpu_files gpu_3.cu gpu/runtime.cu gpu/sides.cu gpu/stand_ins.cu gpu/types.cu gpu/user_code.cu)
myscan_batch(gpu_files gpu_4.cu gpu/iterators.cu gpu/lengths.cu gpu/policy.cu gpu/positions.cu gpu/process.cu
             gpu/warp_and_block.cu)
myscan_batch(gpu_files gpu_5.cu gpu/reductions.cu gpu/selections.cu gpu/three_pass.cu gpu/wide_keys.cu)
myscan_batch(gpu_files gpu_6.cu gpu/look_alikes.cu gpu/memory.cu gpu/reductions_in_place.cu gpu/sharing.cu gpu/streams.cu)
myscan_add_gpu_test(gpu gpu gpu/combinations.cu ${gpu_files} gpu/without_nvcc.cpp)
target_compile_options(gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
foreach(function LaunchKernelExC Malloc MallocAsync MemsetAsync DeviceGetAttribute EventRecord)
  target_link_options(gpu PRIVATE LINKER:--wrap=cuda${function})  # see gpu/runtime.cu
endforeach()
myscan_add_test(reroute gpu gpu/reroute.cu)
target_link_libraries(reroute PRIVATE myscan::reroute)
myscan_add_test(reroute_cub gpu gpu/reroute_cub.cu)
target_link_libraries(reroute_cub PRIVATE myscan::reroute myscan::reroute_cub)  # the harder order

myscan_add_gpu_test(reroute_selections gpu gpu/reroute_selections.cu)
target_link_libraries(reroute_selections PRIVATE myscan::reroute_cub)

myscan_add_test(nvrtc gpu gpu/nvrtc.cpp)
target_link_libraries(nvrtc PRIVATE CUDA::nvrtc CUDA::cudart_static)
list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 cuda_include)
target_compile_definitions(nvrtc PRIVATE MYSCAN_INCLUDE="${PROJECT_SOURCE_DIR}/include" CUDA_INCLUDE="${cuda_include}")

add_subdirectory(builds)

add_subdirectory(released)
foreach(side host gpu)
  if(MPI_FOUND)
    myscan_add_mpi_test("released: ${side} data" ${side} 1 released ${side})
  else()
    myscan_add_command_test("released: ${side} data" ${side} released ${side})
  endif()
endforeach()

myscan_add_command_test("layers: each uses only those below it" host ${CMAKE_CURRENT_SOURCE_DIR}/layers)

# Each REFUSAL in these files names the message that its code must fail to compile with.
function(add_refusals source library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  cmake_path(GET source STEM stem)
  add_library(refusals_${stem} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(refusals_${stem} PRIVATE ${library})
  target_compile_options(refusals_${stem} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  myscan_add_command_test("refusals: ${stem}" host
                          ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DTARGET=refusals_${stem}
                          -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals/check.cmake)
  set_tests_properties("refusals: ${stem}" PROPERTIES RESOURCE_LOCK build_tree)
endfunction()
add_refusals(refusals/options.cpp myscan::myscan)
add_refusals(refusals/gpu.cu myscan::myscan)
add_refusals(refusals/lambdas.cu myscan::myscan)
if(MPI_FOUND)
  add_refusals(refusals/mpi.cpp myscan::mpi)
else()
  myscan_add_skipped_test("refusals: mpi" host "MPI was not found")
endif()

myscan_add_command_test("docs: quotes match the examples" host
                        ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/quotes.cmake)

find_package(Python3 QUIET)
if(Python3_FOUND)
  myscan_add_command_test("docs: tables match the measurements" host
                          Python3::Interpreter ${PROJECT_SOURCE_DIR}/benchmarks/report.py --check)
else()
  myscan_add_skipped_test("docs: tables match the measurements" host "Python was not found")
endif()

set(sides host gpu)
if(MPI_FOUND)
  add_executable(mpi mpi/scan.cu)
  myscan_link_for_test(mpi)
  target_link_libraries(mpi PRIVATE myscan::mpi Catch2::Catch2)
  if(NOT MYSCAN_BUILDS_ALL)
    set(sides host)
    target_compile_definitions(mpi PRIVATE WITHOUT_GPU_TESTS)
    myscan_leave_out(mpi_on_gpu mpi mpi/scan.cu)
    target_link_libraries(mpi_on_gpu PRIVATE myscan::mpi)
  endif()
endif()
foreach(side IN LISTS sides)
  foreach(ranks 1 2 3 4)
    myscan_add_mpi_test("mpi: ${side} data on ${ranks} ranks" mpi ${ranks} mpi "[${side}]")
  endforeach()
endforeach()
