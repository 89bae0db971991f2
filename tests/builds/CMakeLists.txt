# The same code under the compiler options, macros and kinds of link that change how it behaves.
if(NOT MYSCAN_BUILDS_ALL)
  myscan_leave_out(builds builds conversions.cu libraries.cu library.cu link_time.cu macros.cu other_file.cu relocatable.cu)
  target_compile_definitions(builds PRIVATE LIBRARY_FUNCTION=scan)
  set_source_files_properties(relocatable.cu PROPERTIES COMPILE_OPTIONS -rdc=true)
  return()
endif()

# The older paths are built as PTX, which a newer GPU compiles when it loads them.
foreach(architecture 75 80)
  myscan_add_test(compute_${architecture} builds every_kernel.cu)
  set_target_properties(compute_${architecture} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
endforeach()

# Under -G nvcc warns at random (see docs/limits.md), so here only ptxas's warnings are errors. The targets above
# hold the same file to the rest.
myscan_add_test(device_debug builds every_kernel.cu)
get_target_property(options device_debug COMPILE_OPTIONS)
list(TRANSFORM options REPLACE -Werror=all-warnings -Xptxas=-Werror)
set_property(TARGET device_debug PROPERTY COMPILE_OPTIONS ${options} -G)

myscan_add_test(relocatable_per_thread builds relocatable.cu other_file.cu)
target_compile_options(relocatable_per_thread PRIVATE --default-stream=per-thread)
set_target_properties(relocatable_per_thread PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

myscan_add_test(macros builds macros.cu)

myscan_add_test(conversions builds conversions.cu)
target_compile_options(conversions PRIVATE -Werror=all-warnings -Xcompiler=-Wconversion,-Wsign-conversion,-Wshadow)

# From CCCL 3.2 on, CUB itself needs exceptions.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.2)
  add_executable(no_exceptions no_exceptions.cu)
  target_link_libraries(no_exceptions PRIVATE myscan::reroute_cub)
  target_compile_options(no_exceptions PRIVATE -Xcompiler=-fno-exceptions)
  myscan_add_command_test("no_exceptions: a file that uses only CUB is rerouted" builds no_exceptions)
endif()

# Each library has the static runtime. One shares this program's architecture, and one has another version of myscan.
file(READ ${PROJECT_SOURCE_DIR}/include/myscan/version.hpp version_header)
string(REGEX REPLACE "PATCH [0-9]+" "PATCH 99" version_header "${version_header}")
file(CONFIGURE OUTPUT other_version/myscan/version.hpp CONTENT "${version_header}")
myscan_add_test(libraries builds libraries.cu)
foreach(kind sm75 twin other_version)
  add_library(library_${kind} SHARED library.cu)
  target_link_libraries(library_${kind} PRIVATE myscan::myscan)
  target_compile_definitions(library_${kind} PRIVATE LIBRARY_FUNCTION=scan_in_${kind})
  target_compile_options(library_${kind} PRIVATE -Xcompiler=-fno-inline)  # so that the linker can share it all
  target_link_libraries(libraries PRIVATE library_${kind})
endforeach()
set_target_properties(library_sm75 PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_compile_definitions(library_sm75 PRIVATE _GLIBCXX_DEBUG)
target_include_directories(library_other_version BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/other_version)

# Device link-time optimisation, from an older architecture to the first one of this build.
string(REGEX MATCH "[0-9]+" linked "${CMAKE_CUDA_ARCHITECTURES}")
foreach(architecture 75 80)
  if(NOT EXISTS ${CUDAToolkit_BIN_DIR}/../nvvm/lib64/libnvvm.so)
    myscan_add_skipped_test(link_time_${architecture} builds "this toolkit cannot optimise device code at link time")
  elseif(linked GREATER architecture)
    myscan_add_test(link_time_${architecture} builds link_time.cu)
    set_target_properties(link_time_${architecture} PROPERTIES CUDA_ARCHITECTURES OFF CUDA_SEPARABLE_COMPILATION ON)
    target_compile_options(link_time_${architecture} PRIVATE -gencode=arch=compute_${architecture},code=lto_${architecture})
    target_link_options(link_time_${architecture} PRIVATE "$<DEVICE_LINK:-dlto;-arch=sm_${linked}>")
  endif()
endforeach()
