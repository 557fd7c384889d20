# fuzz_targets, which tests/trust runs under any compiler, and with TAILRACE_FUZZ the libFuzzer program over them.

add_library(fuzz_targets STATIC arrays.cpp exercise.cpp targets.cpp valid_arrow.cpp)
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_targets PUBLIC test_support)
target_link_libraries(test_trust PRIVATE fuzz_targets)

if(TAILRACE_FUZZ)
  target_compile_options(tailrace_core PRIVATE -fsanitize=fuzzer-no-link)
  # Parsing these takes most of the time of this build.
  target_precompile_headers(tailrace_core PRIVATE <algorithm> <atomic> <functional> <memory> <mutex> <optional> <span>
                            <stop_token> <string> <unordered_map> <variant> <vector> <fmt/base.h>)
  add_executable(fuzzer main.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
endif()
