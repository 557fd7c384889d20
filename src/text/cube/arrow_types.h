// Which Arrow types Cube takes.
#pragma once

#include <optional>
#include <string>

#include "types/type.h"

namespace tailrace::text {

/// Cube's message for the first column whose declared Arrow type it refuses, if there is one.
std::optional<std::string> cube_type_error(const Field& schema);

}  // namespace tailrace::text
