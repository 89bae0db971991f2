set(CMAKE_CXX_FLAGS_RELEASE ${MYSCAN_TEST_CXX_FLAGS})
set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

myscan_add_test(host host/arithmetic.cpp host/containers.cpp host/options.cpp)
myscan_add_test(host_cpp_system host/containers.cpp)
target_compile_definitions(host_cpp_system PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
myscan_add_test(host_nvcc host/with_nvcc.cu)

myscan_add_test(gpu gpu/iterators.cu gpu/lengths.cu gpu/options.cu gpu/policy.cu gpu/process.cu gpu/same_bits.cu
                gpu/types.cu gpu/user_code.cu gpu/warp_and_block.cu)
target_compile_options(gpu PRIVATE --extended-lambda)
myscan_add_test(reroute gpu/reroute.cu)
target_link_libraries(reroute PRIVATE myscan::reroute)

# The older paths are built as PTX, which a newer GPU compiles when it loads them.
foreach(architecture 75 80)
  myscan_add_test(compute_${architecture} builds/every_kernel.cu)
  add_library(library_sm${architecture} SHARED builds/library.cu)
  target_link_libraries(library_sm${architecture} PRIVATE myscan::myscan)
  target_compile_definitions(library_sm${architecture} PRIVATE LIBRARY_FUNCTION=scan_for_sm${architecture})
  set_target_properties(compute_${architecture} library_sm${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
endforeach()
myscan_add_test(two_libraries builds/two_libraries.cu)
target_link_libraries(two_libraries PRIVATE library_sm75 library_sm80)

myscan_add_test(device_debug builds/every_kernel.cu)
target_compile_options(device_debug PRIVATE -G)
myscan_add_test(relocatable_per_thread builds/every_kernel.cu)
target_compile_options(relocatable_per_thread PRIVATE --default-stream=per-thread)
set_target_properties(relocatable_per_thread PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

# Each REFUSAL in these files names the message that its code must fail to compile with.
foreach(source refusals/options.cpp refusals/gpu.cu)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  cmake_path(GET source STEM stem)
  add_library(refusals_${stem} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(refusals_${stem} PRIVATE myscan::myscan)
  target_compile_options(refusals_${stem} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  add_test(NAME "refusals: ${stem}"
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DTARGET=refusals_${stem}
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source} -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals/check.cmake)
  set_tests_properties("refusals: ${stem}" PROPERTIES RESOURCE_LOCK build_tree)
endforeach()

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
