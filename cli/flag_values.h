// The values of flags, from their text. Each function throws kInvalidArgument, naming `flag`.
#pragma once

#include <string>
#include <string_view>

#include "api/options.h"
#include "api/scan_options.h"

namespace tailrace::cli {

/// Adds one use of the flag of an option to `options`.
void add_option(const Option& option, const std::string& text, std::string_view flag, Options& options);
void add_option(const ScanOption& option, const std::string& text, std::string_view flag, Options& options);

}  // namespace tailrace::cli
