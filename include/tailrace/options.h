#pragma once

#include <string>
#include <utility>
#include <vector>

namespace tailrace {

/// The options of an input or an output, under the names that the shell and Python use, with values as text.
///
///     {{"compression", "zstd"}, {"dictionary", "false"}}      A switch is "true" or "false".
///     {{"partition_by", "year"}, {"partition_by", "city"}}    A list repeats its name.
///     {{"types.zip", "string"}}                               A value for one column has it after a dot.
///
/// An option that is unknown, or that does not apply to the format, is kInvalidArgument.
using Options = std::vector<std::pair<std::string, std::string>>;

}  // namespace tailrace
