# One program for each folder of tests, which mirror the folders of src/. They share what is in support/.

find_package(doctest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC tailrace_core doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# From clang 22 on, doctest would name each test after its line, and so clash when files are compiled as one.
target_compile_definitions(test_support PUBLIC DOCTEST_COUNTER=__COUNTER__)
target_compile_options(test_support PUBLIC -Og)  # Tests take longer to compile than to run.

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER test_sources EXCLUDE REGEX "^support/")
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH folder)
  if(NOT TARGET test_${folder})
    add_executable(test_${folder})
    target_link_libraries(test_${folder} PRIVATE test_support)
    set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ${TAILRACE_UNITY})
    add_test(NAME ${folder} COMMAND test_${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  target_sources(test_${folder} PRIVATE ${source})
endforeach()
