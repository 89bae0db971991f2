set(CMAKE_CXX_FLAGS_RELEASE ${MYSCAN_TEST_CXX_FLAGS})
set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

myscan_batch(host_files host.cpp host/accumulators.cpp host/arithmetic.cpp host/axes.cpp host/options.cpp
             host/recurrences.cpp host/selections.cpp host/tensors.cpp host/three_pass.cpp)
myscan_add_test(host ${host_files} host/containers.cpp)
myscan_add_test(host_cpp_system host/containers.cpp)
target_compile_definitions(host_cpp_system PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
myscan_add_test(host_nvcc host/occupancy.cu host/plan.cu host/with_nvcc.cu)

myscan_batch(gpu_files gpu_1.cu gpu/accumulators.cu gpu/axes.cu gpu/monotonic.cu gpu/same_bits.cu)
myscan_batch(gpu_files gpu_2.cu gpu/objects.cu gpu/options.cu gpu/recurrences.cu gpu/segmented.cu gpu/tensors.cu)
myscan_batch(gpu_files gpu_3.cu gpu/runtime.cu gpu/sides.cu gpu/types.cu gpu/user_code.cu)
myscan_batch(gpu_files gpu_4.cu gpu/iterators.cu gpu/lengths.cu gpu/policy.cu gpu/process.cu gpu/warp_and_block.cu)
myscan_batch(gpu_files gpu_5.cu gpu/reductions.cu gpu/selections.cu gpu/three_pass.cu gpu/wide_keys.cu)
myscan_batch(gpu_files gpu_6.cu gpu/look_alikes.cu gpu/memory.cu gpu/reductions_in_place.cu gpu/streams.cu)
myscan_add_test(gpu gpu/combinations.cu ${gpu_files} gpu/without_nvcc.cpp)
target_compile_options(gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
foreach(function LaunchKernelExC Malloc MallocAsync MemsetAsync DeviceGetAttribute EventRecord)
  target_link_options(gpu PRIVATE LINKER:--wrap=cuda${function})  # see gpu/runtime.cu
endforeach()
myscan_add_test(reroute gpu/reroute.cu)
target_link_libraries(reroute PRIVATE myscan::reroute)
myscan_add_test(reroute_cub gpu/reroute_cub.cu)
target_link_libraries(reroute_cub PRIVATE myscan::reroute myscan::reroute_cub)  # the harder order

myscan_add_test(nvrtc gpu/nvrtc.cpp)
target_link_libraries(nvrtc PRIVATE CUDA::nvrtc CUDA::cudart_static)
list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 cuda_include)
target_compile_definitions(nvrtc PRIVATE MYSCAN_INCLUDE="${PROJECT_SOURCE_DIR}/include" CUDA_INCLUDE="${cuda_include}")

# These take minutes to compile, and most can only be skipped without a GPU.
option(MYSCAN_TEST_BUILDS "Test other compiler options, macros and kinds of link" ${MYSCAN_FOUND_GPU})
if(MYSCAN_TEST_BUILDS)
  add_subdirectory(builds)
else()
  myscan_add_skipped_test(builds "MYSCAN_TEST_BUILDS is off")
endif()

add_subdirectory(released)
foreach(side host gpu)
  if(MPI_FOUND)
    myscan_add_mpi_test("released: ${side} data" 1 released ${side})
  else()
    add_test(NAME "released: ${side} data" COMMAND released ${side})
    set_tests_properties("released: ${side} data" PROPERTIES ${MYSCAN_ON_SKIP})
  endif()
endforeach()

add_test(NAME "layers: each uses only those below it" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers)

# Each REFUSAL in these files names the message that its code must fail to compile with.
function(add_refusals source library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  cmake_path(GET source STEM stem)
  add_library(refusals_${stem} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(refusals_${stem} PRIVATE ${library})
  target_compile_options(refusals_${stem} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  add_test(NAME "refusals: ${stem}"
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DTARGET=refusals_${stem}
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals/check.cmake)
  set_tests_properties("refusals: ${stem}" PROPERTIES RESOURCE_LOCK build_tree)
endfunction()
add_refusals(refusals/options.cpp myscan::myscan)
add_refusals(refusals/gpu.cu myscan::myscan)
add_refusals(refusals/lambdas.cu myscan::myscan)
if(MPI_FOUND)
  add_refusals(refusals/mpi.cpp myscan::mpi)
else()
  myscan_add_skipped_test("refusals: mpi" "MPI was not found")
endif()

add_test(NAME "docs: quotes match the examples"
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/quotes.cmake)

if(MPI_FOUND)
  myscan_add_test_program(mpi mpi/scan.cu)
  target_link_libraries(mpi PRIVATE myscan::mpi Catch2::Catch2)
endif()
foreach(side host gpu)
  foreach(ranks 1 2 3 4)
    myscan_add_mpi_test("mpi: ${side} data on ${ranks} ranks" ${ranks} mpi "[${side}]")
  endforeach()
endforeach()
