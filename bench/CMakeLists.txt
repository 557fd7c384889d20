# Each NAME.cpp is the program bench_NAME.

file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE tailrace_core)
  target_compile_definitions(bench_${name} PRIVATE FMT_HEADER_ONLY)
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)  # For their inputs and oracles.
endforeach()

# It is timed beside the tests' materializing writer.
target_sources(bench_cube PRIVATE ${PROJECT_SOURCE_DIR}/tests/text/oracle.cpp)
