# What find_package(tailrace) loads. A host needs none of the library's own dependencies.
include(${CMAKE_CURRENT_LIST_DIR}/tailrace-targets.cmake)
