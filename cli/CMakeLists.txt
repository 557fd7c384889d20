# tailrace_command is the whole command but for main() and its Parquet reader, which the Python package brings itself.

find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|arrow_parquet)\\.cpp$")
add_library(tailrace_command STATIC ${sources})
target_include_directories(tailrace_command PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tailrace_command PUBLIC tailrace_core PRIVATE CLI11::CLI11)
set_target_properties(tailrace_command PROPERTIES UNITY_BUILD ${TAILRACE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(tailrace_command PRIVATE -Os)  # Nothing here is hot.

if(NOT TAILRACE_CLI)
  return()
endif()

add_executable(tailrace_cli main.cpp)
target_link_libraries(tailrace_cli PRIVATE tailrace_command ${CMAKE_DL_LIBS})
# Without it the program gets copies of the C library's variables, which the module that main.cpp loads would not see.
target_compile_options(tailrace_cli PRIVATE -fPIC)
set_target_properties(tailrace_cli PROPERTIES
  OUTPUT_NAME tailrace BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/tailrace)
install(TARGETS tailrace_cli)

if(TAILRACE_ARROW)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
                  OUTPUT_VARIABLE pyarrow_folder RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR "To read Parquet, the command needs pyarrow in ${Python_EXECUTABLE} (see "
                        "requirements/build.txt). To build it without, set TAILRACE_ARROW=OFF.")
  endif()
  # The wheel has no CMake package, and only versioned names for its libraries.
  file(GLOB arrow_libraries ${pyarrow_folder}/libparquet.so.* ${pyarrow_folder}/libarrow.so.*)
  add_library(tailrace_arrow MODULE arrow_parquet.cpp)
  target_include_directories(tailrace_arrow PRIVATE ${PROJECT_SOURCE_DIR})
  # Arrow has a parquet/schema.h too, so its headers must be searched before ours.
  target_include_directories(tailrace_arrow SYSTEM PRIVATE ${pyarrow_folder}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tailrace_arrow PRIVATE ${arrow_libraries} tailrace_core)
  target_link_options(tailrace_arrow PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(tailrace_arrow PROPERTIES INSTALL_RPATH $ORIGIN)
  add_dependencies(tailrace_cli tailrace_arrow)
  install(TARGETS tailrace_arrow LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/tailrace)
  install(FILES ${arrow_libraries} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tailrace)
endif()
