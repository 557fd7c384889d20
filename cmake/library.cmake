# tailrace_core: everything under src/, as a static library for the command, the Python module and the tests.

set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*.fbs)

# src/FOLDER/NAME.fbs becomes "FOLDER/NAME_generated.h".
foreach(schema IN LISTS schemas)
  cmake_path(GET schema PARENT_PATH folder)
  cmake_path(GET schema STEM name)
  set(header ${generated}/${folder}/${name}_generated.h)
  add_custom_command(OUTPUT ${header} DEPENDS ${PROJECT_SOURCE_DIR}/src/${schema}
    COMMAND ${TAILRACE_FLATC} --cpp --scoped-enums -o ${generated}/${folder} ${PROJECT_SOURCE_DIR}/src/${schema})
  list(APPEND generated_headers ${header})
endforeach()

add_library(tailrace_core STATIC ${sources} ${generated_headers})
target_include_directories(tailrace_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tailrace_core SYSTEM PUBLIC ${generated})
target_link_libraries(tailrace_core PUBLIC tailrace_deps tailrace_flags)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/base/version.cpp
             PROPERTY COMPILE_DEFINITIONS TAILRACE_VERSION="${PROJECT_VERSION}")

# With TAILRACE_UNITY, each folder is compiled as one file, which takes under half the time. So a name that is local
# to a file must not be used by another in its folder.
set_target_properties(tailrace_core PROPERTIES UNITY_BUILD ${TAILRACE_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
  file(STRINGS ${source} includes_itself REGEX "^#define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
  if(NOT includes_itself)  # As a vector kernel does, once for each family of instructions.
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endif()
endforeach()
# It defines FMT_HEADER_ONLY, which must come before any of fmt's headers.
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/base/format.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# tailrace_front_end: the library as the front ends see it. Of src/, only api/ is on their include path, so a header
# of any other folder is not found, whether they include it themselves or through a header of api/.
set(front_end_headers ${PROJECT_BINARY_DIR}/front_end_headers)
file(MAKE_DIRECTORY ${front_end_headers})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/api ${front_end_headers}/api SYMBOLIC)
add_library(tailrace_front_end INTERFACE)
target_include_directories(tailrace_front_end INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${front_end_headers} ${PROJECT_SOURCE_DIR})
target_compile_definitions(tailrace_front_end INTERFACE FMT_HEADER_ONLY)  # They call fmt themselves.
target_link_libraries(tailrace_front_end INTERFACE $<LINK_ONLY:tailrace_core> tailrace_deps tailrace_flags)
