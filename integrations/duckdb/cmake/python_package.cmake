# tailrace_duckdb: the extension for DuckDB's Python package, which it links against. Building it leaves a package that
# can be imported from the folder python of the build tree.

set(duckdb_source ${CMAKE_CURRENT_LIST_DIR}/duckdb_source.txt)
file(READ ${duckdb_source} pin)
string(REGEX MATCH "duckdb==([0-9.]+)" pin "${pin}")
set(duckdb_version ${CMAKE_MATCH_1})

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import duckdb, _duckdb; print(duckdb.__version__, _duckdb.__file__, sep=';')"
                OUTPUT_VARIABLE installed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
list(POP_FRONT installed installed_version duckdb_module)
if(NOT installed_version STREQUAL duckdb_version)
  message(FATAL_ERROR "The extension needs the package duckdb==${duckdb_version} in ${Python_EXECUTABLE}.")
endif()

set(TAILRACE_DUCKDB_HEADERS ${PROJECT_BINARY_DIR}/duckdb-${duckdb_version} CACHE PATH
    "The folder src/include of DuckDB's source; if it does not exist, it is fetched")
if(NOT EXISTS ${TAILRACE_DUCKDB_HEADERS})
  execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/fetch_headers.py ${duckdb_source}
                          ${TAILRACE_DUCKDB_HEADERS} COMMAND_ERROR_IS_FATAL ANY)
endif()

set(package ${PROJECT_BINARY_DIR}/python/tailrace_duckdb)
add_library(tailrace_duckdb MODULE ${extension_sources})
target_include_directories(tailrace_duckdb SYSTEM PRIVATE ${TAILRACE_DUCKDB_HEADERS})
# The layout of some of DuckDB's classes depends on NDEBUG, and its package is a release build.
target_compile_definitions(tailrace_duckdb PRIVATE DUCKDB_BUILD_LOADABLE_EXTENSION NDEBUG)
target_link_options(tailrace_duckdb PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)

# Python opens DuckDB's module privately. Naming it as a library gives the extension the copy that is already loaded.
cmake_path(GET duckdb_module PARENT_PATH site_packages)
cmake_path(GET duckdb_module FILENAME module_name)
target_link_directories(tailrace_duckdb PRIVATE ${site_packages})
target_link_libraries(tailrace_duckdb -l:${module_name})
set_target_properties(tailrace_duckdb PROPERTIES
  OUTPUT_NAME tailrace PREFIX "" SUFFIX .duckdb_extension LIBRARY_OUTPUT_DIRECTORY ${package})

# Nothing may change the file once it has its footer, so it is linked and stripped as it will be installed.
if(SKBUILD)
  set_target_properties(tailrace_duckdb PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  target_link_options(tailrace_duckdb PRIVATE LINKER:--strip-all)
endif()
add_custom_command(TARGET tailrace_duckdb POST_BUILD VERBATIM
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/append_footer.py $<TARGET_FILE:tailrace_duckdb>
          ${PROJECT_VERSION} ${duckdb_version})

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python/tailrace_duckdb/__init__.py ${package}/__init__.py SYMBOLIC)

install(FILES $<TARGET_FILE:tailrace_duckdb> DESTINATION tailrace_duckdb COMPONENT duckdb EXCLUDE_FROM_ALL)
install_dependencies(tailrace_duckdb COMPONENT duckdb EXCLUDE_FROM_ALL)
