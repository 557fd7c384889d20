# Builds for Linux on Arm from x86-64, with the tools and libraries that `make test-arm` fetches.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

cmake_path(SET fetched NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build)
set(triple aarch64-conda-linux-gnu)
set(CMAKE_C_COMPILER ${fetched}/arm-tools/bin/${triple}-gcc)
set(CMAKE_CXX_COMPILER ${fetched}/arm-tools/bin/${triple}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR ${fetched}/arm-tools/bin/qemu-execve-aarch64 -L ${fetched}/arm-tools/${triple}/sysroot)

# Libraries must be Arm's. Headers and flatc may also be the host's.
set(CMAKE_PREFIX_PATH ${fetched}/arm-libraries ${fetched}/deps)
set(CMAKE_FIND_ROOT_PATH ${fetched}/arm-libraries)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# A library's own headers must come before those of another release among the host's.
set(CMAKE_CXX_FLAGS_INIT "-isystem ${fetched}/arm-libraries/include")
