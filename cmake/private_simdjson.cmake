# Gives a copy of simdjson's shared library a name and a namespace of its own.
#
# Arrow's Parquet library exports another release of simdjson. In a program that has both, the loader would bind our
# calls to that one, whose classes are laid out differently from those in our header.
function(make_simdjson_private library copy)
  find_program(TAILRACE_PATCHELF patchelf REQUIRED HINTS ${TAILRACE_DEPS}/bin)
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only --format=just-symbols ${library}
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]*8simdjson[^\n]*" symbols "${symbols}")
  set(renamings "")
  foreach(symbol IN LISTS symbols)
    string(REPLACE 8simdjson 17tailrace_simdjson renamed ${symbol})  # Mangled names start with their length.
    string(APPEND renamings "${symbol} ${renamed}\n")
  endforeach()
  file(WRITE ${copy}.names "${renamings}")
  cmake_path(GET copy FILENAME soname)
  execute_process(COMMAND ${TAILRACE_PATCHELF} --rename-dynamic-symbols ${copy}.names --set-soname ${soname}
                          --output ${copy}.new ${library} COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
  set_target_properties(simdjson::simdjson PROPERTIES IMPORTED_SONAME_RELEASE ${soname})
  target_compile_definitions(simdjson::simdjson INTERFACE simdjson=tailrace_simdjson)
  # The names in its type information stay as they were, which a sanitizer would take for objects of the wrong class.
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/import/json.cpp ${PROJECT_SOURCE_DIR}/src/text/json.cpp
               APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=vptr)
endfunction()
