# Cross-compiles every kernel for Arm, with the tests that need no library but Highway's headers. See `make test-neon`.

cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
project(tailrace_neon LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

set(root ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/flags.cmake)

file(GLOB sources CONFIGURE_DEPENDS ${root}/src/base/*.cpp ${root}/src/kernels/*.cpp ${root}/src/codecs/pco_*.cpp
     ${root}/src/types/number_type.cpp)
list(FILTER sources EXCLUDE REGEX "/version\\.cpp$")
add_library(kernels STATIC ${sources})
target_include_directories(kernels PUBLIC ${root}/include ${root}/src ${root}/tests)
target_include_directories(kernels SYSTEM PUBLIC ${TAILRACE_DEPS}/include)
target_compile_definitions(kernels PUBLIC HWY_COMPILE_ONLY_STATIC)
target_compile_options(kernels PRIVATE -O2)
target_link_libraries(kernels PUBLIC tailrace_flags)

file(GLOB tests CONFIGURE_DEPENDS ${root}/tests/kernels/*.cpp)
add_executable(test_neon ${tests} ${root}/tests/codecs/pco_test.cpp ${root}/tests/support/main.cpp libraries.cpp)
target_link_libraries(test_neon PRIVATE kernels -static)
