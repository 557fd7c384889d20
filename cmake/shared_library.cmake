# tailrace::tailrace: the shared library that hosts link, made of tailrace_core's objects, and its installation.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(tailrace_shared SHARED $<TARGET_OBJECTS:tailrace_core>)
add_library(tailrace::tailrace ALIAS tailrace_shared)
target_link_libraries(tailrace_shared PRIVATE tailrace_deps tailrace_flags)
target_compile_features(tailrace_shared INTERFACE cxx_std_20)
target_include_directories(tailrace_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(version_script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
if(APPLE)
  # Its linker has no version scripts, but takes the same patterns, behind the underscore that starts every symbol.
  file(READ ${version_script} script)
  string(REGEX MATCHALL "(tailrace_|_Z)[^ ;]*\\*" patterns "${script}")
  list(TRANSFORM patterns PREPEND LINKER:-exported_symbol,_)
  target_link_options(tailrace_shared PRIVATE ${patterns})
else()
  target_link_options(tailrace_shared PRIVATE LINKER:--version-script=${version_script})
endif()
set_target_properties(tailrace_shared PROPERTIES
  OUTPUT_NAME tailrace EXPORT_NAME tailrace VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINKER_LANGUAGE CXX LINK_DEPENDS ${version_script} INSTALL_RPATH ${TAILRACE_ORIGIN}/tailrace)

# Every path is relative to another, so the installed tree can be moved.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tailrace)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/tailrace-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${PROJECT_SOURCE_DIR}/cmake/tailrace.pc.in ${PROJECT_BINARY_DIR}/tailrace.pc @ONLY)

install(TARGETS tailrace_shared EXPORT tailrace COMPONENT library)
install_dependencies(${CMAKE_INSTALL_LIBDIR}/tailrace COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tailrace TYPE INCLUDE COMPONENT library)
install(EXPORT tailrace NAMESPACE tailrace:: FILE tailrace-targets.cmake DESTINATION ${package_folder} COMPONENT library)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/tailrace-config.cmake ${PROJECT_BINARY_DIR}/tailrace-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/tailrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
