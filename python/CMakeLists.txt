# The Python package. Building it leaves one that can be imported from this folder of the build tree.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(tailrace_python NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(tailrace_python PRIVATE tailrace_command)
target_link_options(tailrace_python PRIVATE ${TAILRACE_HIDE_ARCHIVES})
set_target_properties(tailrace_python PROPERTIES
  UNITY_BUILD ${TAILRACE_UNITY} OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tailrace INSTALL_RPATH ${TAILRACE_ORIGIN})

# Links, so that an edit to the Python code needs no build.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tailrace/*.py* tailrace/py.typed *.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tailrace)
foreach(script IN LISTS scripts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${CMAKE_CURRENT_BINARY_DIR}/${script} SYMBOLIC)
endforeach()

install(TARGETS tailrace_python LIBRARY DESTINATION tailrace COMPONENT python EXCLUDE_FROM_ALL)
install(FILES pyspark_tailrace.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install_dependencies(tailrace COMPONENT python EXCLUDE_FROM_ALL)
file(GLOB nanobind_licenses ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
install(FILES ${nanobind_licenses} DESTINATION tailrace/licenses/nanobind COMPONENT python EXCLUDE_FROM_ALL)
