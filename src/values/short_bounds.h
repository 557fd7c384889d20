// Short strings that bound a long one, for the statistics of Parquet and Vortex. Those of text are valid text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailrace {

/// The most bytes of a bound. Only that many of a value matter, and one more to show that it goes on.
constexpr size_t kBoundBytes = 64;

/// The value if it is short enough, and otherwise its start.
std::string short_lower_bound(std::string_view value, bool is_text);

/// The value if it is short enough, and otherwise a string above all that start as it does, if there is one.
std::optional<std::string> short_upper_bound(std::string_view value, bool is_text);

}  // namespace tailrace
