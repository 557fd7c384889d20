# Compiles for macOS on arm64 from another system, with the Clang, libc++ and system headers that come with Zig.
# Nothing can be linked: the dependencies lend their headers, but their libraries are the host's. See `make check-macos`.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER ${Python_EXECUTABLE} -m ziglang cc)
set(CMAKE_CXX_COMPILER ${Python_EXECUTABLE} -m ziglang c++)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES Python_EXECUTABLE)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# 13.3 is the first release whose libc++ can print floating-point numbers. Without -c, CMake would have Zig build
# a whole libc++ just to identify the compiler.
set(CMAKE_C_FLAGS_INIT "-c -target aarch64-macos.13.3 -g0 -fno-sanitize=undefined")
# Zig links a libc++ of its own. Apple's is part of the system, so what that release lacks must be refused here too.
set(availability _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS)
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -U${availability} -D${availability}=1")
# Its math.h and its libc++ each want one part of float.h, which its libc++ lets be included only once.
string(APPEND CMAKE_CXX_FLAGS_INIT " -include float.h -include __float_infinity_nan.h")

set(CMAKE_INSTALL_NAME_TOOL false)
foreach(name IN ITEMS brotlidec brotlicommon)
  set(TAILRACE_LIBRARY_${name} ${name} CACHE STRING "")
endforeach()
