// Checks of contracts between parts of the library. Bad input is never an assertion: it throws an Error.
#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the process if `condition` is false, in the builds that have sanitizers. A release does not evaluate it.
#ifdef TAILRACE_SANITIZED
#define TAILRACE_ASSERT(condition) \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), std::abort()))
#else
#define TAILRACE_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif
