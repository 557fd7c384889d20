# tailrace_command is the whole command but for main() and its Parquet reader, which the Python package brings itself.

find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|arrow_parquet)\\.cpp$")
add_library(tailrace_command STATIC ${sources})
target_include_directories(tailrace_command PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tailrace_command PUBLIC tailrace_core PRIVATE CLI11::CLI11)
target_compile_options(tailrace_command PRIVATE -Os)  # Nothing here is hot.

if(NOT TAILRACE_CLI)
  return()
endif()

add_executable(tailrace_cli main.cpp)
target_link_libraries(tailrace_cli PRIVATE tailrace_command)
set_target_properties(tailrace_cli PROPERTIES
  OUTPUT_NAME tailrace INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/tailrace)
install(TARGETS tailrace_cli)
