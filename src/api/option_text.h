// Reading options from text. A wrong value is kInvalidArgument, which names `what`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace {

uint64_t parse_count(std::string_view text, std::string_view what, uint64_t least = 0, uint64_t most = UINT64_MAX);

/// Splits at commas, but not those in brackets or double quotes: `a, "b,c", f(d,e)` has three items.
std::vector<std::string> split_list(std::string_view text, std::string_view what);

/// For a wrong option or command: "; did you mean "x"?" with the nearest of `names`, or nothing if none is near.
std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names);

}  // namespace tailrace
