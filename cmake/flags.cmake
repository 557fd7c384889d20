# Compiler flags for all of the project's own code, in the target tailrace_flags.

add_library(tailrace_flags INTERFACE)
target_compile_options(tailrace_flags INTERFACE
  -Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wshadow> -Wno-missing-field-initializers
  -ffp-contract=off  # ALP and Pco round after every operation, and output may not depend on the CPU.
  -ffunction-sections -fdata-sections
  $<$<BOOL:${TAILRACE_WERROR}>:-Werror>)
# g++ 12 reports these inside the standard library, for correct code.
target_compile_options(tailrace_flags INTERFACE
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-array-bounds -Wno-psabi>)
# Clang 19 reports one inside the std::stable_sort of libstdc++ 12.
target_compile_options(tailrace_flags INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# At -O2, g++ would otherwise vectorise only loops of a known length.
target_compile_options(tailrace_flags INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

# What the linkers and loaders spell differently. TAILRACE_ORIGIN stands, in an rpath, for the folder of the binary.
# TAILRACE_HIDE_ARCHIVES is for a module whose process may have another zstd or lz4, which on macOS cannot interfere.
if(APPLE)
  set(TAILRACE_ORIGIN @loader_path)
  set(TAILRACE_HIDE_ARCHIVES "")
  # The fetched libraries look for libc++ on the rpath.
  target_link_options(tailrace_flags INTERFACE LINKER:-dead_strip LINKER:-rpath,/usr/lib)
else()
  set(TAILRACE_ORIGIN $ORIGIN)
  set(TAILRACE_HIDE_ARCHIVES LINKER:--exclude-libs,ALL)
  target_link_options(tailrace_flags INTERFACE LINKER:--gc-sections)
endif()

if(TAILRACE_SANITIZE)
  target_compile_options(tailrace_flags INTERFACE -fsanitize=${TAILRACE_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(tailrace_flags INTERFACE -fsanitize=${TAILRACE_SANITIZE})
  target_compile_definitions(tailrace_flags INTERFACE TAILRACE_SANITIZED)
endif()

if(TAILRACE_UNITY)
  # g++ takes the files of a unity build for headers.
  target_compile_options(tailrace_flags INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
