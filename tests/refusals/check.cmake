# Passes if TARGET fails to build, with every message that a REFUSAL comment in SOURCE names.
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${TARGET}
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(STRINGS ${SOURCE} refusals REGEX "// REFUSAL: ")
if(status EQUAL 0 OR NOT refusals)
  message(FATAL_ERROR "Nothing was refused:\n${output}")
endif()

foreach(line IN LISTS refusals)
  string(REGEX REPLACE ".*// REFUSAL: " "" expected "${line}")
  if(NOT output MATCHES "error[^\n]*${expected}")
    message(FATAL_ERROR "No error says \"${expected}\":\n${output}")
  endif()
endforeach()
