// Values as the shell shows them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "array/array.h"

namespace tailrace {

enum class Spelling : uint8_t {
  kBare,  ///< As in CSV, but never quoted.
  kJson,
};

/// Each row's value as text, and nothing for a null. For showing a few rows.
/// `field` describes the array. Text is exact, so it may hold control characters.
std::vector<std::optional<std::string>> display_values(const Array& array, const Selection& rows, const Field& field,
                                                       Spelling spelling = Spelling::kBare);

}  // namespace tailrace
