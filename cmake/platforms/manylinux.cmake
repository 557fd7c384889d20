# Builds for any x86-64 Linux with glibc 2.28 or later, with the tools that `make wheel` fetches.

cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/manylinux-tools/bin)
set(CMAKE_C_COMPILER ${tools}/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${tools}/x86_64-conda-linux-gnu-g++)

# The libstdc++ of such a system may be too old for C++20.
set(CMAKE_MODULE_LINKER_FLAGS_INIT "-static-libstdc++ -s")
# So may its libgcc for half floats, whose helpers are taken from the archive. Exceptions still use the system's.
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -lgcc)
