cmake_minimum_required(VERSION 3.25)
project(tailrace_examples LANGUAGES C CXX)

if(NOT TARGET tailrace::tailrace)
  find_package(tailrace REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(engine engine.cpp)
target_link_libraries(engine PRIVATE tailrace::tailrace Threads::Threads)

add_executable(serve_json serve_json.c)
target_link_libraries(serve_json PRIVATE tailrace::tailrace)
