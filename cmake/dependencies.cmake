# Finds the third-party libraries, first fetching them if asked to, and gathers them in the target tailrace_deps.

if(TAILRACE_FETCH)
  set(TAILRACE_DEPS ${PROJECT_BINARY_DIR}/deps CACHE PATH "Where the dependencies are fetched to")
  file(SHA256 ${PROJECT_SOURCE_DIR}/deps.txt wanted)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/deps.txt)
  if(NOT EXISTS ${TAILRACE_DEPS}/fetched-${wanted})
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
    execute_process(COMMAND ${Python_EXECUTABLE} cmake/fetch_deps.py ${TAILRACE_DEPS} deps.txt
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "Could not fetch the dependencies into TAILRACE_DEPS (${TAILRACE_DEPS}). Fetching needs the "
                          "network and py-rattler; to use your own, set TAILRACE_FETCH=OFF and CMAKE_PREFIX_PATH.")
    endif()
    file(TOUCH ${TAILRACE_DEPS}/fetched-${wanted})
  endif()
  list(PREPEND CMAKE_PREFIX_PATH ${TAILRACE_DEPS})
endif()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_program(TAILRACE_FLATC flatc REQUIRED)

add_library(tailrace_deps INTERFACE)
target_link_libraries(tailrace_deps INTERFACE Threads::Threads)
if(NOT Iconv_IS_BUILT_IN)
  target_link_libraries(tailrace_deps INTERFACE Iconv::Iconv)
endif()

foreach(header IN ITEMS fmt/format.h flatbuffers/flatbuffers.h xxhash.h zstd.h lz4frame.h zlib.h brotli/decode.h
                        fast_float/fast_float.h hwy/highway.h)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_path(TAILRACE_INCLUDE_${name} ${header} REQUIRED)
  target_include_directories(tailrace_deps SYSTEM INTERFACE ${TAILRACE_INCLUDE_${name}})
endforeach()

foreach(name IN ITEMS zstd lz4 z)
  find_library(TAILRACE_LIBRARY_${name} NAMES lib${name}.a ${name} REQUIRED)
  target_link_libraries(tailrace_deps INTERFACE ${TAILRACE_LIBRARY_${name}})
endforeach()

# Snappy and Brotli come only as shared libraries. The fetched prefix also holds a libstdc++, which must never be loaded,
# so they are linked from copies in a folder of their own. TAILRACE_BUNDLED lists the copies, to be installed beside us.
set(TAILRACE_BUNDLED "")
if(TAILRACE_FETCH)
  get_target_property(location Snappy::snappy IMPORTED_LOCATION_RELEASE)
  get_target_property(soname Snappy::snappy IMPORTED_SONAME_RELEASE)
  cmake_path(GET soname FILENAME soname)  # On macOS it starts with @rpath.
  set(copy ${PROJECT_BINARY_DIR}/bundled/${soname})
  configure_file(${location} ${copy} COPYONLY)
  set_target_properties(Snappy::snappy PROPERTIES IMPORTED_LOCATION_RELEASE ${copy})
  list(APPEND TAILRACE_BUNDLED ${copy})
endif()
target_link_libraries(tailrace_deps INTERFACE Snappy::snappy)

# Brotli has no CMake package. Its decoder needs its common library, and conda-forge has both only as shared ones.
foreach(name IN ITEMS brotlidec brotlicommon)
  find_library(TAILRACE_LIBRARY_${name} ${name} REQUIRED)
  set(library ${TAILRACE_LIBRARY_${name}})
  if(TAILRACE_FETCH)
    set(library ${PROJECT_BINARY_DIR}/bundled/lib${name}.so.1)
    if(APPLE)
      set(library ${PROJECT_BINARY_DIR}/bundled/lib${name}.1.dylib)
    endif()
    configure_file(${TAILRACE_LIBRARY_${name}} ${library} COPYONLY)
    list(APPEND TAILRACE_BUNDLED ${library})
  endif()
  target_link_libraries(tailrace_deps INTERFACE ${library})
endforeach()

target_compile_definitions(tailrace_deps INTERFACE
  XXH_INLINE_ALL HWY_HEADER_ONLY
  flatbuffers=tailrace_flatbuffers  # Its inline functions would collide with a host's copy.
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3_DL|HWY_AVX2|HWY_SSE2|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR))")

# Installs the bundled libraries, and the licences of all that was fetched, which must go wherever its code does.
# Further arguments are passed to install().
function(install_dependencies destination)
  install(FILES ${TAILRACE_BUNDLED} DESTINATION ${destination} ${ARGN})
  if(TAILRACE_FETCH)
    install(DIRECTORY ${TAILRACE_DEPS}/share/licenses DESTINATION ${destination} ${ARGN})
  endif()
endfunction()
