// The values of flags, from their text. Each function throws kInvalidArgument, naming `flag`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/options.h"
#include "tailrace/scan.h"

namespace tailrace::cli {

/// Splits at commas, but not those in brackets or double quotes: `a, "b,c", f(d,e)` has three items.
std::vector<std::string> split_list(std::string_view text, std::string_view flag);

/// "COLUMN=VALUE".
std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view flag);

uint64_t parse_count(std::string_view text, std::string_view flag, uint64_t least = 0, uint64_t most = UINT64_MAX);

/// "BEGIN:END", of which either may be left out.
std::pair<uint64_t, uint64_t> parse_row_range(std::string_view text, std::string_view flag);

StringLayout parse_string_layout(std::string_view text, std::string_view flag);

/// Adds one use of the flag of an option to `options`.
void add_option(const Option& option, const std::string& text, std::string_view flag, Options& options);

}  // namespace tailrace::cli
