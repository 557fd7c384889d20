# The Node addon. Tailrace's build comes here with TAILRACE_NODE, and scripts/install.js starts here.

if(NOT TARGET tailrace_front_end)
  cmake_minimum_required(VERSION 3.25)
  project(tailrace_node LANGUAGES C CXX)
  add_subdirectory(${TAILRACE_SOURCE} library EXCLUDE_FROM_ALL)
  foreach(name IN ITEMS TAILRACE_BUNDLED TAILRACE_HIDE_ARCHIVES TAILRACE_ORIGIN)
    get_directory_property(${name} DIRECTORY ${TAILRACE_SOURCE} DEFINITION ${name})
  endforeach()
endif()

find_program(TAILRACE_NODE_EXECUTABLE node REQUIRED)

# Sets `variable` to the folder of an npm package, wherever npm has put it.
function(find_npm_package name variable)
  execute_process(COMMAND ${TAILRACE_NODE_EXECUTABLE} --print "path.dirname(require.resolve('${name}'))"
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE folder
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()
find_npm_package(node-addon-api addon_api)
find_npm_package(node-api-headers api_headers)

file(GLOB sources CONFIGURE_DEPENDS addon/*.cpp)
add_library(tailrace_node MODULE ${sources})
target_include_directories(tailrace_node PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(tailrace_node SYSTEM PRIVATE ${addon_api} ${api_headers}/include)
target_compile_definitions(tailrace_node PRIVATE
  NAPI_VERSION=8
  NODE_ADDON_API_CPP_EXCEPTIONS
  NODE_ADDON_API_CPP_EXCEPTIONS_ALL
  NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)  # Or work that ends after its worker thread would abort the process.
target_link_libraries(tailrace_node PRIVATE tailrace_front_end)
target_link_options(tailrace_node PRIVATE ${TAILRACE_HIDE_ARCHIVES})  # Node exports a zlib of its own.
if(APPLE)
  target_link_options(tailrace_node PRIVATE LINKER:-undefined,dynamic_lookup)  # Node-API is in the executable.
else()
  target_link_options(tailrace_node PRIVATE LINKER:-z,nodelete)  # The library's pool outlives any one worker thread.
endif()
set_target_properties(tailrace_node PROPERTIES
  OUTPUT_NAME tailrace PREFIX "" SUFFIX .node INSTALL_RPATH ${TAILRACE_ORIGIN} UNITY_BUILD ${TAILRACE_UNITY}
  CXX_STANDARD 20 CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

install(TARGETS tailrace_node LIBRARY DESTINATION native COMPONENT node EXCLUDE_FROM_ALL)
install_dependencies(native COMPONENT node EXCLUDE_FROM_ALL)

# Completes the package, by putting the addon, its libraries and the types of its options in native/.
add_custom_target(tailrace_node_package
  COMMAND ${CMAKE_COMMAND} --install ${CMAKE_CURRENT_BINARY_DIR} --component node --prefix ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${TAILRACE_NODE_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/scripts/write-option-types.js
  DEPENDS tailrace_node VERBATIM)
