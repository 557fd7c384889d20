#pragma once

#include <fmt/format.h>

#include "tailrace/error.h"

namespace tailrace::cli {

/// Throws kInvalidArgument, for which the exit status is 2.
template <class... Args>
[[noreturn]] void fail_usage(fmt::format_string<const Args&...> pattern, const Args&... args) {
  throw Error(ErrorCode::kInvalidArgument, fmt::format(pattern, args...));
}

}  // namespace tailrace::cli
