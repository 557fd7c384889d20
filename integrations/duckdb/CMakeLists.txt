# The DuckDB extension. Tailrace's build comes here with TAILRACE_DUCKDB, and DuckDB's through extension_config.cmake.

file(GLOB extension_sources CONFIGURE_DEPENDS src/*.cpp)

if(COMMAND build_loadable_extension)
  # DuckDB's build links the engine into the extension, and so makes one that its command can load.
  add_subdirectory(../.. library EXCLUDE_FROM_ALL)
  build_static_extension(tailrace ${extension_sources})
  build_loadable_extension(tailrace " " ${extension_sources})
  set(extension_targets tailrace_extension tailrace_loadable_extension)
else()
  include(cmake/python_package.cmake)
  set(extension_targets tailrace_duckdb)
endif()

foreach(target IN LISTS extension_targets)
  target_include_directories(${target} PRIVATE src/include)
  target_link_libraries(${target} tailrace_front_end)
  # DuckDB's headers take longer to compile than any of these files, so they are compiled once.
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 UNITY_BUILD ${TAILRACE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endforeach()
