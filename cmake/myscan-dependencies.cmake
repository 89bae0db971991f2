# Attaches what depends on the machine that compiles. The installed package calls it too, so it holds no such path.
function(myscan_add_dependencies core mpi)
  # nvcc finds CCCL itself. The host compiler gets the toolkit's as system directories, behind any of the user's own.
  find_package(CUDAToolkit QUIET)
  foreach(directory IN LISTS CUDAToolkit_INCLUDE_DIRS)
    foreach(candidate "${directory}/cccl" "${directory}")
      if(EXISTS "${candidate}")
        set(for_host "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:${candidate}>>")
        target_include_directories(${core} SYSTEM INTERFACE "${for_host}")
      endif()
    endforeach()
  endforeach()

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CUDA" IN_LIST languages)
    target_compile_features(${core} INTERFACE $<BUILD_INTERFACE:cuda_std_17>)
  endif()

  # Resolved only if the target is linked, so the core needs no MPI. The user calls find_package(MPI).
  target_link_libraries(${mpi} INTERFACE $<BUILD_INTERFACE:MPI::MPI_CXX>)
endfunction()
