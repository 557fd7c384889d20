// For kernel source files, in their HWY_ONCE part.
#pragma once

#include <hwy/highway.h>

#include "kernels/dispatch.h"

/// Calls the version of FUNCTION, which may be a template with one argument, that was compiled for the chosen target.
#define TAILRACE_CALL(FUNCTION, ...)                   \
  [&] {                                                \
    HWY_EXPORT_T(Table, FUNCTION);                     \
    return HWY_DYNAMIC_DISPATCH_T(Table)(__VA_ARGS__); \
  }()
