// `tailrace convert drops/*`, with its output forgotten, must not replace the last file by the others.
#pragma once

#include "cli/arguments.h"

namespace tailrace::cli {

/// Throws kInvalidArgument if the output is a file that may have been meant as an input, unless `--mode overwrite` says
/// that it is to be replaced.
void check_output_is_no_input(const Arguments& arguments);

}  // namespace tailrace::cli
