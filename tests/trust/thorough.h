#pragma once

#include <cstdlib>

namespace tailrace::testing {

/// Whether to run the long forms of these tests, as `make test-trust` does.
inline bool is_thorough() { return std::getenv("TAILRACE_THOROUGH") != nullptr; }

}  // namespace tailrace::testing
