# tailrace_command is the whole command but for main(). The Python package runs it too.

find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(tailrace_command STATIC ${sources})
target_link_libraries(tailrace_command PUBLIC tailrace_front_end PRIVATE CLI11::CLI11)
set_target_properties(tailrace_command PROPERTIES UNITY_BUILD ${TAILRACE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(tailrace_command PRIVATE -Os)  # Nothing here is hot.

if(NOT TAILRACE_CLI)
  return()
endif()

add_executable(tailrace_cli main.cpp)
target_link_libraries(tailrace_cli PRIVATE tailrace_command)
set_target_properties(tailrace_cli PROPERTIES
  OUTPUT_NAME tailrace BUILD_RPATH ${TAILRACE_ORIGIN}
  INSTALL_RPATH ${TAILRACE_ORIGIN}/../${CMAKE_INSTALL_LIBDIR}/tailrace)
install(TARGETS tailrace_cli)
