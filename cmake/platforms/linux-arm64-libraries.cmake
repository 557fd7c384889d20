# The rest of linux-arm64.cmake, which needs the project to have begun.

# A library's own headers must come before those of another release among the host's.
include_directories(BEFORE SYSTEM ${fetched}/arm-libraries/include)

# Highway's vector code is all in its headers, so those of deps.txt serve, and no other release is tested in their place.
add_library(highway STATIC ${CMAKE_CURRENT_LIST_DIR}/one_highway_target.cpp)
add_library(hwy::hwy ALIAS highway)
set_target_properties(highway PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(highway SYSTEM PUBLIC ${fetched}/deps/include)
