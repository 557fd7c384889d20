// What the extensions of a file's name say besides its format, as in "trips.tsv.gz".
#pragma once

#include <string>
#include <string_view>

#include "api/options.h"

namespace tailrace {

/// Without a last extension such as `.gz` or `.xz`, whether or not we know that compressor's format.
std::string_view without_compressor_extension(std::string_view path);

/// `options`, after those that an output's name implies: the codec of `.gz` or `.zst`, and the tab of `.tsv`.
Options with_implied_options(const Options& options, const Format& format, std::string_view path);

/// Throws kInvalidArgument if a file's name promises a compression that its bytes would not have.
void check_name_is_true(std::string_view path, const Format& format, const OptionValues& options);

/// The extensions, with their dots, that imply these options.
std::string extension_for(const Format& format, const OptionValues& options);

}  // namespace tailrace
