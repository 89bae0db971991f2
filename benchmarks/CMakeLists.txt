set(MYSCAN_BENCHMARK_OTHER_CCCL "" CACHE PATH "The include directory of a second CCCL, whose CUB is timed as well")

add_executable(myscan_benchmark accumulators.cu axes.cu calls.cu groups.cu host.cu images.cu main.cu options.cu
                                recurrences.cu segmented.cu selections.cu sharing.cu tensors.cu totals.cu)
target_link_libraries(myscan_benchmark PRIVATE myscan::myscan)

# A peer's cases take minutes to compile, so they are cut into parts.
function(add_peer name source last_part)
  foreach(part RANGE ${last_part})
    add_library(peer_${name}_${part} OBJECT ${source})
    target_compile_definitions(peer_${name}_${part} PRIVATE BENCHMARK_PART=${part})
    target_include_directories(peer_${name}_${part} PRIVATE ${ARGN})
    target_link_libraries(peer_${name}_${part} PRIVATE myscan::myscan)
    target_link_libraries(myscan_benchmark PRIVATE peer_${name}_${part})
  endforeach()
endfunction()

add_peer(myscan peer_myscan.cu 7)
add_peer(cub peer_cub.cu 7)
target_sources(peer_cub_0 PRIVATE peer_cub_segmented.cu)
add_peer(thrust peer_thrust.cu 7)
add_peer(programs_myscan programs_myscan.cu 3)
add_peer(programs_thrust programs_thrust.cu 3)
add_peer(programs_cub programs_cub.cu 3 ${MYSCAN_BENCHMARK_OTHER_CCCL})
if(MYSCAN_BENCHMARK_OTHER_CCCL)
  add_peer(other_cub peer_cub.cu 7 ${MYSCAN_BENCHMARK_OTHER_CCCL})
  target_sources(peer_other_cub_0 PRIVATE peer_cub_lookahead.cu peer_cub_segmented.cu)
endif()
