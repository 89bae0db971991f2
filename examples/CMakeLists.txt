add_executable(line_index line_index.cu)
target_link_libraries(line_index PRIVATE myscan::myscan)
target_compile_definitions(line_index PRIVATE DEFAULT_FILE="${PROJECT_SOURCE_DIR}/README.md")

if(MPI_FOUND)
  add_executable(global_ids global_ids.cu)
  target_link_libraries(global_ids PRIVATE myscan::mpi)
endif()

# These need a GPU.
foreach(example chunked compaction first_scan graph_capture recurrence rows running_carry sampling summed_area_table)
  if(BUILD_TESTING AND NOT MYSCAN_BUILDS_ALL)
    myscan_leave_out(${example} examples ${example}.cu)
    continue()
  endif()
  add_executable(${example} ${example}.cu)
  target_link_libraries(${example} PRIVATE myscan::myscan)
  if(BUILD_TESTING)
    myscan_add_command_test("example: ${example}" examples ${example})
  endif()
endforeach()

if(NOT BUILD_TESTING)
  return()
endif()

# The README's program does not check itself, or look for a GPU.
if(MYSCAN_FOUND_GPU OR MYSCAN_REQUIRE_GPU)
  set_tests_properties("example: first_scan" PROPERTIES PASS_REGULAR_EXPRESSION "^1000\n")
elseif(MYSCAN_BUILDS_ALL)
  set_tests_properties("example: first_scan" PROPERTIES DISABLED ON)
endif()

myscan_add_command_test("example: line_index" examples line_index)
myscan_add_mpi_test("example: global_ids" examples 2 global_ids)
