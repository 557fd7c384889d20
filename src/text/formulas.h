// Text that a spreadsheet would run when it opens a CSV file.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kernels/cells.h"

namespace tailrace::text {

/// Whether the text starts with `=` and has a letter or digit, or starts with `+`, `-` or `@` and calls a function, a
/// program or a file. So "-5 degrees", "@ann" and "=)" are ordinary text.
bool is_formula(std::string_view text);

/// The position of the first of some CSV fields, quoted or not, that holds a formula.
std::optional<size_t> find_formula(std::span<const kernels::Cell> fields);

/// Throws kInvalidArgument, naming the option that settles it. `what` is such as "row 5".
[[noreturn]] void fail_formula(std::string_view what, std::string_view text);

}  // namespace tailrace::text
