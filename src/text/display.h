// Values as the shell shows them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "array/array.h"

namespace tailrace {

/// Each row's value as CSV spells it, but never quoted, and nothing for a null. For showing a few rows to people.
/// `field` describes the array. Text is exact, so it may hold control characters.
std::vector<std::optional<std::string>> display_values(const Array& array, const Selection& rows, const Field& field);

}  // namespace tailrace
