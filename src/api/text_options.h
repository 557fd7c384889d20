#pragma once

#include "api/input_options.h"
#include "import/import.h"

namespace tailrace {

/// One ASCII character, of which a tab may also be spelt "tab". Throws kInvalidArgument.
std::optional<char> character_option(const OptionValues& options, std::string_view name);

/// Those of an input's options that CSV and JSON take. Throws kInvalidArgument.
TextOptions text_input_options(const InputOptions& options);

}  // namespace tailrace
